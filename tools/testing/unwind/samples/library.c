// SPDX-License-Identifier: GPL-2.0
/* The code of the fuzzers' ELF files: a few kinds of frame, a PLT and a signal trampoline. */

/* An FDE long enough for checkpoints, and for a few lookups to spend a budget. */
asm(".text; .cfi_startproc; .rept 100; nop; .cfi_remember_state; .cfi_adjust_cfa_offset 8");
asm(".rept 8; .cfi_escape 0; .endr; nop; .cfi_restore_state; .endr; .cfi_endproc");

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
#endif
