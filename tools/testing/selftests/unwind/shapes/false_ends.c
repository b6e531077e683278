// SPDX-License-Identifier: GPL-2.0
/*
 * Frames that look like the first of a stack, and are not. A trace may stop there, but must not
 * claim to be complete.
 */
#include <setjmp.h>
#include <ucontext.h>

#include "shadow.h"
#include "stepped.h"

/* Call @function on the stack that ends at @top, with @fp as frame pointer. It never returns. */
[[gnu::visibility("hidden")]] void leave_stack(void (*function)(void), void *top, void *fp);

/* It has no table, and like Go's morestack() keeps no link to its caller. */
asm(".pushsection .text; .balign 16; .skip 16; leave_stack:\n"
#if defined(__x86_64__)
	"mov %rsi, %rsp; mov %rdx, %rbp; call *%rdi; ud2\n"
#elif defined(__aarch64__)
	"mov sp, x1; mov x29, x2; blr x0; brk 0\n"
#elif defined(__s390x__)
	"lay %r15,-160(%r3); stg %r4,0(%r15); basr %r14,%r2; .short 0\n"
#endif
	".popsection");

static _Alignas(16) unsigned long other_stack[16 * 1024];
static jmp_buf way_out;

static __opaque void hit_and_leave(void)
{
	note_caller();
	shadow_call_hit();
	longjmp(way_out, 1);
}

static __opaque void expect_no_claim(void *fp)
{
	shadow_watch();

	for (int round = 0; round < 2; round++) {
		const struct trace *trace;

		shadow.nr = 0;
		if (!setjmp(way_out))
			leave_stack(hit_and_leave, other_stack + ARRAY_SIZE(other_stack) - 256, fp);

		trace = trap_trace();
		if (right_frames(trace, &shadow) != shadow.nr)
			mismatch(trace, &shadow, "wrong frame");

		/* A shadow stack has the link that the function has dropped. */
		if (trace->end.shadow_stack)
			continue;
		if (claims_complete(trace))
			mismatch(trace, &shadow, "the trace claims to be complete");
		if (!fp)
			compare_frames(trace, &shadow, shadow.nr);
	}
}

CASE(frame_pointer_is_cleared_on_new_stack)
{
	expect_no_claim(NULL);
}

CASE(frame_pointer_leads_to_zeroes)
{
	expect_no_claim(other_stack + ARRAY_SIZE(other_stack) - 128);
}

/* What an earlier call has left: a real return address, beside a link of zero. */
CASE(frame_pointer_leads_to_stale_record)
{
	unsigned long *record = other_stack + ARRAY_SIZE(other_stack) - 128;

	/* The slot of the return address, for s390 and for the others. */
	record[14] = (unsigned long)__builtin_return_address(0);
	record[1] = record[14];
	expect_no_claim(record);
}

#if defined(__x86_64__)
#define RECORD_AND_CALL	"push %rbp; mov %rsp, %rbp; call hit_and_leave\n"
#define EXIT_THREAD	"mov $60, %eax; syscall\n"
#elif defined(__aarch64__)
#define RECORD_AND_CALL	"stp x29, x30, [sp, -16]!; mov x29, sp; bl hit_and_leave\n"
#define EXIT_THREAD	"mov x8, 93; svc 0\n"
#elif defined(__s390x__)
#define RECORD_AND_CALL	"stmg %r14,%r15,112(%r15); lgr %r1,%r15; lay %r15,-160(%r15)\n" \
			"stg %r1,0(%r15); brasl %r14,hit_and_leave\n"
#define EXIT_THREAD	"svc 1\n"
#endif

[[gnu::visibility("hidden")]] void call_at_end(void);
[[gnu::visibility("hidden")]] void call_then_exit(void);

/* Neither has a table, but the function that follows the first one has. */
asm(".pushsection .text; .balign 16; .skip 16; call_at_end:\n"
	RECORD_AND_CALL
	".cfi_startproc; .skip 16; .cfi_endproc\n"
	".balign 16; .skip 16; call_then_exit:\n"
	RECORD_AND_CALL EXIT_THREAD
	".skip 16; .popsection");

static __opaque void expect_callers_of(void (*function)(void))
{
	const struct trace *trace;

	shadow_watch();
	shadow.nr = 0;
	if (!setjmp(way_out))
		function();

	trace = trap_trace();
	if (right_frames(trace, &shadow) != shadow.nr || trace->nr <= shadow.nr)
		mismatch(trace, &shadow, "the function's callers are missing");
}

/* The return address is the start of a function, like the one that makecontext() plants. */
CASE(call_ends_function)
{
	expect_callers_of(call_at_end);
}

/* So it is in clone(), but there the call is indirect. */
CASE(call_is_followed_by_exit)
{
	expect_callers_of(call_then_exit);
}

[[gnu::visibility("hidden")]] void call_with_frame_pointer(void *fp);

/* Its table counts from the frame pointer, which it then overwrites, as inline assembly can. */
asm(".pushsection .text; .balign 16; .skip 16; call_with_frame_pointer: .cfi_startproc\n"
#if defined(__x86_64__)
	"push %rbp; mov %rsp, %rbp; .cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16\n"
	"mov %rdi, %rbp; call hit_and_leave; leave; ret\n"
#elif defined(__aarch64__)
	"stp x29, x30, [sp, -16]!; mov x29, sp\n"
	".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"
	"mov x29, x0; bl hit_and_leave; mov sp, x29; ldp x29, x30, [sp], 16; ret\n"
#elif defined(__s390x__)
	"stmg %r11,%r15,88(%r15); lay %r15,-160(%r15); lgr %r11,%r15\n"
	".cfi_def_cfa %r11, 320; .cfi_offset %r11, -72; .cfi_offset %r14, -48\n"
	"lgr %r11,%r2; brasl %r14,hit_and_leave; lmg %r11,%r15,248(%r11); br %r14\n"
#endif
	".cfi_endproc; .popsection");

/* Every method then finds the same return address of zero, but none of them independently. */
CASE(frame_pointer_leads_to_callers_buffer)
{
	unsigned long buffer[64] = {};
	const struct trace *trace;

	shadow_watch();
	shadow.nr = 0;
	if (!setjmp(way_out))
		call_with_frame_pointer(buffer);

	trace = trap_trace();
	if (right_frames(trace, &shadow) != shadow.nr)
		mismatch(trace, &shadow, "wrong frame");
	if (claims_complete(trace) && trace->nr == shadow.nr)
		mismatch(trace, &shadow, "the trace claims to be complete");
}

static ucontext_t main_context, coroutine_context;
static unsigned long planted, steps_in_coroutine;

static __opaque void coroutine(void)
{
	planted = (unsigned long)__builtin_return_address(0);
	for (;;)
		swapcontext(&coroutine_context, &main_context);
}

static __opaque void switch_and_return(void)
{
	swapcontext(&main_context, &coroutine_context);
	keep_frame();
}

/* Between the two stacks either is right, but only the whole of one is complete. */
static void check_either_stack(const struct trace *trace, const struct stack *stack,
			       unsigned int depth)
{
	const unsigned int outer = stack->nr - depth;
	bool is_main = trace->nr > outer;

	for (unsigned int i = 0; i + 1 < trace->nr; i++) {
		if (trace->ip[i] == planted)
			mismatch(trace, stack, "frames follow those of the coroutine");
	}
	for (unsigned int i = 1; is_main && i <= outer; i++)
		is_main = trace->ip[trace->nr - i] == stack->frames[stack->nr - i].ip;

	if (trace->ip[trace->nr - 1] == planted)
		steps_in_coroutine += claims_complete(trace);
	else if (claims_complete(trace) && !is_main)
		mismatch(trace, stack, "the trace claims to be complete");
}

CASE(step_swapcontext)
{
	require(!getcontext(&coroutine_context));
	coroutine_context.uc_stack = (stack_t) {
		.ss_sp = other_stack, .ss_size = sizeof(other_stack)
	};
	makecontext(&coroutine_context, coroutine, 0);

	step_twice(switch_and_return, check_either_stack, 0);
	require(steps_in_coroutine);
}
