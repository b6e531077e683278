// SPDX-License-Identifier: GPL-2.0
/*
 * usage: readelf --sframe FILE | compare_readelf VERSION FILE
 *
 * Compare the SFrame decoder with readelf's listing at every address of every function,
 * and in the gaps between functions.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "object.h"
#include "sframe_format.h"

#define TEXT_SIZE	80
/* readelf does not print the size of the block that repeats. It is a PLT entry's. */
#define REP_SIZE(abi)	((abi)->elf_machine == EM_S390 ? 32 : 16)

static struct object object;
static struct sframe_table table;
static unsigned long nr_rows, nr_disagreements;

/* A function in the listing. Rows have offsets from @start, and text as from describe(). */
static struct {
	unsigned long	start;
	unsigned long	size;
	bool		is_signal;
	bool		repeats;
	size_t		nr_rows;
	struct {
		unsigned long	offset;
		char		text[TEXT_SIZE];
	} rows[SFRAME_MAX_FRES];
} func;

static void put_reg(FILE *out, u8 reg, s32 offset, bool loaded)
{
	fputs(loaded ? "(" : "", out);
	if (reg == object.abi->sp || reg == object.abi->fp)
		fputs(reg == object.abi->sp ? "sp" : "fp", out);
	else
		fprintf(out, "r%d", reg);
	fprintf(out, "%+d%s", offset, loaded ? ")" : "");
}

static void put_loc(FILE *out, const struct unwind_loc *loc)
{
	fputc(' ', out);
	if (loc->how == UNWIND_SAME)
		fputc('u', out);
	else if (loc->how == UNWIND_AT_CFA)
		fprintf(out, "c%+d", loc->offset);
	else if (loc->how == UNWIND_IN_REG && table.version == SFRAME_VERSION_2)
		fprintf(out, "r%d", loc->reg);
	else
		put_reg(out, loc->reg, loc->offset, loc->how == UNWIND_AT_REG);
}

/* Write what the decoder finds at @pc in readelf's notation. */
static void describe(unsigned long pc, char *text)
{
	FILE *out = fmemopen(text, TEXT_SIZE, "w");
	struct unwind_row row;
	const struct unwind_rule *rule = &row.rule;
	int err = sframe_find(&table, &object.mem, object.abi, pc, &row);

	if (err) {
		fputs(strerrorname_np(-err), out);
	} else if (row.func_start != func.start) {
		fprintf(out, "in the function at %#lx", row.func_start);
	} else if (rule->flags & UNWIND_RULE_OUTERMOST) {
		fputs("RA undefined", out);
	} else {
		put_reg(out, rule->cfa.reg, rule->cfa.offset, rule->flags & UNWIND_RULE_CFA_LOADED);
		put_loc(out, &rule->fp);
		put_loc(out, &rule->ra);
		fputs(rule->flags & UNWIND_RULE_RA_SIGNED ? "[s]" : "", out);
		fputs(rule->flags & UNWIND_RULE_SIGNAL ? " signal" : "", out);
	}
	fclose(out);
}

static void expect(unsigned long pc, const char *theirs)
{
	char ours[TEXT_SIZE];

	describe(pc, ours);
	if (strcmp(ours, theirs) && nr_disagreements++ < 20)
		printf("%#lx: \"%s\", but readelf has \"%s\"\n", pc, ours, theirs);
}

/* Check the function that has been read, and the gap from there to @next. */
static void compare_func(unsigned long next)
{
	for (unsigned long offset = 0; offset < func.size; offset++) {
		unsigned long key = func.repeats ? offset % REP_SIZE(object.abi) : offset;
		const char *text = "EOPNOTSUPP";

		if (!func.nr_rows && !func.is_signal && table.version == SFRAME_VERSION_3)
			text = "RA undefined";
		for (size_t i = 0; i < func.nr_rows && func.rows[i].offset <= key; i++)
			text = func.rows[i].text;
		expect(func.start + offset, text);
	}

	for (unsigned long pc = func.start + func.size; pc < next; pc++)
		expect(pc, "ENOENT");
}

static void add_row(unsigned long addr, const char *cfa, const char *fp, char *ra)
{
	char *text = func.rows[func.nr_rows].text;
	char fixed_ra[8];

	func.rows[func.nr_rows++].offset = func.repeats ? addr : addr - func.start;
	nr_rows++;

	/* "f" stands for the header's fixed offset, and "U" for padding: no rule. */
	if (*ra == 'U')
		*ra = 'u';
	if (object.abi->elf_machine == EM_X86_64 && (!strcmp(ra, "f") || !strcmp(ra, "u")))
		ra = strcpy(fixed_ra, "c-8");

	if (*ra)
		snprintf(text, TEXT_SIZE, "%s %s %s%s", cfa, fp, ra,
			 func.is_signal ? " signal" : "");
	else
		snprintf(text, TEXT_SIZE, "%s %s", cfa, fp);
}

static void read_line(const char *line)
{
	char cfa[20], fp[20], ra[20] = "";
	unsigned long start, size;
	const char *attributes;

	if (sscanf(line, " func idx [%*u]: pc = %lx, size = %lu", &start, &size) == 2) {
		compare_func(func.start ? start : 0);
		attributes = strstr(line, "attr = ");
		func.start = start;
		func.size = size;
		func.is_signal = attributes && strchr(attributes, 'S');
		func.nr_rows = 0;
	} else if (strstr(line, "STARTPC")) {
		func.repeats = strstr(line, "[m]");
	} else if (func.start && sscanf(line, "%lx %19s %19s %19s", &start, cfa, fp, ra) >= 3) {
		add_row(start, cfa, fp, ra);
	}
}

int main(int argc, char **argv)
{
	char line[256];
	int err;

	if (argc != 3)
		errx(2, "usage: readelf --sframe FILE | compare_readelf VERSION FILE");
	if (!object_open(&object, argv[2]))
		errx(2, "%s is no program or library of a known ABI", argv[2]);

	err = sframe_open(&table, &object.mem, object.abi, &object.sframe);
	if (err)
		errx(1, "%s: SFrame: %s", argv[2], strerror(-err));
	if (table.version != atoi(argv[1]))
		errx(1, "%s has SFrame version %d", argv[2], table.version);

	while (fgets(line, sizeof(line), stdin))
		read_line(line);
	compare_func(func.start + func.size + 1);

	printf("%u functions, %lu rows, %lu disagree\n", table.nr_fdes, nr_rows, nr_disagreements);
	return nr_disagreements || !nr_rows;
}
