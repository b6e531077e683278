/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the walker needs from the kernel. It gets this file in place of each header in
 * the Makefile's SHIMMED.
 */
#ifndef _TOOLS_UNWIND_SHIM_WALKER_H
#define _TOOLS_UNWIND_SHIM_WALKER_H

#ifdef FUZZING
/* Return: 0, or a number that chooses what goes wrong with this call into the kernel. */
unsigned int mishap(void);
#else
#define mishap()	0
#endif

#include <linux/unaligned.h>

#if defined(CONFIG_ARM64)
#include "arm64.h"
#elif defined(CONFIG_S390)
#include "s390.h"
#else
#include "x86.h"
#endif

#define user_mode(...)			true
#define syscall_get_nr(task, regs)	((void)(task), (regs)->syscall_nr)

/* x86 finds the vDSO's image through the mm. Elsewhere it is an array, which must move here. */
struct vdso_image {
	const void	*data;
	unsigned long	size;
};

#define vdso_start			(*vdso_array)
#define vdso_text_size()		(current->mm->context.vdso_image->size)

extern char vdso_start[];

#include "sync.h"
#include "sched.h"
#include "mm.h"

#endif /* _TOOLS_UNWIND_SHIM_WALKER_H */
