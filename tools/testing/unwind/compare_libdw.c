// SPDX-License-Identifier: GPL-2.0
/*
 * usage: compare_libdw [-s] [-v] FILE-OR-DIRECTORY...
 *
 * Compare the .eh_frame decoder with libdw at both ends of every row, and at every
 * address that libdw has no row for.
 *
 *   -s  look addresses up in SFrame, which must say what .eh_frame says
 *   -v  list the rows that are declined
 */
#include <err.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "caller.h"
#include "object.h"

#define MAX_COMPLAINTS	20

static bool use_sframe, verbose;
static unsigned long nr_files, nr_rows, nr_declined, nr_lost, nr_unchecked, nr_disagreements;

struct comparison {
	struct object		object;
	struct eh_frame_table	eh_frame;
	struct sframe_table	sframe;
	Dwarf_CFI		*cfi;
};

enum verdict { AGREED, REGISTER_LOST, DECLINED, DISAGREED };

static enum verdict disagree(const struct comparison *c, u64 pc, const char *what)
{
	if (nr_disagreements++ < MAX_COMPLAINTS)
		printf("%s: %#lx: %s\n", c->object.path, pc, what);
	return DISAGREED;
}

static int find(struct comparison *c, u64 pc, struct unwind_row *row)
{
	static struct eh_frame_scratch scratch;

	if (use_sframe)
		return sframe_find(&c->sframe, &c->object.mem, c->object.abi, pc, row);
	return eh_frame_find(&c->eh_frame, &c->object.mem, c->object.abi, pc, row, &scratch);
}

static enum verdict compare_at(struct comparison *c, u64 pc, Dwarf_Frame *frame)
{
	const struct unwind_abi *abi = c->object.abi;
	struct caller ours, theirs;
	struct unwind_row row;
	int err = find(c, pc, &row);

	/* The assembler leaves out of SFrame the functions that it cannot describe. */
	if (err == -EOPNOTSUPP || (err == -ENOENT && use_sframe))
		return DECLINED;
	if (err)
		return disagree(c, pc, strerror(-err));

	ours = caller_from_rule(abi, pc, &row.rule);
	theirs = caller_from_libdw(abi, pc, frame);

	/* s390 saves r15 like any other register, and by its ABI that is CFA - 160. */
	if (abi->sp_offset && ours.cfa == theirs.cfa)
		theirs.sp = ours.sp;

	if (ours.ra != theirs.ra)
		return disagree(c, pc, "the return address differs");
	if (ours.sp != theirs.sp)
		return disagree(c, pc, "the stack pointer differs");
	if (ours.fp != theirs.fp && ours.fp != CALLER_LOST)
		return disagree(c, pc, "the frame pointer differs");
	if (ours.aux != theirs.aux && ours.aux != CALLER_LOST)
		return disagree(c, pc, "the auxiliary register differs");
	if (ours.signal != theirs.signal)
		return disagree(c, pc, "the signal flag differs");

	if (ours.fp != theirs.fp || (ours.aux != theirs.aux && !use_sframe))
		return REGISTER_LOST;
	return AGREED;
}

/* Return: the address after the row that starts at @start. */
static u64 compare_row(struct comparison *c, u64 start)
{
	enum verdict verdict;
	struct unwind_row row;
	Dwarf_Frame *frame;
	Dwarf_Addr end;
	size_t nr_ops;
	Dwarf_Op *ops;

	if (dwarf_cfi_addrframe(c->cfi, start, &frame)) {
		if (!use_sframe && !find(c, start, &row))
			disagree(c, start, dwarf_errmsg(-1));
		return start + 1;
	}

	dwarf_frame_info(frame, NULL, &end, NULL);

	/* libdw refuses the DW_CFA_def_cfa_offset that gcc puts after an SVE expression. */
	if (dwarf_frame_cfa(frame, &ops, &nr_ops)) {
		nr_unchecked++;
		free(frame);
		return end;
	}

	/* An expression may depend on the address, as in a PLT: compare it throughout. */
	verdict = compare_at(c, start, frame);
	for (u64 pc = nr_ops > 1 ? start + 1 : end - 1;
	     verdict < DECLINED && pc > start && pc < end; pc++)
		verdict = compare_at(c, pc, frame) ?: verdict;
	free(frame);

	nr_rows++;
	nr_declined += verdict == DECLINED;
	nr_lost += verdict == REGISTER_LOST;
	if (verbose && (verdict == DECLINED || verdict == REGISTER_LOST))
		printf("%s: %#lx: %s\n", c->object.path, start,
		       verdict == DECLINED ? "declined" : "a register is lost");
	return end;
}

static void compare_object(struct comparison *c)
{
	struct object *object = &c->object;
	Elf_Scn *section = NULL;
	GElf_Shdr text;
	int err;

	if (use_sframe)
		err = sframe_open(&c->sframe, &object->mem, object->abi, &object->sframe);
	else
		err = eh_frame_open(&c->eh_frame, &object->mem, object->abi, &object->image,
				    &object->eh_frame_hdr);
	if (err) {
		disagree(c, 0, strerror(-err));
		return;
	}

	nr_files++;
	c->cfi = dwarf_getcfi_elf(object->elf);
	while (object_next_text(object, &section, &text)) {
		for (u64 pc = text.sh_addr; pc < text.sh_addr + text.sh_size;)
			pc = compare_row(c, pc);
	}
	dwarf_cfi_end(c->cfi);
}

static int visit(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
	struct comparison c;

	if (type != FTW_F || !S_ISREG(stat->st_mode) || !object_open(&c.object, path))
		return 0;

	if (c.object.eh_frame_hdr.size && (!use_sframe || c.object.sframe.size))
		compare_object(&c);
	object_close(&c.object);
	return 0;
}

int main(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "sv")) != -1) {
		if (option == '?')
			return 2;
		use_sframe |= option == 's';
		verbose |= option == 'v';
	}

	for (int i = optind; i < argc; i++) {
		if (nftw(argv[i], visit, 16, FTW_PHYS))
			err(2, "%s", argv[i]);
	}
	if (!nr_rows)
		errx(1, "found no rows to compare");

	printf("%lu files, %lu rows, %lu declined (%.4f%%), %lu lose a register, %lu disagree\n",
	       nr_files, nr_rows, nr_declined, 100.0 * nr_declined / nr_rows, nr_lost,
	       nr_disagreements);
	if (nr_unchecked)
		printf("libdw cannot decode %lu more\n", nr_unchecked);

	/* Declining is never wrong, but much of it is a regression. SFrame can say less. */
	if (use_sframe)
		return nr_disagreements || nr_declined > nr_rows / 20;
	return nr_disagreements || nr_declined + nr_lost > nr_rows / 1000;
}
