// SPDX-License-Identifier: GPL-2.0
/*
 * Check the rules that are read from generated code against those that samples/notes.S notes.
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>

#include <linux/unaligned.h>

#include "code.h"
#include "object.h"

static void print_loc(FILE *out, const char *name, struct unwind_loc loc)
{
	if (loc.how == UNWIND_AT_CFA)
		fprintf(out, " %s=[cfa%+d]", name, loc.offset);
	else if (loc.how == UNWIND_AT_REG)
		fprintf(out, " %s=[r%d%+d]", name, loc.reg, loc.offset);
	else if (loc.how == UNWIND_IN_REG)
		fprintf(out, " %s=r%d", name, loc.reg);
	else if (loc.how == UNWIND_LOST)
		fprintf(out, " %s=lost", name);
}

static void print_rule(FILE *out, const struct unwind_rule *rule)
{
	fprintf(out, rule->flags & UNWIND_RULE_CFA_LOADED ? "[r%d%+d]" : "r%d%+d", rule->cfa.reg,
		rule->cfa.offset);
	print_loc(out, "ra", rule->ra);
	print_loc(out, "fp", rule->fp);
}

/* This gives every frame the last epilogue that was found, though not quite at its place. */
static unsigned long last_epilogue;

static unsigned long load_stale(struct unwind_code_scratch *scan, unsigned long addr)
{
	return last_epilogue ? last_epilogue + 4 : 0;
}

static void save_last(struct unwind_code_scratch *scan, unsigned long epilogue)
{
	last_epilogue = epilogue;
}

static const struct unwind_epilogue_store stale_store = { load_stale, save_last };

static bool check_frame(const struct object *object, struct unwind_memory text, unsigned long ip,
			bool interrupted, const char *expected)
{
	static struct unwind_code_scratch scratch = { .epilogues = &stale_store };
	struct unwind_rule rule;
	char found[128] = "none";

	if (!unwind_code_find(&text, object->abi, ip,
			      UNWIND_CODE_GENERATED | (interrupted ? UNWIND_CODE_INTERRUPTED : 0),
			      &rule, &scratch)) {
		FILE *out = fmemopen(found, sizeof(found), "w");

		print_rule(out, &rule);
		fclose(out);
	}
	if (strcmp(found, expected))
		printf("# %#lx: \"%s\" in place of \"%s\"\n", ip, found, expected);
	return !strcmp(found, expected);
}

int main(int argc, char **argv)
{
	unsigned int frames = 0, right = 0;
	Elf_Scn *section = NULL;
	struct unwind_memory text;
	struct object object;
	const char *note;
	GElf_Shdr header;

	if (argc != 2 || !object_open(&object, argv[1]) ||
	    !object_next_text(&object, &section, &header))
		errx(2, "usage: check_jit SAMPLE");

	note = object.mapping + (header.sh_addr - object.image.addr);
	text = memory_of(note, header.sh_addr, header.sh_size);

	for (note += get_unaligned_le32(note); note[4]; note += 5 + strlen(note + 5) + 1, frames++)
		right += check_frame(&object, text, header.sh_addr + get_unaligned_le32(note),
				     note[4] == 'i', note + 5);

	printf("# %u of %u frames are right\n", right, frames);
	return !frames || right != frames;
}
