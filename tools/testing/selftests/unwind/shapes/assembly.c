// SPDX-License-Identifier: GPL-2.0
/*
 * Code that has neither a table nor a frame pointer: in a file, as assembly is, and in
 * anonymous memory, as a JIT's is. Its callers keep frame pointers, so that a walk which
 * follows the register passes over one of them and notices nothing.
 */
#include <setjmp.h>
#include <sys/mman.h>

#include "shadow.h"
#include "shape.h"
#include "stepper.h"

/* Most call @function. None has an address in it, so they can be copied. */
typedef void stub_fn(void (*function)(void), void *fp);

[[gnu::visibility("hidden")]] stub_fn first_stub, leaf_stub, small_stub, large_stub, chained_stub,
	fp_stub, fp_stub_without_return, stub_without_return, misleading_stub, chain_ending_stub,
	stub_in_place, reloading_stub, end_of_stubs;

asm(".pushsection .text; .balign 16; first_stub:\n"
#if defined(__x86_64__)
	"leaf_stub: push %rbx; sub $32, %rsp; mov $3, %ebx; 1: dec %ebx; jnz 1b\n"
	"add $32, %rsp; pop %rbx; ret\n"
	".balign 32; small_stub: sub $8, %rsp; call *%rdi; add $8, %rsp; ret\n"
	".balign 32; large_stub: sub $72, %rsp; call *%rdi; add $72, %rsp; ret; .balign 32\n"
	"chained_stub: push %rbp; mov %rsp, %rbp; push $1; push %rsp; call *%rdi; leave; ret\n"
	"fp_stub: push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret\n"
	"fp_stub_without_return: push %rax; mov %rsi, %rbp; call *%rdi; ud2\n"
	".balign 16; stub_without_return: push %rbx; sub $32, %rsp; call *%rdi; ud2\n"
	"chain_ending_stub: push %rsi; xor %ebp, %ebp; call chained_stub; ret\n"
	/* It reloads SP from a slot, which is no good to a rule until the stub has filled it. */
	"reloading_stub: sub $72, %rsp; movq $0, 40(%rsp); mov %rsp, 40(%rsp); call *%rdi\n"
	"mov 40(%rsp), %rsp; add $72, %rsp; ret\n"
	"misleading_stub: push %rsi; push %rsi; push %rsi; call *%rdi; pop %rax; ret\n"
#elif defined(__aarch64__)
	"leaf_stub: sub sp, sp, 32; mov x2, 3; 1: subs x2, x2, 1; b.ne 1b; add sp, sp, 32; ret\n"
	".balign 32; small_stub: str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret\n"
	".balign 32; large_stub: str x30, [sp, -80]!; blr x0; ldr x30, [sp], 80; ret; .balign 32\n"
	"chained_stub: stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret\n"
	"fp_stub: stp x30, x29, [sp, -16]!; mov x29, x1; blr x0; ldp x30, x29, [sp], 16; ret\n"
	"fp_stub_without_return: mov x29, x1; blr x0; brk 0\n"
	"stub_without_return: str x30, [sp, -48]!; blr x0; brk 0\n"
	"misleading_stub: str x1, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret\n"
#elif defined(__s390x__)
	".macro call_with_frame size, link\n"
	"stmg %r14,%r15,112(%r15); lgr %r1,%r15; aghi %r15,-\\size; stg \\link,0(%r15)\n"
	"basr %r14,%r2\n"
	".endm\n"
	"leaf_stub: aghi %r15,-160; lghi %r1,3; 1: aghi %r1,-1; jne 1b\n"
	"aghi %r15,160; br %r14\n"
	".balign 32; small_stub: call_with_frame 160, %r3; lmg %r14,%r15,272(%r15); br %r14\n"
	".balign 32; large_stub: call_with_frame 224, %r3; lmg %r14,%r15,336(%r15); br %r14\n"
	".balign 32; chained_stub: call_with_frame 160, %r1; lmg %r14,%r15,272(%r15); br %r14\n"
	"fp_stub: call_with_frame 160, %r3; lmg %r14,%r15,272(%r15); br %r14\n"
	"fp_stub_without_return: aghi %r15,-160; stg %r3,0(%r15); basr %r14,%r2; .short 0\n"
	"stub_without_return: call_with_frame 192, %r3; .short 0\n"
	"stub_in_place: stg %r14,112(%r15); brasl %r14,1f; lg %r14,112(%r15); br %r14\n"
	/* Stepping puts a breakpoint just before the target of a branch. */
	"nopr; 1: lr %r0,%r0; br %r14\n"
	"misleading_stub: stg %r3,104(%r15); call_with_frame 160, %r3\n"
	"lg %r14,264(%r15); aghi %r15,160; br %r14\n"
#endif
	"end_of_stubs: .popsection");

static stub_fn *stub;
static void *stub_fp;

/* Return: where @original is in a new copy of all stubs. */
static stub_fn *generated(stub_fn *original)
{
	size_t size = (char *)end_of_stubs - (char *)first_stub;
	char *copy = mmap(NULL, size + 256, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(copy != MAP_FAILED);
	/* Room for looking back from the first stub. */
	copy += 64;
	memcpy(copy, first_stub, size);
	__builtin___clear_cache(copy, copy + size);
	return (stub_fn *)(copy + ((char *)original - (char *)first_stub));
}

static stub_fn *in_file(stub_fn *original)
{
	return original;
}

static __opaque void do_nothing(void)
{
}

static __opaque void call_stub(void)
{
	stub(do_nothing, stub_fp);
	keep_frame();
}

static unsigned int code_steps, stub_steps;

static void check_step(const struct trace *trace, const struct stack *stack, unsigned int depth)
{
	compare_trace(trace, stack, stack->nr, END_OUTERMOST);
	if (trace->end.unchecked && method_is_on(CODE))
		mismatch(trace, stack, "a step is said to be unchecked");
	code_steps += trace->end.steps[CODE];
	stub_steps += depth > 1;
}

static void step_stub(stub_fn *which, void *fp)
{
	stub = which;
	stub_fp = fp;
	code_steps = 0;
	stub_steps = 0;
	step_through(call_stub, check_step);
	require(stub_steps >= 4);
}

/* Twice, since rules from the cache take another path. */
static void step_frameless(stub_fn *which, void *fp)
{
	for (int round = 0; round < 2; round++) {
		step_stub(which, fp);
		require(code_steps == stub_steps);
	}
}

static void step_each_stub(stub_fn *(*place)(stub_fn *))
{
	_Alignas(16) long zeroes[32] = {};

	step_frameless(place(leaf_stub), NULL);
	step_frameless(place(small_stub), NULL);
	step_frameless(place(large_stub), NULL);
	step_frameless(place(fp_stub), NULL);
	step_frameless(place(fp_stub), zeroes);
#ifdef __x86_64__
	step_frameless(place(reloading_stub), NULL);
#endif
#ifdef __s390x__
	step_stub(place(stub_in_place), NULL);
#endif

	step_stub(place(chained_stub), NULL);
	require(code_steps && code_steps < stub_steps);
}

CASE(step_assembly)
{
	step_each_stub(in_file);
}

CASE(step_jit_code)
{
	step_each_stub(generated);
}

/* The return address stays the same, and the frame's size does not. */
CASE(jit_code_is_rewritten)
{
	char *code = (char *)generated(small_stub);

	step_frameless((stub_fn *)code, NULL);
	memcpy(code, large_stub, 32);
	__builtin___clear_cache(code, code + 32);
	step_frameless((stub_fn *)code, NULL);
}

/* The interrupted frame's code is read for the frame pointer's method too. */
CASE(step_assembly_with_code_turned_off)
{
	use_no_code();
	step_stub(leaf_stub, NULL);
	step_stub(generated(leaf_stub), NULL);
	step_stub(generated(chained_stub), NULL);
}

static jmp_buf way_out;

static __opaque void hit_and_leave(void)
{
	note_caller();
	shadow_call_hit();
	longjmp(way_out, 1);
}

/* Return: the trace from below @which. Its right frames up to the stub's are in the shadow. */
static __opaque const struct trace *trace_below(stub_fn *which, void *fp)
{
	shadow.nr = 0;
	if (!trap_capture.ring)
		shadow_watch();
	if (!setjmp(way_out))
		which(hit_and_leave, fp);
	return trap_trace();
}

static void expect_cut_at_stub(stub_fn *which, void *fp)
{
	for (int round = 0; round < 2; round++)
		compare_trace(trace_below(which, fp), &shadow, 4, END_NO_INFO | END_BAD_FRAME);
}

static void expect_whole_below(stub_fn *which)
{
	const struct trace *trace = trace_below(small_stub, NULL);
	unsigned int frames = trace->nr;
	unsigned long caller = trace->ip[4];

	trace = trace_below(which, NULL);
	require(trace->end.reason == END_OUTERMOST && trace->end.steps[CODE] == 1);
	require(trace->nr == frames && trace->ip[4] == caller);
	require(!trace->twin || (trace->twin->nr == frames && trace->twin->ip[4] == caller));
}

CASE(prologue_stands_in_for_a_return)
{
	expect_whole_below(stub_without_return);
	expect_whole_below(generated(stub_without_return));
}

CASE(junk_in_frame_pointer_is_no_end)
{
	_Alignas(16) long zeroes[32] = {};

	expect_cut_at_stub(fp_stub_without_return, zeroes);
	expect_cut_at_stub(fp_stub_without_return, NULL);
	expect_cut_at_stub(generated(fp_stub_without_return), zeroes);
	expect_cut_at_stub(generated(fp_stub_without_return), NULL);
}

/* After a call that does not return, the code leads to a slot with a function's address. */
CASE(guess_that_fails_the_check)
{
	set_methods("sframe,eh_frame,code");
	expect_cut_at_stub(misleading_stub, large_stub);
	expect_cut_at_stub(generated(misleading_stub), large_stub);
}

#ifdef __x86_64__
/* The code leads to a slot with a real return address, from some earlier time. */
CASE(guess_does_not_outrun_a_chain)
{
	for (int round = 0; round < 2; round++) {
		const struct trace *trace;

		trace = trace_below(chain_ending_stub, __builtin_return_address(0));
		require(trace->nr == 5 && trace->twin->nr == 5 && trace->end.reason == END_NO_INFO);
	}
}
#endif

/* s390 has no register that could still be the caller's. */
#ifndef __s390x__
CASE(event_shows_that_a_frame_may_be_missing)
{
	const struct trace *trace = trace_below(small_stub, NULL);
	unsigned int frames = trace->nr;

	require(trace->end.reason == END_OUTERMOST && !trace->end.unchecked);

	use_no_code();
	trace = trace_below(small_stub, NULL);
	require(trace->end.reason == END_OUTERMOST && trace->nr == frames - 1);
	require(trace->end.unchecked == 1);
}
#endif
