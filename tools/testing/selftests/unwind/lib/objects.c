// SPDX-License-Identifier: GPL-2.0
#include "files.h"
#include "objects.h"
#include "runner.h"

const elf_phdr_t *find_phdr(const struct dl_phdr_info *object, unsigned int type)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == type)
			return &object->dlpi_phdr[i];
	}
	return NULL;
}

const elf_phdr_t *find_segment(const struct dl_phdr_info *object, unsigned long addr)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const elf_phdr_t *phdr = &object->dlpi_phdr[i];

		if (phdr->p_type == PT_LOAD &&
		    addr - object->dlpi_addr - phdr->p_vaddr < phdr->p_memsz)
			return phdr;
	}
	return NULL;
}

struct search {
	unsigned long		addr;
	struct dl_phdr_info	*found;
};

static int try_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;

	if (!find_segment(object, search->addr))
		return 0;
	*search->found = *object;
	return 1;
}

bool find_object(unsigned long addr, struct dl_phdr_info *object)
{
	return dl_iterate_phdr(try_object, &(struct search) { addr, object });
}

void add_uprobe(char kind, const void *addr)
{
	struct dl_phdr_info object;
	const elf_phdr_t *text;
	static bool defined;
	char line[128];

	require(find_object((unsigned long)addr, &object));
	text = find_segment(&object, (unsigned long)addr);
	snprintf(line, sizeof(line), "%c:" PROBE_EVENT " /proc/self/exe:%#lx", kind,
		 (unsigned long)(addr - object.dlpi_addr - text->p_vaddr + text->p_offset));
	require(!write_file(TRACEFS "/uprobe_events", line));

	if (!defined)
		undo_later(TRACEFS "/uprobe_events", "-:" PROBE_EVENT);
	defined = true;
}
