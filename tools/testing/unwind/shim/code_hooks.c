// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel has one architecture's hooks. Here all are linked, each under its own prefix.
 */
#include <linux/elf-em.h>
#include <linux/unwind_code_arch.h>

#define HOOK(abi, hook)	((abi)->elf_machine == EM_AARCH64 ? arm64_##hook : \
			 (abi)->elf_machine == EM_S390 ? s390_##hook : x86_##hook)

typeof(arch_unwind_code_step) x86_step, arm64_step, s390_step;
typeof(arch_unwind_code_callee) x86_callee, arm64_callee, s390_callee;
typeof(arch_unwind_code_last_opening) x86_last_opening, arm64_last_opening, s390_last_opening;
typeof(arch_unwind_code_find_epilogue) x86_find_epilogue, arm64_find_epilogue, s390_find_epilogue;
typeof(arch_unwind_code_after_clone) x86_after_clone, arm64_after_clone, s390_after_clone;

enum unwind_flow arch_unwind_code_step(struct unwind_path *path, struct unwind_insn *insn)
{
	return HOOK(path->abi, step)(path, insn);
}

unsigned long arch_unwind_code_callee(const struct unwind_path *path, struct unwind_insn *insn)
{
	return HOOK(path->abi, callee)(path, insn);
}

int arch_unwind_code_last_opening(const struct unwind_abi *abi, const u8 *code, int size,
				  unsigned long addr, bool first)
{
	return HOOK(abi, last_opening)(abi, code, size, addr, first);
}

int arch_unwind_code_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
				   bool backwards)
{
	return HOOK(path->abi, find_epilogue)(path, code, size, backwards);
}

bool arch_unwind_code_after_clone(const struct unwind_path *path, struct unwind_insn *insn)
{
	return HOOK(path->abi, after_clone)(path, insn);
}
