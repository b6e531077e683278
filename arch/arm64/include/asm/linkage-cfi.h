/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Including this gives CFI to every function of an assembly file.
 *
 * That is all that leaves need, and functions that use frame_push and frame_pop and end
 * with the return after it. Any other change to SP, x29 or x30 has to be described: see
 * <asm/asm-cfi.h>. arch/arm64/tools/check-frame-table.py finds those that are not.
 */
#ifndef __ASM_LINKAGE_CFI_H
#define __ASM_LINKAGE_CFI_H

#include <linux/cfi_types.h>
#include <linux/linkage.h>

#include <asm/asm-cfi.h>

#undef SYM_FUNC_START
#define SYM_FUNC_START(name)					\
	SYM_START(name, SYM_L_GLOBAL, SYM_A_ALIGN)		\
	cfi_start ;						\
	bti c ;

#undef SYM_FUNC_START_LOCAL
#define SYM_FUNC_START_LOCAL(name)				\
	SYM_START(name, SYM_L_LOCAL, SYM_A_ALIGN)		\
	cfi_start ;						\
	bti c ;

#undef SYM_TYPED_FUNC_START
#define SYM_TYPED_FUNC_START(name)				\
	SYM_TYPED_START(name, SYM_L_GLOBAL, SYM_A_ALIGN)	\
	cfi_start ;						\
	bti c ;

#undef SYM_FUNC_END
#define SYM_FUNC_END(name)					\
	cfi_end ;						\
	SYM_END(name, SYM_T_FUNC)

#endif /* __ASM_LINKAGE_CFI_H */
