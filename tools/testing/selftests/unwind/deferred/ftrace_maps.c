// SPDX-License-Identifier: GPL-2.0
/*
 * userstacktrace_maps: every frame can be found again in its file.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "instance.h"
#include "known_syscall.h"
#include "tables.h"

struct map {
	unsigned long long	start, end, offset;
	char			build_id[41];
	char			path[PATH_MAX];
};

/* Return: the one map of the first stack that holds @ip. */
static struct map map_of(unsigned long ip)
{
	const char *text = instance_text(), *stack = text;
	uint64_t cookie = next_cookie(&stack, STACK_ENTRY);
	struct map map, found = {};

	require(cookie);
	while (next_cookie(&text, MAP_ENTRY) == cookie) {
		require(text < stack);
		map = (struct map) {};
		require(sscanf(text, " start=%llx end=%llx offset=%llx build_id=%40[0-9a-f]",
			       &map.start, &map.end, &map.offset, map.build_id) >= 3);
		require(sscanf(strstr(text, " path="), " path=%4095[^\n]", map.path) == 1);

		if (ip >= map.start && ip < map.end) {
			require(!found.end);
			found = map;
		}
	}
	require(found.end);
	return found;
}

static void watch_with_maps(void)
{
	watch_syscall(&ftrace_tracer, SYS_getppid, 0);
	instance_set("options/userstacktrace_maps", "1");
}

static void read_build_id(const struct dl_phdr_info *object, char *hex)
{
	for (unsigned int nr = 0; nr < object->dlpi_phnum; nr++) {
		const Elf64_Phdr *phdr = &object->dlpi_phdr[nr];
		static const struct {
			ElfW(Nhdr)	header;
			char		name[4];
		} head = { { 4, 20, NT_GNU_BUILD_ID }, "GNU" };
		const unsigned char *note;

		if (phdr->p_type != PT_NOTE)
			continue;

		note = memmem((void *)(object->dlpi_addr + phdr->p_vaddr), phdr->p_memsz,
			      &head, sizeof(head));
		for (unsigned int i = 0; note && i < head.header.n_descsz; i++)
			sprintf(hex + 2 * i, "%02x", note[sizeof(head) + i]);
	}
}

/* The right answers are the dynamic linker's. */
CASE(ftrace_maps_name_every_frame)
{
	struct trace trace;

	watch_with_maps();
	known_syscall_at_depth(3);
	require(ftrace_tracer.read(&trace));
	expect_known(&trace, 0);

	for (unsigned int i = 0; i < trace.nr; i++) {
		struct map map = map_of(trace.ip[i]);
		char path[PATH_MAX], build_id[41] = "";
		struct dl_phdr_info object;
		const Elf64_Phdr *segment;

		require(find_object(trace.ip[i], &object));
		require(realpath(*object.dlpi_name ? object.dlpi_name : "/proc/self/exe", path));
		require(!strcmp(map.path, path));

		segment = find_segment(&object, trace.ip[i]);
		require(map.start - map.offset ==
			object.dlpi_addr + segment->p_vaddr - segment->p_offset);

		read_build_id(&object, build_id);
		require(*build_id && !strcmp(map.build_id, build_id));
	}
}

static __opaque void call(void (*function)(unsigned int))
{
	function(0);
	keep_frame();
}

/* Return: the map of a frame that is in a copy of call(), in the file @fd or in none. */
static struct map map_of_copy(int fd)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	size_t size = 64;
	char *code;

	require(fd < 0 || !ftruncate(fd, size));
	code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);
	require(code != MAP_FAILED);
	memcpy(code, call, size);
	__builtin___clear_cache(code, code + size);

	watch_with_maps();
	((typeof(call) *)code)(known_syscall_at_depth);
	return map_of((unsigned long)code);
}

CASE(ftrace_maps_anonymous_code)
{
	struct map map = map_of_copy(-1);

	require(!strcmp(map.path, "[anon]") && !*map.build_id && !map.offset);
}

CASE(ftrace_maps_hostile_name)
{
	struct map map = map_of_copy(memfd_create("a\n => <1>\033[2J\\%s\xff", 0));

	require(!strcmp(map.path,
			"/memfd:a\\012\\040=>\\040<1>\\033[2J\\134%s\\377\\040(deleted)"));
}

/* Short enough for a path, but not once it is escaped. */
CASE(ftrace_maps_long_name)
{
	char top[] = "/tmp/unwind_XXXXXX", name[NAME_MAX + 1] = "";
	int depth = 4, fd;

	memset(name, '\n', NAME_MAX);
	require(mkdtemp(top) && !chdir(top));
	for (int i = 0; i < depth; i++)
		require(!mkdir(name, 0700) && !chdir(name));
	fd = open(".", O_TMPFILE | O_RDWR, 0700);
	require(fd >= 0);
	for (int i = 0; i < depth; i++)
		require(!chdir("..") && !rmdir(name));
	require(!chdir("/") && !rmdir(top));

	require(!strcmp(map_of_copy(fd).path, "//toolong"));
}
