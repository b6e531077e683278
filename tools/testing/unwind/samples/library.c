// SPDX-License-Identifier: GPL-2.0
/* The code of the fuzzers' ELF files: a few kinds of frame, a PLT and a signal trampoline. */

#ifdef __s390x__
#define NOP	"nopr"
#else
#define NOP	"nop"
#endif

/* An FDE long enough for checkpoints, and for a few lookups to spend a budget. */
asm(".text; .cfi_startproc; .rept 100; " NOP "; .cfi_remember_state; .cfi_adjust_cfa_offset 8");
asm(".rept 8; .cfi_escape 0; .endr; " NOP "; .cfi_restore_state; .endr; .cfi_endproc");

/* Weak, so that calls to it go through the PLT. */
#pragma weak use
void use(void *memory)
{
}

void plain(void)
{
	char local[24];

	use(local);
}

void dynamic(int size)
{
	use(__builtin_alloca(size));
}

void realigned(int size)
{
	_Alignas(64) char local[64];

	use(local);
	use(__builtin_alloca(size));
}

#ifdef __x86_64__
asm("mov $15, %rax; syscall");
asm("syscall; test %rax, %rax; jl 1f; jz 1f; 1: ret");
asm(".cfi_startproc; .cfi_def_cfa %rbx, 16; .cfi_register %rip, %rdi; nop; nop; .cfi_endproc");
asm(".cfi_startproc; .cfi_signal_frame; nop; nop; .cfi_undefined %rip; nop; .cfi_endproc");
/* CFA = *(%rsp + 8 + %r9 * 8) + 8, as in big-number assembly. */
asm(".cfi_startproc; .cfi_escape 15, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 6, 0x23, 8");
asm(".nops 16; .cfi_endproc");
/* A trace's exit, which leads back into this file from its copy in the walk fuzzer's JIT code. */
asm(".cfi_startproc; .Linterpreter: call .Linterpreter; nop; .cfi_endproc");
asm("push $1; jmp .Linterpreter + 0x2ff000");
#elif defined(__aarch64__)
asm("nop; mov x8, 139; svc 0");
asm("mov x8, 220; svc 0; cbz x0, 1f; ret; 1: blr x10; mov x8, 93; svc 0");
/* No table: with a frame record, and with none. */
asm("stp x29, x30, [sp, -32]!; mov x29, sp; bl use; ldp x29, x30, [sp], 32; ret");
asm("str x30, [sp, -16]!; bl use; ldr x30, [sp], 16; ret");
/* x29 is saved beside LR, but is no frame pointer. */
asm(".cfi_startproc; stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset 29, -32");
asm(".cfi_offset 30, -24; bl use; bl use; nop; .cfi_endproc");
/* glibc's lazy-binding trampoline, whose CFI leaves out what the PLT has pushed. */
asm(".cfi_startproc; .rept 4; hint 34; stp x8, x9, [sp, -208]!; .endr; .cfi_offset 30, 8");
asm(".cfi_def_cfa_offset 208; bl use; nop; .cfi_def_cfa_offset -16; bl use; nop; .cfi_endproc");
/* libffi's call, whose frame record is above its CFA. */
asm(".cfi_startproc; .cfi_def_cfa 29, 0; .cfi_offset 29, 0; .cfi_offset 30, 8; bl use; bl use");
asm(".cfi_def_cfa 31, 0; nop; ldp x29, x30, [x29]; nop; ret; .cfi_endproc");
/* glibc's setcontext(). */
asm(".cfi_startproc; .cfi_def_cfa 0, 0; .cfi_offset 29, 416; .cfi_offset 30, 424");
asm("bl use; bl use; nop; .cfi_endproc");
/* CFA = SP + 16 + VG * 8, as in a frame with SVE registers. */
asm(".cfi_startproc; .cfi_escape 15, 8, 0x8f, 16, 0x92, 46, 0, 0x38, 0x1e, 0x22");
asm(".cfi_offset 30, -8; .rept 4; bl use; .endr; nop; .cfi_endproc");
/* The CFA counts from a register that the walk does not follow. */
asm(".cfi_startproc; .cfi_def_cfa 19, 32; .cfi_offset 30, -8; bl use; bl use; nop; .cfi_endproc");
#elif defined(__s390x__)
asm("nopr; svc 119; nopr; svc 173");
/* No table: with a back chain, and with none. */
asm("stmg %r14, %r15, 112(%r15); lgr %r1, %r15; aghi %r15, -160; stg %r1, 0(%r15)");
asm("basr %r14, %r2; lmg %r14, %r15, 272(%r15); br %r14");
asm("stmg %r14, %r15, 112(%r15); aghi %r15, -168; basr %r14, %r2");
asm("lmg %r14, %r15, 280(%r15); br %r14");
/* LLVM's CFI, which describes no epilogue. */
asm(".cfi_startproc; .cfi_offset 14, -48; .cfi_def_cfa_offset 320");
asm(".rept 16; lmg %r14, %r15, 272(%r15); .endr; br %r14; .cfi_endproc");
/* A leaf that keeps %r11 and %r14 in floating-point registers. */
asm(".cfi_startproc; .cfi_register 11, 24; .cfi_register 14, 16; .rept 32; nopr; .endr");
asm(".cfi_endproc");
/* A caller with no frame of its own. */
asm(".cfi_startproc; .cfi_offset 14, -48; .rept 4; basr %r14, %r2; .endr; nopr; .cfi_endproc");
/* The CFA counts from a register that the walk does not follow. */
asm(".cfi_startproc; .cfi_def_cfa 10, 320; .cfi_offset 14, -48; basr %r14, %r2; nopr");
asm(".cfi_endproc");
#endif
