// SPDX-License-Identifier: GPL-2.0
/*
 * Callers whose table counts the CFA from a register that the walk does not follow, or that
 * SFrame does not describe.
 */
#include "shape.h"
#include "stepper.h"

/* As OpenSSL's AES-GCM does. Its subroutine leaves the scratch register alone. */
[[gnu::visibility("hidden")]] void cfa_in_scratch_register(void);

/* Each calls @function through one that saves the register, and then changes it. */
[[gnu::visibility("hidden")]] void cfa_in_saved_register(void (*function)(void));
[[gnu::visibility("hidden")]] void cfa_in_other_saved_register(void (*function)(void));

asm(".pushsection .text; .balign 16\n"
#if defined(__x86_64__)
	".macro with_cfa_in name, reg\n"
	"\\name: .cfi_startproc; push \\reg; .cfi_def_cfa_offset 16; .cfi_offset \\reg, -16\n"
	"mov %rsp, \\reg; .cfi_def_cfa_register \\reg; sub $8, %rsp; and $-64, %rsp; call 1f\n"
	"mov \\reg, %rsp; .cfi_def_cfa_register %rsp\n"
	"pop \\reg; .cfi_def_cfa_offset 8; .cfi_restore \\reg; ret; .cfi_endproc\n"
	"1: .cfi_startproc; push \\reg; .cfi_def_cfa_offset 16; .cfi_offset \\reg, -16\n"
	"mov %rsp, \\reg; call *%rdi\n"
	"pop \\reg; .cfi_def_cfa_offset 8; .cfi_restore \\reg; ret; .cfi_endproc\n"
	".endm\n"
	"with_cfa_in cfa_in_saved_register, %rbx\n"
	"with_cfa_in cfa_in_other_saved_register, %r12\n"

	"cfa_in_scratch_register: .cfi_startproc; mov %rsp, %rax; .cfi_def_cfa_register %rax\n"
	"sub $8, %rsp; and $-64, %rsp; call 1f\n"
	"mov %rax, %rsp; .cfi_def_cfa_register %rsp; ret; .cfi_endproc\n"
	"1: .cfi_startproc; nop; ret; .cfi_endproc\n"
#elif defined(__aarch64__)
	".macro enter reg\n"
	".cfi_startproc; stp x\\reg, x30, [sp, -16]!; .cfi_def_cfa_offset 16\n"
	".cfi_offset \\reg, -16; .cfi_offset 30, -8; mov x\\reg, sp\n"
	".endm\n"
	".macro leave reg\n"
	"ldp x\\reg, x30, [sp], 16; .cfi_def_cfa 31, 0; .cfi_restore \\reg; .cfi_restore 30\n"
	"ret; .cfi_endproc\n"
	".endm\n"
	".macro with_cfa_in name, reg\n"
	"\\name: enter \\reg; .cfi_def_cfa_register \\reg; sub sp, sp, 64; bl 1f\n"
	"mov sp, x\\reg; leave \\reg\n"
	"1: enter \\reg; blr x0; leave \\reg\n"
	".endm\n"
	"with_cfa_in cfa_in_saved_register, 19\n"
	"with_cfa_in cfa_in_other_saved_register, 28\n"

	"cfa_in_scratch_register: enter 9; .cfi_def_cfa_register 9; sub sp, sp, 64; bl 1f\n"
	"mov sp, x9; leave 9\n"
	"1: .cfi_startproc; nop; ret; .cfi_endproc\n"
#elif defined(__s390x__)
	".macro enter reg\n"
	".cfi_startproc; stmg %r6,%r15,48(%r15); .cfi_offset 14,-48; .cfi_offset 15,-40\n"
	".if \\reg >= 6; .cfi_offset \\reg,8*\\reg-160; .endif\n"
	"lgr %r\\reg,%r15\n"
	".endm\n"
	".macro leave reg, base, size\n"
	"lmg %r6,%r15,48+\\size(\\base); .cfi_def_cfa 15,160\n"
	".cfi_restore \\reg; .cfi_restore 14; .cfi_restore 15; br %r14; .cfi_endproc\n"
	".endm\n"
	".macro with_cfa_in name, reg\n"
	"\\name: enter \\reg; .cfi_def_cfa_register \\reg; aghi %r15,-224; brasl %r14,1f\n"
	"leave \\reg, %r\\reg, 0\n"
	"1: enter \\reg; aghi %r15,-160; .cfi_def_cfa_offset 320; basr %r14,%r2\n"
	"leave \\reg, %r15, 160\n"
	".endm\n"
	"with_cfa_in cfa_in_saved_register, 7\n"
	"with_cfa_in cfa_in_other_saved_register, 12\n"

	"cfa_in_scratch_register: enter 1; .cfi_def_cfa_register 1; aghi %r15,-224; brasl %r14,1f\n"
	"leave 1, %r1, 0\n"
	"1: .cfi_startproc; lr %r0,%r0; br %r14; .cfi_endproc\n"
#endif
	".popsection");

static unsigned int deepest;

static void check_step(const struct trace *trace, const struct stack *stack, unsigned int depth)
{
	compare_trace(trace, stack, stack->nr, END_OUTERMOST);
	if (depth > deepest)
		deepest = depth;
}

CASE(step_cfa_in_scratch_register)
{
	step_through(cfa_in_scratch_register, check_step);
	require(deepest == 2);
}

SHAPE(cfa_in_saved_register, 2)
{
	cfa_in_saved_register(hit);
	keep_frame();
}

SHAPE(cfa_in_other_saved_register, 2)
{
	cfa_in_other_saved_register(hit);
	keep_frame();
}

static __opaque void nest(void)
{
	cfa_in_other_saved_register(hit);
	keep_frame();
}

SHAPE(cfa_in_one_register_twice, 3)
{
	cfa_in_other_saved_register(nest);
	keep_frame();
}
