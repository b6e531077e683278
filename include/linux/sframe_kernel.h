/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SFrame tables of vmlinux and of modules.
 */
#ifndef _LINUX_SFRAME_KERNEL_H
#define _LINUX_SFRAME_KERNEL_H

#include <linux/elf.h>

struct module;
struct unwind_row;

#ifdef CONFIG_UNWIND_KERNEL_SFRAME
int sframe_kernel_find(unsigned long pc, struct unwind_row *row);
void sframe_module_init(struct module *mod, const struct elf_shdr *section);
#else
static inline void sframe_module_init(struct module *mod, const struct elf_shdr *section) {}
#endif

#endif /* _LINUX_SFRAME_KERNEL_H */
