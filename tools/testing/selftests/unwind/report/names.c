// SPDX-License-Identifier: GPL-2.0
/*
 * Frames in files with awkward names and build IDs, and in no file.
 */
#include <signal.h>
#include <sys/mman.h>

#include "files.h"
#include "hop_lib.h"
#include "victim.h"

#define ID_START	"build-id"

enum id_change { SAME_ID, OTHER_ID, NO_ID };

/* Return: the function of a new copy of libhop, in a memfd that has this name. */
static hop_fn_t *load_copy(const char *name, enum id_change change)
{
	int fd = copy_file(open_hop("small"), memfd_create(name, 0));
	char page[4096], *id;

	require(pread(fd, page, sizeof(page), 0) == sizeof(page));
	id = memmem(page, sizeof(page), ID_START, strlen(ID_START));
	require(id);

	if (change == OTHER_ID)
		*id = 0;
	else if (change == NO_ID)
		((Elf32_Nhdr *)(id - sizeof("GNU")) - 1)->n_type = 0x1234;
	require(pwrite(fd, page, sizeof(page), 0) == sizeof(page));
	return load_hop_fd(fd).fn;
}

static struct hop route[8];

static void fault_on_route(void)
{
	note_stack_at_fault();
	route->fn(route + 1);
	keep_frame();
}

static const struct report *crash_on_route(void)
{
	log_start();
	return expect_crash(fault_on_route, SIGSEGV, 0);
}

CASE(name_that_imitates_a_line)
{
	route[0].fn = load_copy("x+0x1 build_id=00\nuser_stack[1]: end outermost\\\033[2J\377",
				SAME_ID);
	require(strstr(crash_on_route()->lines[0].name, "=00\\012user_stack[1]:\\040end"));
}

/* The longest name that fits comes with the whole of its line. */
CASE(long_names)
{
	const char *frame = "/memfd:\\040(deleted)";
	size_t spaces = (767 - strlen(frame)) / 4, letters = (767 - strlen(frame)) % 4;
	const struct report *got;
	char name[256] = "";

	memset(name, ' ', spaces);
	memset(name + spaces, 'x', letters);
	route[0].fn = load_copy(name, SAME_ID);
	route[1].fn = load_copy(strcat(name, "x"), SAME_ID);

	got = crash_on_route();
	require(!strcmp(got->lines[0].name, "//toolong") && strlen(got->lines[1].name) == 767);
}

CASE(files_that_share_a_name)
{
	route[0].fn = load_copy("twin", SAME_ID);
	route[1].fn = load_copy("twin", OTHER_ID);
	route[2].fn = route[0].fn;
	route[3].fn = route[0].fn;
	route[4].fn = load_copy("twin", NO_ID);
	require(!strcmp(crash_on_route()->lines[0].build_id, "none"));
}

/* Its address is all that such a frame has, and that stays out of the log. */
CASE(frame_in_anonymous_memory)
{
	struct hop_lib library = load_hop("small");
	size_t size;
	void *text = segment_pages(&library, library.fn, &size);
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(copy != MAP_FAILED);
	require(!mprotect(memcpy(copy, text, size), size, PROT_READ | PROT_EXEC));
	require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text);

	route[0].fn = library.fn;
	require(!strcmp(crash_on_route()->lines[0].name, "[anon]"));
}
