// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>

#include "files.h"
#include "hop_lib.h"
#include "runner.h"

/* The libraries are beside the program. */
static void __attribute__((__constructor__)) enter_own_directory(void)
{
	char program[PATH_MAX];

	require(realpath("/proc/self/exe", program) && !chdir(dirname(program)));
}

const char *hop_path(const char *build)
{
	static char path[64];

	snprintf(path, sizeof(path), "./libhop_%s.so", build);
	return access(path, R_OK) ? NULL : path;
}

static const char *required_path(const char *build)
{
	const char *path = hop_path(build);

	if (!path)
		skip("libhop_%s.so was not built", build);
	return path;
}

static struct hop_lib load_hop_file(const char *path)
{
	struct hop_lib lib = { .handle = dlopen(path, RTLD_NOW) };

	if (!lib.handle)
		fail("%s", dlerror());
	lib.fn = dlsym(lib.handle, "hop");
	require(find_object((unsigned long)lib.fn, &lib.object));
	return lib;
}

struct hop_lib load_hop(const char *build)
{
	const char *path = required_path(build);

	read_into_cache(path);
	return load_hop_file(path);
}

int open_hop(const char *build)
{
	return open(required_path(build), O_RDONLY);
}

struct hop_lib load_hop_fd(int fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return load_hop_file(path);
}

void *segment_pages(const struct hop_lib *lib, const void *addr, size_t *size)
{
	const elf_phdr_t *segment = find_segment(&lib->object, (unsigned long)addr);
	unsigned long start = lib->object.dlpi_addr + segment->p_vaddr;
	unsigned long page = getpagesize();

	*size = ((start + segment->p_memsz + page - 1) & -page) - (start & -page);
	return (void *)(start & -page);
}

void *hop_table(const struct hop_lib *lib, unsigned int type)
{
	const elf_phdr_t *phdr = find_phdr(&lib->object, type);

	require(phdr);
	return (void *)(lib->object.dlpi_addr + phdr->p_vaddr);
}
