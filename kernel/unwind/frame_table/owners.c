// SPDX-License-Identifier: GPL-2.0
/*
 * The frame tables of vmlinux and of modules. Each is made once, from CFI that is
 * then freed with the rest of its owner's init memory.
 */
#define pr_fmt(fmt) "frame table: " fmt

#include <linux/cache.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/preempt.h>
#include <linux/printk.h>
#include <linux/rcupdate.h>
#include <linux/set_memory.h>
#include <linux/workqueue.h>

#include <asm/frame_table.h>
#include <asm/sections.h>

#include "table.h"

static struct frame_table *vmlinux_table __ro_after_init;

static struct unwind_span span_between(const void *start, const void *end)
{
	return (struct unwind_span) { .addr = (unsigned long)start, .size = end - start };
}

/* Return: the table, or NULL. */
static struct frame_table *build_table(const char *owner, const struct frame_table_source *source,
				       size_t *size)
{
	struct frame_table *table = frame_table_build(source, size);

	if (IS_ERR(table)) {
		if (PTR_ERR(table) != -ENODATA)
			pr_warn("%s: ignoring its CFI (%pe)\n", owner, table);
		return NULL;
	}

	pr_debug("%s: %zu bytes\n", owner, *size);
	return table;
}

static void __init build_vmlinux_table(struct work_struct *work)
{
	const struct frame_table_source source = {
		.eh_frame	= span_between(VMLINUX_EH_FRAME_START, VMLINUX_EH_FRAME_END),
		.text		= span_between(_stext, _etext),
		.init_text	= span_between(_sinittext, _einittext),
	};
	struct frame_table *table;
	size_t size;

	table = build_table("vmlinux", &source, &size);
	if (is_vmalloc_addr(table))
		WARN_ON(set_memory_ro((unsigned long)table, size / PAGE_SIZE));

	/* Pairs with the acquire in frame_table_find(). */
	smp_store_release(&vmlinux_table, table);
}

static struct work_struct vmlinux_work __initdata;

/* There are tens of thousands of functions to decode, so let the boot go on meanwhile. */
static int __init start_vmlinux_table(void)
{
	INIT_WORK(&vmlinux_work, build_vmlinux_table);
	queue_work(system_dfl_wq, &vmlinux_work);
	return 0;
}
core_initcall(start_vmlinux_table);

static int __init wait_for_vmlinux_table(void)
{
	flush_work(&vmlinux_work);
	return 0;
}
late_initcall_sync(wait_for_vmlinux_table);

#ifdef CONFIG_MODULES
static struct unwind_span module_span(const struct module *mod, enum mod_mem_type type)
{
	return span_between(mod->mem[type].base, mod->mem[type].base + mod->mem[type].size);
}

/**
 * frame_table_add_module - give a module its frame table
 * @mod: a module that is relocated, but still unformed
 * @eh_frame: the section with its CFI, or %NULL
 *
 * This cannot fail: without a table, lookups in the module find nothing.
 */
void frame_table_add_module(struct module *mod, const struct elf_shdr *eh_frame)
{
	struct frame_table_source source = {
		.text		= module_span(mod, MOD_TEXT),
		.init_text	= module_span(mod, MOD_INIT_TEXT),
	};
	size_t size;

	if (!eh_frame || !(eh_frame->sh_flags & SHF_ALLOC))
		return;

	source.eh_frame.addr = eh_frame->sh_addr;
	source.eh_frame.size = eh_frame->sh_size;
	rcu_assign_pointer(mod->arch.frame_table, build_table(mod->name, &source, &size));
}

/**
 * frame_table_remove_module - free a module's frame table, if it has one
 * @mod: a module that is being freed. Lookups may still find it.
 */
void frame_table_remove_module(struct module *mod)
{
	struct frame_table *table = rcu_replace_pointer(mod->arch.frame_table, NULL, true);

	if (table)
		kvfree_rcu_mightsleep(table);
}

static const struct frame_table *module_table_at(unsigned long pc)
{
	struct module *mod = __module_text_address(pc);

	return mod ? rcu_dereference_raw_check(mod->arch.frame_table) : NULL;
}
#else
static const struct frame_table *module_table_at(unsigned long pc)
{
	return NULL;
}
#endif /* CONFIG_MODULES */

/**
 * frame_table_find - look a kernel address up in the table that covers it
 * @pc: any value
 * @row: receives the result
 *
 * Init text that has been freed has no rows, although its table outlives it.
 *
 * Context: Any, including NMI. Takes no lock and allocates nothing.
 * Return: whether @pc is in a function that has rows.
 */
bool frame_table_find(unsigned long pc, struct frame_row *row)
{
	const struct frame_table *table;

	/*
	 * An RCU read-side section that tracers and lockdep, which take stack
	 * traces themselves, do not see. The loader unlists a module, or its init
	 * text, a grace period before it frees the memory.
	 */
	guard(preempt_notrace)();

	/* Pairs with the release in build_vmlinux_table(). */
	table = core_kernel_text(pc) ? smp_load_acquire(&vmlinux_table) : module_table_at(pc);
	return table && frame_table_search(table, pc, row);
}
