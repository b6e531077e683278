// SPDX-License-Identifier: GPL-2.0
/*
 * The frames of JIT run times, in anonymous memory. None keeps a frame pointer as the ABI has it.
 */
#include <sys/mman.h>
#include <linux/mman.h>

#include "shadow.h"
#include "shape.h"
#include "stepper.h"

#ifndef __s390x__

/* How many traces may pass before a long function's rule is known. */
#define WARM_UP		16

typedef void code_t(void (*function)(void));

[[gnu::visibility("hidden")]] extern const char first_jit[], plain[], method[], stub[], unrolled[],
	long_method[], in_long_method[], in_interpreter[], in_method[], lua_trace[], in_lua_trace[],
	deoptimised[], zero_outer[], in_zero_outer[], in_zero_inner[], in_wrapper[], lua_exit[],
	lua_handler[], enters_lua[], in_enters_lua[], pattern[], calls_native[], end_of_jit[];

asm(".pushsection .rodata; .macro header; .balign 32, 0; .fill 64; .endm\n"
	"header; first_jit: header\n"
#if defined(__x86_64__)
	".macro open; mov %eax, -0x4000(%rsp); push %rbp; sub $32, %rsp; mov $8, %ebp; .endm\n"
	".macro note_call; nopl 0x1000184(%rax,%rax); .endm\n"
	"plain: push %rax; call *%rdi; pop %rax; ret; header\n"
	"method: open; call *%rdi; in_method: note_call; add $32, %rsp; pop %rbp; ret; header\n"
	"stub: mov $3, %eax; 1: dec %eax; jnz 1b; jmp *%rdi; header\n"
	"unrolled: push %rbp; sub $64, %rsp; .rept 1600; inc %ebp; .endr\n"
	"add $64, %rsp; pop %rbp; ret; header\n"

	/* It calls the interpreter, which makes room for variables, and calls "method". */
	"long_method: open; mov %rsp, %rdx; call interpreter; in_long_method: note_call\n"
	".rept 2000; inc %ebp; .endr; add $32, %rsp; pop %rbp; jmp 1f\n"
	"add $32, %rsp; pop %rbp; cmp 40(%r15), %rsp; 1: ret; header\n"
	"interpreter: pop %rax; push $0; push $0; push $0; push %rax\n"
	"push %rbp; mov %rsp, %rbp; push %rdx\n"
	"lea in_interpreter(%rip), %rax; push %rax; jmp method; .fill 16, 1, 0xcc\n"
	"in_interpreter: test %rsp, %rsp; jnz 1f; movabs $0x7000000000, %r10; jmp *(%r10,%rbx,8)\n"
	"1: mov -8(%rbp), %rdx; leave; pop %rax; mov %rdx, %rsp; jmp *%rax; header\n"

	"deoptimised: lea 1f(%rip), %rax; push %rax; push %rbp; sub $32, %rsp; call *%rdi\n"
	"note_call; add $32, %rsp; pop %rbp; ret; .fill 16, 1, 0xf4; 1: ret; header\n"

	"zero_outer: open; xor %ebp, %ebp; call zero_inner\n"
	"in_zero_outer: note_call; add $32, %rsp; pop %rbp; ret; header\n"
	"zero_inner: open; xor %ebp, %ebp; call wrapper\n"
	"in_zero_inner: note_call; add $32, %rsp; pop %rbp; ret; header\n"
	"wrapper: push %rbp; mov %rsp, %rbp; call *%rdi; in_wrapper: leave; ret; header\n"

	"lua_trace: sub $48, %rsp; mov $8, %ebp\n"
	".irp n,0,8,16,24,32,40; mov %rbp, \\n(%rsp); .endr\n"
	"call *%rdi; in_lua_trace: push $1; .byte 0xe9; .long 0; lua_exit: header\n"

	/* It shares its page with none of the others. */
	".fill 4096; enters_lua: push %rax; .byte 0xe8; .long 0\n"
	"in_enters_lua: pop %rax; ret; header\n"
#else
	".macro open; sub sp, sp, 48; stp x29, x30, [sp, 32]; mov x29, 8; .endm\n"
	".macro close; ldp x29, x30, [sp, 32]; add sp, sp, 48; .endm\n"
	".macro note_call; nop; movk xzr, 0x184; movk xzr, 0x100; .endm\n"
	"plain: str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret; header\n"
	"method: open; blr x0; in_method: note_call; close; ret; header\n"
	"stub: mov x1, 3; 1: subs x1, x1, 1; b.ne 1b; br x0; header\n"
	"unrolled: open; .rept 3200; add x29, x29, 1; .endr; close; ret; header\n"

	"long_method: open; mov x2, sp; bl interpreter; in_long_method: note_call\n"
	".rept 4000; add x29, x29, 1; .endr; close; ret; header\n"
	"interpreter: sub sp, sp, 96; stp x29, x30, [sp, 16]; add x29, sp, 16; str x2, [sp, 8]\n"
	"adr x30, in_interpreter; b method\n"
	"in_interpreter: cbnz x29, 1f; ldr x9, [x21, w9, uxtw 3]; br x9\n"
	"1: ldr x2, [x29, -8]; ldp x29, x30, [x29]; mov sp, x2; br x30; header\n"

	/* The wrapper of a native method. Its slow path keeps the result below the record. */
	"calls_native: open; bl native; note_call; close; ret; header\n"
	"native: stp x29, x30, [sp, -16]!; mov x29, sp; stp xzr, xzr, [sp, -32]!\n"
	"stp xzr, xzr, [sp, 16]; blr x0; cbnz xzr, 2f; cbnz xzr, 2f\n"
	"1: mov sp, x29; ldp x29, x30, [sp], 16; ret; 2: stur x0, [x29, -8]; blr x1; b 1b; header\n"

	/* Both subroutines run in the pattern's frame, which has its record at the bottom. */
	"pattern: stp x29, x30, [sp, -32]!; mov x29, sp; bl 1f; ldp x29, x30, [sp], 32; ret\n"
	"1: str x30, [sp, 24]; bl 2f; ldr x0, [sp, 24]; mov x30, x0; ret\n"
	"2: mov x4, x30; nop; mov x30, x4; ret; header\n"
#endif
	"end_of_jit: .popsection");

static char *copy;

/* Return: where @label is in the copy. One of the program's own stays where it is. */
static unsigned long generated(const char *label)
{
	const size_t size = end_of_jit - first_jit;

	if ((unsigned long)label - (unsigned long)first_jit >= size)
		return (unsigned long)label;

	if (!copy) {
		/* It is within reach of a jump to the program. */
		copy = mmap((void *)((unsigned long)first_jit + (256 << 20)), size + 4096,
			    PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		require(copy != MAP_FAILED);
		memcpy(copy, first_jit, size);
		__builtin___clear_cache(copy, copy + size);
	}
	return (unsigned long)copy + (label - first_jit);
}

static code_t *code;

static __opaque void note_and_hit(void)
{
	note_caller();
	shadow_call_hit();
	keep_frame();
}

static __opaque void do_nothing(void)
{
}

static __opaque void call_code(void)
{
	code(do_nothing);
	keep_frame();
}

static void check_step(const struct trace *trace, const struct stack *stack, unsigned int depth)
{
	compare_trace(trace, stack, stack->nr, END_OUTERMOST);
	if (trace->end.unchecked)
		mismatch(trace, stack, "a step is said to be unchecked");
}

static void step_code(const char *label)
{
	code = (code_t *)generated(label);
	require(step_through(call_code, check_step) > 8);
}

CASE(step_hotspot_method)
{
	step_code(method);
}

CASE(step_hotspot_stub)
{
	step_code(stub);
}

#ifdef __aarch64__
CASE(step_hotspot_native_wrapper)
{
	step_code(calls_native);
}

CASE(step_pcre2_nested_subroutines)
{
	step_code(pattern);
}
#endif

static unsigned int steps;

static void check_warm_step(const struct trace *trace, const struct stack *stack,
			    unsigned int depth)
{
	if (++steps > WARM_UP)
		check_step(trace, stack, depth);
}

CASE(step_function_longer_than_a_search)
{
	code = (code_t *)generated(unrolled);
	require(step_through(call_code, check_warm_step) > 1600);
}

/* It has no branch, so that the compiler cannot give the call two return addresses. */
static __opaque const struct trace *trace_below(code_t *which)
{
	shadow.nr = 0;
	which(note_and_hit);
	keep_frame();
	return trap_trace();
}

/* The trace must be that below a plain function, with @labels in place of that one's frame. */
static __opaque void expect_frames(code_t *which, const char *const *labels, unsigned int nr)
{
	const struct trace *trace = trace_below((code_t *)generated(plain));
	const unsigned int frames = trace->nr + nr - 1;
	const unsigned long caller = trace->ip[4];

	require(trace->end.reason == END_OUTERMOST);

	/* Twice, since rules from the cache take another path. */
	for (int round = 0; round < 2; round++) {
		trace = trace_below(which);
		require(trace->end.reason == END_OUTERMOST && !trace->end.unchecked);
		require(trace->nr == frames && trace->ip[3 + nr] == caller);
		require(!trace->twin || trace->twin->nr == frames);
		for (unsigned int i = 0; i < nr; i++)
			require(trace->ip[3 + i] == generated(labels[i]));
	}
}

CASE(hotspot_interpreter_between_compiled_methods)
{
	shadow_watch();
	expect_frames((code_t *)generated(long_method),
		      (const char *[]) { in_method, in_interpreter, in_long_method }, 3);
}

#ifdef __x86_64__
/* The VM has replaced the return address by a handler's. The frame pointer is a caller's. */
CASE(hotspot_deoptimised_caller_ends_the_trace)
{
	shadow_watch();
	for (int round = 0; round < 2; round++)
		compare_trace(trace_below((code_t *)generated(deoptimised)), &shadow, 4,
			      END_NO_INFO);
}

/* The wrapper of a native method has a frame record, whose link is whatever its caller had. */
CASE(hotspot_zero_in_frame_pointer_ends_nothing)
{
	shadow_watch();
	expect_frames((code_t *)generated(zero_outer),
		      (const char *[]) { in_wrapper, in_zero_inner, in_zero_outer }, 3);
}

[[gnu::visibility("hidden"), gnu::used]] unsigned long lua_trace_address;

/* One row of the table covers the jump into the trace, and the handler of its exits. */
asm(".pushsection .text; lua_interpreter: .cfi_startproc\n"
	"push %rbp; push $0; push $0; .cfi_def_cfa_offset 32; .cfi_offset %rbp, -16\n"
	"jmp *lua_trace_address(%rip)\n"
	"lua_handler: add $72, %rsp; pop %rbp; ret; .cfi_endproc\n"
	"call_lua: .cfi_startproc; push %rax; .cfi_def_cfa_offset 16; call lua_interpreter\n"
	"in_call_lua: pop %rax; .cfi_def_cfa_offset 8; ret; .cfi_endproc; .popsection");

[[gnu::visibility("hidden")]] extern const char lua_interpreter[], call_lua[], in_call_lua[];

/* Let the generated jump or call that ends at @end go to @target in the program. */
static void link_to(const char *end, const char *target)
{
	const int distance = (unsigned long)target - generated(end);

	require(generated(end) + distance == (unsigned long)target);
	memcpy((char *)generated(end) - sizeof(distance), &distance, sizeof(distance));
}

static void link_lua(void)
{
	link_to(lua_exit, lua_handler);
	link_to(in_enters_lua, lua_interpreter);
	lua_trace_address = generated(lua_trace);
}

CASE(luajit_trace_in_the_frame_of_its_interpreter)
{
	link_lua();
	shadow_watch();
	expect_frames((code_t *)call_lua, (const char *[]) { in_lua_trace, in_call_lua }, 2);
}

/* Take a trace while the page of enters_lua is executable, but cannot be read. */
static __opaque void hide_caller(void)
{
	static char saved[4096];
	void *page = (void *)(generated(in_enters_lua) & -sizeof(saved));

	memcpy(saved, page, sizeof(saved));
	require(!madvise(page, sizeof(saved), MADV_GUARD_INSTALL));
	note_and_hit();
	require(!madvise(page, sizeof(saved), MADV_GUARD_REMOVE));
	memcpy(page, saved, sizeof(saved));
}

/* The frame's size is found by reading the caller's code. A failed read must not be cached. */
CASE(luajit_trace_after_its_caller_was_unreadable)
{
	code_t *caller = (code_t *)generated(enters_lua);

	link_lua();
	shadow_watch();
	caller(hide_caller);
	require(trap_trace()->end.reason != END_OUTERMOST);
	expect_frames(caller, (const char *[]) { in_lua_trace, in_enters_lua }, 2);
}
#endif

#endif /* __s390x__ */
