// SPDX-License-Identifier: GPL-2.0
/*
 * List what the unwinder finds for each instruction of the text of vmlinux, in
 * <debugfs>/frame_table. arch/arm64/tools/check-frame-table.py reads that.
 *
 * There is a line wherever the answer changes: the instruction, the start of its
 * function, the kind of frame, and the row's offset. Addresses count from _stext, and
 * all numbers are hexadecimal. Where there is no function, the kind is "none".
 */
#include <linux/debugfs.h>
#include <linux/frame_table.h>
#include <linux/seq_file.h>
#include <linux/string.h>

#include <asm/insn-def.h>
#include <asm/sections.h>

static const char * const kind_names[] = {
	[FRAME_UNKNOWN]		= "unknown",
	[FRAME_IN_REGS]		= "regs",
	[FRAME_RECORD_AT_SP]	= "sp",
	[FRAME_RECORD_AT_FP]	= "fp",
};

/* A position in the file is an offset in the text. The result is all zero for none. */
static struct frame_row row_at(loff_t pos)
{
	struct frame_row row;

	return frame_table_find((unsigned long)_stext + pos, &row) ? row : (struct frame_row) {};
}

static void *dump_start(struct seq_file *file, loff_t *pos)
{
	return *pos < _etext - _stext ? pos : NULL;
}

static void *dump_next(struct seq_file *file, void *item, loff_t *pos)
{
	struct frame_row shown = row_at(*pos), row;

	do {
		*pos += AARCH64_INSN_SIZE;
		row = row_at(*pos);
	} while (dump_start(file, pos) && !memcmp(&row, &shown, sizeof(row)));

	return dump_start(file, pos);
}

static void dump_stop(struct seq_file *file, void *item)
{
}

static int dump_show(struct seq_file *file, void *item)
{
	loff_t pos = *(loff_t *)item;
	struct frame_row row = row_at(pos);

	if (row.func_start)
		seq_printf(file, "%llx %lx %s %x\n", pos, row.func_start - (unsigned long)_stext,
			   kind_names[row.kind], row.offset);
	else
		seq_printf(file, "%llx 0 none 0\n", pos);
	return 0;
}

static const struct seq_operations dump_sops = {
	.start	= dump_start,
	.next	= dump_next,
	.stop	= dump_stop,
	.show	= dump_show,
};
DEFINE_SEQ_ATTRIBUTE(dump);

static int __init table_dump_init(void)
{
	debugfs_create_file("frame_table", 0400, NULL, NULL, &dump_fops);
	return 0;
}
late_initcall(table_dump_init);
