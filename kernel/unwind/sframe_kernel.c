// SPDX-License-Identifier: GPL-2.0
/*
 * The SFrame tables of vmlinux and of modules. Each is checked once, before its
 * first use, and is read-only from then on.
 */
#define pr_fmt(fmt) "sframe: " fmt

#include <linux/cache.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/preempt.h>
#include <linux/printk.h>
#include <linux/sframe_kernel.h>

#include <asm/sframe.h>

#include "decode/sframe.h"

extern const char __start_sframe[], __stop_sframe[];

static struct sframe_table vmlinux_table __ro_after_init;
static bool vmlinux_table_ready __ro_after_init;

static int open_table(struct sframe_table *table, const void *start, u32 size)
{
	struct unwind_span span = { .addr = (unsigned long)start, .size = size };
	struct unwind_memory mem = UNWIND_KERNEL_MEMORY;

	return sframe_open(table, &mem, SFRAME_KERNEL_ABI, &span);
}

static int open_and_check_table(struct sframe_table *table, const void *start, u32 size)
{
	return open_table(table, start, size) ?: sframe_check(table, SFRAME_KERNEL_ABI);
}

static int find_in_table(const struct sframe_table *table, unsigned long pc,
			 struct unwind_row *row)
{
	struct unwind_memory mem = UNWIND_KERNEL_MEMORY;

	return sframe_find(table, &mem, SFRAME_KERNEL_ABI, pc, row);
}

static int __init sframe_vmlinux_init(void)
{
	int err;

	err = open_and_check_table(&vmlinux_table, __start_sframe, __stop_sframe - __start_sframe);
	if (err) {
		pr_warn("vmlinux: ignoring a bad table (%pe)\n", ERR_PTR(err));
		return err;
	}

	/* Pairs with the acquire in find_in_vmlinux(). */
	smp_store_release(&vmlinux_table_ready, true);
	return 0;
}
early_initcall(sframe_vmlinux_init);

static int find_in_vmlinux(unsigned long pc, struct unwind_row *row)
{
	/* Pairs with the release in sframe_vmlinux_init(). */
	if (!smp_load_acquire(&vmlinux_table_ready))
		return -ENOENT;

	return find_in_table(&vmlinux_table, pc, row);
}

#ifdef CONFIG_MODULES
static int prepare_module_table(struct module *mod, const struct elf_shdr *section)
{
	void *start = (void *)section->sh_addr;
	struct sframe_table table;

	/* Anywhere else, the table would stay writable or be freed before the text. */
	if (!within_module_mem_type(section->sh_addr, mod, MOD_RODATA) ||
	    section->sh_size > U32_MAX)
		return -EINVAL;

	return sframe_sort(SFRAME_KERNEL_ABI, start, section->sh_size) ?:
	       open_and_check_table(&table, start, section->sh_size);
}

/**
 * sframe_module_init - take a module's SFrame table into use
 * @mod: a module that is relocated, but still unformed and writable
 * @section: its .sframe section, or %NULL
 *
 * This cannot fail: without a good table, lookups in the module find nothing.
 */
void sframe_module_init(struct module *mod, const struct elf_shdr *section)
{
	int err;

	if (!section)
		return;

	err = prepare_module_table(mod, section);
	if (err) {
		pr_warn("%s: ignoring a bad table (%pe)\n", mod->name, ERR_PTR(err));
		return;
	}

	mod->arch.sframe = (const void *)section->sh_addr;
	mod->arch.sframe_size = section->sh_size;
}

static int find_in_module(unsigned long pc, struct unwind_row *row)
{
	struct sframe_table table;
	struct module *mod;

	/*
	 * An RCU read-side section that tracers and lockdep, which take stack
	 * traces themselves, do not see. The loader unlists a module, or its init
	 * text, a grace period before it frees the memory.
	 */
	guard(preempt_notrace)();

	mod = __module_text_address(pc);
	if (!mod || !mod->arch.sframe)
		return -ENOENT;

	return open_table(&table, mod->arch.sframe, mod->arch.sframe_size) ?:
	       find_in_table(&table, pc, row);
}
#else
static int find_in_module(unsigned long pc, struct unwind_row *row)
{
	return -ENOENT;
}
#endif /* CONFIG_MODULES */

/**
 * sframe_kernel_find - look a kernel address up in the table that covers it
 * @pc: any value
 * @row: receives the result
 *
 * Context: Any, including NMI. Takes no lock and allocates nothing.
 * Return: as sframe_find(); -ENOENT also if there is no table for @pc.
 */
int sframe_kernel_find(unsigned long pc, struct unwind_row *row)
{
	/* This leaves out init text once it is freed, which the table outlives. */
	if (core_kernel_text(pc))
		return find_in_vmlinux(pc, row);

	return find_in_module(pc, row);
}
