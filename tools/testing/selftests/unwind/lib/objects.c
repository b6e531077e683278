// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>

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

/* Return: NULL for the vDSO. */
static const char *object_path(const struct dl_phdr_info *object)
{
	if (!*object->dlpi_name)
		return "/proc/self/exe";
	return strchr(object->dlpi_name, '/') ? object->dlpi_name : NULL;
}

static int cache_object(struct dl_phdr_info *object, size_t size, void *unused)
{
	if (object_path(object))
		read_into_cache(object_path(object));
	return 0;
}

void cache_loaded_files(void)
{
	dl_iterate_phdr(cache_object, NULL);
}

int use_fresh_copy(const void *addr)
{
	struct dl_phdr_info object;
	int original, written, copy;

	require(find_object((unsigned long)addr, &object));
	original = open(object_path(&object), O_RDONLY);
	written = copy_file(original, temp_file());
	copy = reopen(written, O_RDONLY);
	close(written);
	close(original);

	for (int i = 0; i < object.dlpi_phnum; i++) {
		const elf_phdr_t phdr = object.dlpi_phdr[i];
		size_t lead = phdr.p_vaddr % getpagesize();
		void *start = (void *)(object.dlpi_addr + phdr.p_vaddr - lead);

		if (phdr.p_type != PT_LOAD || phdr.p_flags & PF_W)
			continue;
		require(mmap(start, lead + phdr.p_filesz,
			     PROT_READ | (phdr.p_flags & PF_X ? PROT_EXEC : 0),
			     MAP_PRIVATE | MAP_FIXED, copy, phdr.p_offset - lead) == start);
	}
	return copy;
}

static char own_file[32] = "/proc/self/exe";

void run_from_own_copy(void)
{
	static bool moved;

	if (!moved)
		snprintf(own_file, sizeof(own_file), "/proc/self/fd/%d", use_fresh_copy(own_file));
	moved = true;
}

void forget_own_rules(void)
{
	int fd = open(own_file, O_WRONLY);

	require(write(fd, ELFMAG, SELFMAG) == SELFMAG);
	close(fd);
}

void add_uprobe(char kind, const void *addr)
{
	struct dl_phdr_info object;
	const elf_phdr_t *text;
	static bool defined;
	char line[128];

	require(find_object((unsigned long)addr, &object));
	text = find_segment(&object, (unsigned long)addr);
	snprintf(line, sizeof(line), "%c:" PROBE_EVENT " %s:%#lx", kind, own_file,
		 (unsigned long)(addr - object.dlpi_addr - text->p_vaddr + text->p_offset));
	require(!write_file(TRACEFS "/uprobe_events", line));

	if (!defined)
		undo_later(TRACEFS "/uprobe_events", "-:" PROBE_EVENT);
	defined = true;
}
