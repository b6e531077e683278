// SPDX-License-Identifier: GPL-2.0
/*
 * Tables that are well-formed and wrong, in the ways that compilers and hand-written assembly ship
 * them. The callers keep frame pointers, so that Linux 7.3 finds most of these stacks.
 */
#include <alloca.h>
#include <sys/auxv.h>

#include "stepped.h"

/* Each calls @function, but for the leaf. @size is a multiple of 16. */
typedef void stub_fn(void (*function)(void), long size);

[[gnu::visibility("hidden")]] stub_fn naked, unrecorded_saves, moves_sp, moves_sp_by_size,
	forgets_state;

#define STUB(name, code)	".balign 16; " #name ": .cfi_startproc\n" code "\n.cfi_endproc\n"

asm(".pushsection .text\n"
#if defined(__x86_64__)
	/* The compiler gives a naked function an FDE, whatever its assembly does. */
	STUB(naked, "push %rbp; mov %rsp, %rbp; sub $48, %rsp; call *%rdi; leave; ret")
	STUB(unrecorded_saves, "push %rbx; push %rbp; mov $7, %ebx; mov %rsp, %rbp\n"
	     "pop %rbp; pop %rbx; ret")
	/* A compiler's prologue and epilogue, around inline assembly. */
	STUB(moves_sp, "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
	     "sub $128, %rsp; call *%rdi; add $128, %rsp\n"
	     "pop %rbx; .cfi_def_cfa_offset 8; ret")
	STUB(moves_sp_by_size, "push %r12; .cfi_def_cfa_offset 16\n"
	     "mov %rsp, %r12; sub %rsi, %rsp; call *%rdi; mov %r12, %rsp\n"
	     "pop %r12; .cfi_def_cfa_offset 8; ret")
	/* The rule of the first epilogue stays in force after it. */
	STUB(forgets_state, "sub $40, %rsp; .cfi_def_cfa_offset 48; test %rdi, %rdi; jnz 1f\n"
	     "add $40, %rsp; .cfi_def_cfa_offset 8; ret\n"
	     "1: call *%rdi; add $40, %rsp; ret")
#elif defined(__aarch64__)
	STUB(naked, "stp x29, x30, [sp, -48]!; mov x29, sp; blr x0; nop\n"
	     "ldp x29, x30, [sp], 48; ret")
	STUB(unrecorded_saves, "stp x19, x20, [sp, -32]!; mov x19, 7; ldp x19, x20, [sp], 32; ret")
	STUB(moves_sp, "str x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 30, -16\n"
	     "sub sp, sp, 128; blr x0; add sp, sp, 128\n"
	     "ldr x30, [sp], 16; .cfi_def_cfa_offset 0; .cfi_restore 30; ret")
	STUB(moves_sp_by_size, "stp x30, x19, [sp, -16]!; .cfi_def_cfa_offset 16\n"
	     ".cfi_offset 30, -16\n"
	     "mov x19, sp; sub sp, sp, x1; blr x0; mov sp, x19\n"
	     "ldp x30, x19, [sp], 16; .cfi_def_cfa_offset 0; .cfi_restore 30; ret")
	STUB(forgets_state, "str x30, [sp, -48]!; .cfi_def_cfa_offset 48; .cfi_offset 30, -48\n"
	     "cbnz x0, 1f; ldr x30, [sp], 48; .cfi_def_cfa_offset 0; .cfi_restore 30; ret\n"
	     "1: blr x0; ldr x30, [sp], 48; ret")
#elif defined(__s390x__)
	STUB(naked, "stmg %r14,%r15,112(%r15); lgr %r1,%r15; aghi %r15,-160; stg %r1,0(%r15)\n"
	     "basr %r14,%r2; lmg %r14,%r15,272(%r15); br %r14")
	STUB(unrecorded_saves, "aghi %r15,-176; lghi %r1,7; aghi %r15,176; br %r14")
	STUB(moves_sp, "stg %r14,112(%r15); .cfi_offset 14,-48\n"
	     "aghi %r15,-288; basr %r14,%r2; aghi %r15,288\n"
	     "lg %r14,112(%r15); .cfi_restore 14; br %r14")
	STUB(moves_sp_by_size, "stmg %r12,%r14,96(%r15); .cfi_offset 14,-48\n"
	     "lgr %r12,%r15; sgr %r15,%r3; basr %r14,%r2; lgr %r15,%r12\n"
	     "lmg %r12,%r14,96(%r15); .cfi_restore 14; br %r14")
	STUB(forgets_state, "stmg %r14,%r15,112(%r15); .cfi_offset 14,-48; .cfi_offset 15,-40\n"
	     "aghi %r15,-160; .cfi_def_cfa_offset 320; ltgr %r2,%r2; jne 1f\n"
	     "lmg %r14,%r15,272(%r15); .cfi_def_cfa_offset 160; .cfi_restore 14; .cfi_restore 15\n"
	     "br %r14; nopr\n"
	     "1: basr %r14,%r2; lmg %r14,%r15,272(%r15); br %r14")
#endif
	".popsection");

static stub_fn *stub;
static unsigned long junk;

static __opaque void callee(void)
{
}

/* Leave @junk where a wrong rule looks for the return address. */
static __opaque void fill_stack(void)
{
	unsigned long words[48];

#pragma GCC unroll 48
	for (int i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = junk;
	escape(words);
}

static __opaque void call_stub(void)
{
	fill_stack();
	stub(callee, 192);
	keep_frame();
}

static void step_on_junk(stub_fn *which, step_fn *check, unsigned int depth)
{
	/*
	 * Zero looks like the end of a stack, and so does what makecontext() leaves: a function.
	 * The entry point's table even says that it has no caller.
	 */
	const unsigned long kinds[] = {
		0, (unsigned long)call_stub, (unsigned long)call_stub + 4, getauxval(AT_ENTRY)
	};

	stub = which;
	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		junk = kinds[i];
		step_twice(call_stub, check, depth);
	}
}

CASE(naked_function)
{
	step_on_junk(naked, check_complete, 3);
}

CASE(saves_without_cfi)
{
	step_on_junk(unrecorded_saves, check_complete, 2);
}

CASE(inline_assembly_moves_sp)
{
	step_on_junk(moves_sp, check_complete, 3);
}

CASE(epilogue_without_remember_state)
{
	step_on_junk(forgets_state, check_complete, 3);
}

/* The old SP is in a register that no rule follows. */
CASE(inline_assembly_moves_sp_by_a_variable)
{
	step_on_junk(moves_sp_by_size, check_no_false_claim, 3);
}

/* On x86, gcc's rule for the caller's frame pointer is stale from "leave" to the return. */
static __opaque void realigned(size_t size)
{
	_Alignas(128) char aligned[32];

	escape(aligned);
	escape(alloca(size));
	callee();
	keep_frame();
}

/* The alloca() makes this function's CFA count from its frame pointer. */
static __opaque void needs_frame_pointer(size_t size)
{
	escape(alloca(size));
	realigned(size);
	keep_frame();
}

static __opaque void call_realigned(void)
{
	needs_frame_pointer(40);
	keep_frame();
}

CASE(realigned_below_frame_pointers)
{
	step_twice(call_realigned, check_complete, 4);
}
