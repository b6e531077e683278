// SPDX-License-Identifier: GPL-2.0
#include "files.h"
#include "runner.h"
#include "tables.h"

struct sframe_v2_fde {
	int32_t		start;
	uint32_t	size, rest[3];
};

#pragma pack(push, 1)
struct sframe_v3_fde {
	int64_t		start;
	uint32_t	size, rest;
};

#pragma pack(pop)

struct eh_frame_fde {
	uint32_t	length, cie, start, size;
};

static unsigned int usable_methods = 1 << SFRAME | 1 << EH_FRAME | 1 << CODE | 1 << FP;
static const elf_phdr_t *ignored_table;

void set_methods(const char *list)
{
	set_sysctl(SYSCTL_METHODS, list);

	usable_methods = 0;
	for (int method = 0; method < NR_METHODS; method++)
		usable_methods |= !!strstr(list, method_names[method]) << method;
}

bool method_is_on(enum method method)
{
	return usable_methods & 1 << method;
}

void use_no_code(void)
{
	set_methods("sframe,eh_frame,fp");
}

void use_only_tables(void)
{
	if (method_is_on(FP))
		set_methods("sframe,eh_frame");
}

static bool sframe_covers(const struct sframe_header *header, unsigned long pc)
{
	const void *fde = (void *)(header + 1) + header->aux_size + header->fdes_offset;
	bool is_v2 = header->version == 2;

	for (unsigned int i = 0; i < header->nr_fdes; i++) {
		const void *base = header->flags & SFRAME_F_PCREL ? fde : header;
		const struct sframe_v2_fde *v2 = fde;
		const struct sframe_v3_fde *v3 = fde;
		unsigned long start = (unsigned long)base + (is_v2 ? v2->start : v3->start);

		if (pc - start < (is_v2 ? v2->size : v3->size))
			return true;
		fde += is_v2 ? sizeof(*v2) : sizeof(*v3);
	}
	return false;
}

static bool eh_frame_covers(const struct eh_frame_hdr *header, unsigned long pc)
{
	long offset = pc - (unsigned long)header;
	unsigned int low = 0, high = header->count;
	const struct eh_frame_fde *fde;

	while (low < high) {
		unsigned int mid = (low + high) / 2;

		if (header->index[mid].start <= offset)
			low = mid + 1;
		else
			high = mid;
	}
	if (!low)
		return false;

	fde = (void *)header + header->index[low - 1].fde;
	return offset - header->index[low - 1].start < fde->size;
}

void ignore_sframe_of(const struct dl_phdr_info *object)
{
	ignored_table = find_phdr(object, PT_GNU_SFRAME);
}

static const void *usable_table(const struct dl_phdr_info *object, enum method method,
				unsigned int type)
{
	const elf_phdr_t *phdr = find_phdr(object, type);

	if (!phdr || !phdr->p_filesz || phdr == ignored_table || !method_is_on(method))
		return NULL;
	return (void *)(object->dlpi_addr + phdr->p_vaddr);
}

enum method method_at(unsigned long pc)
{
	struct dl_phdr_info object;
	const void *table;

	if (!find_object(pc, &object))
		return FP;

	table = usable_table(&object, SFRAME, PT_GNU_SFRAME);
	if (table && sframe_covers(table, pc))
		return SFRAME;

	table = usable_table(&object, EH_FRAME, PT_GNU_EH_FRAME);
	return table && eh_frame_covers(table, pc) ? EH_FRAME : FP;
}
