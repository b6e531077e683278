// SPDX-License-Identifier: GPL-2.0
/*
 * Tables wherever linkers, packers and loaders put them, and the code that they describe.
 */
#include <dlfcn.h>
#include <sys/mman.h>

#include "files.h"
#include "image.h"
#include "late_tables.h"
#include "route.h"
#include "shape.h"

#define DW_EH_PE_omit	0xff
/* From DW_EH_PE_sdata4 to DW_EH_PE_sdata8. */
#define DW_EH_PE_WIDER	1

#define PROT_ALL	(PROT_READ | PROT_WRITE | PROT_EXEC)

static size_t whole_pages(size_t size)
{
	return (size + getpagesize() - 1) & -getpagesize();
}

static char *map_anonymous(size_t size)
{
	char *memory = mmap(NULL, size, PROT_ALL, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED);
	return memory;
}

static void copy_code(char *to, const void *from, size_t size)
{
	memcpy(to, from, size);
	__builtin___clear_cache(to, to + size);
}

static void watch_tables(void)
{
	use_only_tables();
	trap_watch();
}

/* Both paths get through @fn with a table of @method, from a cold cache and a warm one. */
static void expect_through(hop_fn_t *fn, enum method method)
{
	for (int i = 0; i < 2; i++) {
		const struct trace *trace;

		travel_blindly(fn);
		trace = trap_trace();
		compare_frames(trace, &trap_stack, trap_stack.nr);
		if (trace->end.reason != END_OUTERMOST || !trace->end.steps[method])
			mismatch(trace, &trap_stack, "wrong method or end reason");
	}
}

/* Move the program headers to @offset, past the end of the file, and wipe the old ones. */
static void move_phdrs(struct image *image, size_t offset)
{
	size_t size = image->header->e_phnum * sizeof(Elf64_Phdr);

	memcpy(image->bytes + offset, image_phdrs(image), size);
	memset(image_phdrs(image), 0, size);
	image->header->e_phoff = offset;
	image->size = offset + size;
}

/* No segment holds them, so they are not in the process's memory at all. */
TABLE_CASES(phdrs_at_end_of_file)
{
	struct image image = read_image(build);

	move_phdrs(&image, whole_pages(image.size) + getpagesize());
	watch_tables();
	expect_through(load_image(&image).fn, method);
}

TABLE_CASES(phdrs_across_pages)
{
	struct image image = read_image(build);

	move_phdrs(&image, whole_pages(image.size) + getpagesize() - 2 * sizeof(Elf64_Phdr) - 8);
	watch_tables();
	expect_through(load_image(&image).fn, method);
}

CASE(library_after_patchelf)
{
	struct image image = read_image("patchelf");

	watch_tables();
	expect_through(load_image(&image).fn, EH_FRAME);
}

static void drop_section_headers(struct image *image)
{
	image->size = image->header->e_shoff;
	image->header->e_shoff = 0;
	image->header->e_shnum = 0;
	image->header->e_shstrndx = 0;
}

TABLE_CASES(no_section_headers)
{
	struct image image = read_image(build);

	drop_section_headers(&image);
	watch_tables();
	expect_through(load_image(&image).fn, method);
}

/* Each path gets a file of its own, so that each has to ask for the index. */
static void expect_indexed(const struct image *image)
{
	lib = load_image(image);
	expect_deferred_to_wait(travel_blindly_through_lib);
	lib = load_image(image);
	expect_immediate_to_catch_up(travel_blindly_through_lib);
}

CASE(no_eh_frame_hdr)
{
	struct image image = read_image("no_hdr");

	expect_indexed(&image);
	require(!find_phdr(&lib.object, PT_GNU_EH_FRAME));
}

CASE(no_eh_frame_hdr_nor_section_headers)
{
	struct image image = read_image("no_hdr");

	drop_section_headers(&image);
	expect_indexed(&image);
}

/* This is what ld writes when it cannot sort some input's FDEs. */
static struct image image_without_search_table(void)
{
	struct image image = read_image("eh_frame");
	Elf64_Phdr *phdr = image_phdr(&image, PT_GNU_EH_FRAME);
	struct eh_frame_hdr *header = image_table(&image, PT_GNU_EH_FRAME);
	const size_t size = offsetof(struct eh_frame_hdr, count);

	header->encodings[1] = DW_EH_PE_omit;
	header->encodings[2] = DW_EH_PE_omit;
	memset(&header->count, 0, phdr->p_filesz - size);
	phdr->p_filesz = size;
	phdr->p_memsz = size;
	return image;
}

CASE(eh_frame_hdr_without_table)
{
	struct image image = image_without_search_table();

	expect_indexed(&image);
}

CASE(eh_frame_hdr_without_table_nor_section_headers)
{
	struct image image = image_without_search_table();

	drop_section_headers(&image);
	expect_indexed(&image);
}

TABLE_CASES(library_in_memfd)
{
	struct image image = read_image(build);

	watch_tables();
	expect_through(load_hop_fd(write_image(&image, memfd_create("hop", 0), 0)).fn, method);
}

/* Put anonymous memory with a copy of @code in the place of @size bytes of @text. */
static void replace_text(void *text, const void *code, size_t size)
{
	char *copy = map_anonymous(size);

	copy_code(copy, code, size);
	require(!mprotect(copy, size, PROT_READ | PROT_EXEC));
	require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text);
}

/* Load a new copy of the library as "lib". Return: the pages of its text, and their @size. */
static void *load_fresh_text(const char *build, size_t *size)
{
	lib = load_hop_fd(copy_file(open_hop(build), temp_file()));
	return segment_pages(&lib, lib.fn, size);
}

TABLE_CASES(text_moved_to_anonymous_memory)
{
	size_t size;
	void *text = load_fresh_text(build, &size);

	replace_text(text, text, size);
	watch_tables();
	expect_through(lib.fn, method);
}

/* Huge pages take only the aligned part of a text, which stays between mappings of the file. */
TABLE_CASES(part_of_text_moved_after_tracing)
{
	size_t size;
	void *page;

	load_fresh_text(build, &size);
	watch_tables();
	expect_through(lib.fn, method);

	page = (void *)((unsigned long)lib.fn & -getpagesize());
	replace_text(page, page, getpagesize());
	expect_through(lib.fn, method);
}

TABLE_CASES(text_moved_to_memfd)
{
	int fd = memfd_create("text", 0);
	size_t size;
	void *text = load_fresh_text(build, &size);

	require(write(fd, text, size) == size);
	require(mmap(text, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, fd, 0) == text);
	watch_tables();
	expect_through(lib.fn, method);
}

/* Unless the linker keeps code apart, the ELF header and the tables move with it. */
CASE(own_text_moved_to_anonymous_memory)
{
	struct hop_lib program = {};
	size_t size;
	void *text;

	use_fresh_copy(hit);
	require(find_object((unsigned long)hit, &program.object));
	text = segment_pages(&program, hit, &size);
	replace_text(text, text, size);

	watch_tables();
	descend(3);
	expect_complete();
}

/* The file's rules would be wrong for this code, whose frame is larger. */
TABLE_CASES(other_code_in_place_of_text)
{
	struct image image = read_image(other);
	size_t size;
	void *text = load_fresh_text(build, &size);

	watch_tables();
	expect_through(lib.fn, method);

	replace_text(text, image.bytes + (image_text(&image)->p_offset & -getpagesize()), size);
	travel_blindly(lib.fn);
	expect_cut(2, END_NO_INFO);
}

#define HUGE_PAGES	"/sys/kernel/mm/hugepages/hugepages-2048kB"
#define HUGE_PAGE_SIZE	(2UL << 20)
#define MAP_HUGE_PAGE	(MAP_HUGETLB | __builtin_ctzl(HUGE_PAGE_SIZE) << MAP_HUGE_SHIFT)

static void move_text_to_huge_page(int flags)
{
	char *saved = map_anonymous(HUGE_PAGE_SIZE), *page;
	size_t size;

	load_fresh_text("huge", &size);
	page = (char *)((unsigned long)lib.fn & -HUGE_PAGE_SIZE);
	memcpy(saved, page, HUGE_PAGE_SIZE);

	require(mmap(page, HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | flags, -1, 0) == page);
	copy_code(page, saved, HUGE_PAGE_SIZE);
	require(flags & MAP_HUGETLB || !madvise(page, HUGE_PAGE_SIZE, MADV_COLLAPSE));
	require(!mprotect(page, HUGE_PAGE_SIZE, PROT_READ | PROT_EXEC));

	watch_tables();
	expect_through(lib.fn, EH_FRAME);
}

CASE_IF(text_moved_to_hugetlb_page, !access(HUGE_PAGES, F_OK))
{
	char pages[32];

	read_file(HUGE_PAGES "/nr_hugepages", pages, sizeof(pages));
	snprintf(pages, sizeof(pages), "%ld", atol(pages) + 1);
	set_sysctl(HUGE_PAGES "/nr_hugepages", pages);
	move_text_to_huge_page(MAP_HUGE_PAGE);
}

/* MADV_COLLAPSE makes only pages of a PMD's size, which is 32 MiB with 16 KiB pages. */
static bool can_collapse_huge_page(void)
{
	const char *path = "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size";
	char size[32];

	if (access(path, F_OK))
		return false;
	read_file(path, size, sizeof(size));
	return atol(size) == HUGE_PAGE_SIZE;
}

CASE_IF(text_moved_to_transparent_huge_page, can_collapse_huge_page())
{
	move_text_to_huge_page(0);
}

/* Lay the segments out from @base, as a packer does. Return: the function. */
static hop_fn_t *load_by_hand(const struct image *image, char *base)
{
	const Elf64_Phdr *phdr = image_phdrs(image);

	for (int i = 0; i < image->header->e_phnum; i++, phdr++) {
		if (phdr->p_type != PT_LOAD)
			continue;
		require(phdr->p_vaddr + phdr->p_memsz <= image->size + IMAGE_ROOM);
		copy_code(base + phdr->p_vaddr, image->bytes + phdr->p_offset, phdr->p_filesz);
	}
	return (hop_fn_t *)(base + image->hop);
}

/* Nothing tells the kernel when such an image changes, so it must not keep the rules. */
TABLE_CASES(image_in_anonymous_memory)
{
	struct image first = read_image(build), second = read_image(other);
	char *base = map_anonymous(first.size + IMAGE_ROOM);

	watch_tables();
	expect_through(load_by_hand(&first, base), method);
	expect_through(load_by_hand(&second, base), method);
}

/* The ELF header, the text and the tables are then in three mappings. */
TABLE_CASES(image_in_anonymous_segments)
{
	struct image image = read_image(build);
	const Elf64_Phdr *text = image_text(&image);
	char *base = map_anonymous(image.size + IMAGE_ROOM);
	hop_fn_t *fn = load_by_hand(&image, base);

	require(!mprotect(base, image.size + IMAGE_ROOM, PROT_READ));
	require(!mprotect(base + text->p_vaddr, text->p_memsz, PROT_READ | PROT_EXEC));
	watch_tables();
	expect_through(fn, method);
}

/* Map the segments of the image at @offset in file @fd, and touch none. Return: the function. */
static hop_fn_t *map_member(const struct image *image, int fd, off_t offset)
{
	const Elf64_Phdr *phdr = image_phdrs(image);
	char *base = mmap(NULL, image->size + IMAGE_ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	require(base != MAP_FAILED);
	write_image(image, fd, offset);

	for (int i = 0; i < image->header->e_phnum; i++, phdr++) {
		size_t skew = phdr->p_vaddr % getpagesize();

		if (phdr->p_type == PT_LOAD)
			require(mmap(base + phdr->p_vaddr - skew, phdr->p_filesz + skew,
				     PROT_READ | (phdr->p_flags & PF_X ? PROT_EXEC : 0),
				     MAP_PRIVATE | MAP_FIXED, fd,
				     offset + phdr->p_offset - skew) != MAP_FAILED);
	}
	return (hop_fn_t *)(base + image->hop);
}

/* Two members with the same code at the same offsets, and other rules, after what @fd has. */
static void expect_members(int fd, const char *build, const char *other, enum method method)
{
	struct image first = read_image(build), second = read_image(other);
	const off_t offset = whole_pages(lseek(fd, 0, SEEK_END));
	hop_fn_t *fns[] = {
		map_member(&first, fd, offset),
		map_member(&second, fd, offset + whole_pages(first.size)),
	};

	watch_tables();
	expect_through(fns[0], method);
	expect_through(fns[1], method);

	/* Their rules are cached like those of any file, and dropped when the archive changes. */
	for (int i = 0; i < 2; i++) {
		unsigned int misses;

		travel_blindly(fns[0]);
		misses = trap_trace()->end.misses;
		require(!i || !misses);
	}
	expect_through(map_member(&second, fd, offset), method);
}

/* Android runs libraries straight from the archive that they come in. */
TABLE_CASES(images_inside_archive)
{
	int archive = temp_file();

	require(write(archive, "PK\3\4", 4) == 4);
	expect_members(archive, build, other, method);
}

/* A bundler appends them to an executable, whose headers say nothing about them. */
TABLE_CASES(images_inside_other_image)
{
	expect_members(copy_file(open_hop("fp"), temp_file()), build, other, method);
}

/* The worker that builds the index has to read the member too. */
CASE(member_without_eh_frame_hdr)
{
	struct image image = read_image("no_hdr");
	int bundle = copy_file(open_hop("eh_frame_big"), temp_file());

	lib.fn = map_member(&image, bundle, whole_pages(lseek(bundle, 0, SEEK_END)));
	expect_deferred_to_wait(travel_blindly_through_lib);
}

#pragma pack(push, 4)
struct wide_eh_frame_hdr {
	uint8_t		version, encodings[3];
	int64_t		eh_frame;
	uint32_t	count;
	int64_t		index[][2];
};

#pragma pack(pop)

/* Restate the index with 64-bit entries, in a segment at @addr, as LLD does for huge files. */
static void move_index(struct image *image, uint64_t addr)
{
	Elf64_Phdr *phdr = image_phdr(image, PT_GNU_EH_FRAME), *last;
	const struct eh_frame_hdr *old = image_table(image, PT_GNU_EH_FRAME);
	const int64_t shift = phdr->p_vaddr - addr;
	struct wide_eh_frame_hdr *new = (void *)(image->bytes + whole_pages(image->size));

	new->version = old->version;
	new->encodings[0] = old->encodings[0] + DW_EH_PE_WIDER;
	new->encodings[1] = old->encodings[1];
	new->encodings[2] = old->encodings[2] + DW_EH_PE_WIDER;
	new->eh_frame = old->eh_frame + shift;
	new->count = old->count;
	for (unsigned int i = 0; i < old->count; i++) {
		new->index[i][0] = old->index[i].start + shift;
		new->index[i][1] = old->index[i].fde + shift;
	}

	phdr->p_offset = whole_pages(image->size);
	phdr->p_vaddr = addr;
	phdr->p_filesz = sizeof(*new) + old->count * sizeof(new->index[0]);
	phdr->p_memsz = phdr->p_filesz;
	image->size = phdr->p_offset + phdr->p_filesz;

	/* This comes after all PT_LOADs, which have to be in order. */
	last = image_phdr(image, PT_GNU_RELRO);
	*last = *phdr;
	last->p_type = PT_LOAD;
	last->p_align = getpagesize();
}

CASE(eh_frame_hdr_with_64_bit_entries)
{
	watch_tables();

	for (uint64_t gib = 3; gib <= 9; gib += 6) {
		struct image image = read_image("eh_frame");

		move_index(&image, gib << 30);
		/* The immediate trace would not wait for a worker to build an index. */
		expect_through(load_image(&image).fn, EH_FRAME);
	}
}

/* The guard page is where an ELF header would be, and cannot be read. */
static void run_jit_code_behind_guard(int flags, int fd)
{
	hop_fn_t *fn = load_hop("fp").fn;
	const size_t page = getpagesize();
	const Elf64_Sym *symbol;
	Dl_info info;
	char *memory;

	require(dladdr1(fn, &info, (void **)&symbol, RTLD_DL_SYMENT));
	memory = mmap(NULL, 2 * page, PROT_ALL, MAP_SHARED | flags, fd, 0);
	require(memory != MAP_FAILED && !mprotect(memory, page, PROT_NONE));
	copy_code(memory + page, fn, symbol->st_size);

	trap_watch();
	for (int i = 0; i < 2; i++) {
		travel_blindly((hop_fn_t *)(memory + page));
		require(expect_complete()->end.steps[FP] == 1);
	}
}

CASE(jit_code_behind_guard_in_shared_memory)
{
	run_jit_code_behind_guard(MAP_ANONYMOUS, -1);
}

CASE(jit_code_behind_guard_in_memfd)
{
	int fd = memfd_create("jit", 0);

	require(!ftruncate(fd, 2 * getpagesize()));
	run_jit_code_behind_guard(0, fd);
}
