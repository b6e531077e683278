// SPDX-License-Identifier: GPL-2.0
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../server/subject.h"
#include "objects.h"
#include "victim.h"

#define MAX_FRAMES	(128 * 1024)
#define MAX_NAME_SIZE	768

struct victim *victim;

static void *ips[MAX_FRAMES];

static void name_object(const struct dl_phdr_info *object, char *name)
{
	char link[32], path[PATH_MAX] = "", *end = name;
	int fd;

	if (find_segment(object, getauxval(AT_SYSINFO_EHDR))) {
		strcpy(name, "[vdso]");
		return;
	}

	fd = open(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", O_PATH);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	require(readlink(link, path, sizeof(path) - 1) > 0);
	close(fd);

	for (const unsigned char *c = (void *)path; *c && end < name + MAX_NAME_SIZE; c++)
		end += sprintf(end, *c > ' ' && *c <= '~' && *c != '\\' ? "%c" : "\\%03o", *c);
	if (end >= name + MAX_NAME_SIZE)
		strcpy(name, "//toolong");
}

static void find_build_id(const struct dl_phdr_info *object, char *text)
{
	strcpy(text, "none");

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const elf_phdr_t *phdr = &object->dlpi_phdr[i];
		const unsigned char *at = (void *)(object->dlpi_addr + phdr->p_vaddr);
		const unsigned char *end = at + phdr->p_filesz;

		while (phdr->p_type == PT_NOTE && at < end) {
			const Elf32_Nhdr *note = (const void *)at;

			at += sizeof(*note) + ((note->n_namesz + 3) & -4);
			for (int j = 0; note->n_type == NT_GNU_BUILD_ID && j < note->n_descsz; j++)
				sprintf(text + 2 * j, "%02x", at[j]);
			at += (note->n_descsz + 3) & -4;
		}
	}
}

static bool is_in_file(unsigned long ip)
{
	char *line = NULL;
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start, end;
	bool has_name = false;
	size_t size;

	while (getline(&line, &size, maps) > 0) {
		if (sscanf(line, "%lx-%lx", &start, &end) == 2 && ip >= start && ip < end)
			has_name = strchr(line, '/') || strstr(line, "[vdso]");
	}
	free(line);
	fclose(maps);
	return has_name;
}

static struct report_line describe(unsigned int nr, unsigned long ip)
{
	struct report_line line = { nr, "[anon]" };
	struct dl_phdr_info object;
	const elf_phdr_t *segment;

	if (!is_in_file(ip))
		return line;

	require(find_object(ip, &object));
	segment = find_segment(&object, ip);
	line.offset = ip - object.dlpi_addr - segment->p_vaddr + segment->p_offset;
	name_object(&object, line.name);
	find_build_id(&object, line.build_id);
	return line;
}

static void note_frames(void **frames, unsigned int nr)
{
	struct report *expected = &victim->expected;

	victim->tid = gettid();
	expected->nr_frames = nr;
	expected->nr_lines = 0;
	for (unsigned int i = 0; i < nr; i++) {
		if (i < INNER_FRAMES || i + OUTER_FRAMES >= nr)
			expected->lines[expected->nr_lines++] =
				describe(i, (unsigned long)frames[i]);
	}
}

__opaque void note_callers(void)
{
	note_frames(ips + 2, backtrace(ips, MAX_FRAMES) - 2);
	keep_frame();
}

static void note_interrupted(int sig, siginfo_t *info, void *context)
{
	int nr = backtrace(ips, MAX_FRAMES), first = 0;

	require(nr < MAX_FRAMES);
	while ((unsigned long)ips[first] != interrupted_ip(context))
		require(++first < nr);
	note_frames(ips + first, nr - first);
}

void note_stack_at_fault(void)
{
	static char stack[256 * 1024];
	const struct sigaction action = {
		.sa_sigaction	= note_interrupted,
		.sa_flags	= SA_SIGINFO | SA_ONSTACK | SA_RESETHAND,
	};

	require(!sigaltstack(&(stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) }, NULL));
	require(!sigaction(SIGSEGV, &action, NULL));
}

void victim_create(void)
{
	victim = mmap(NULL, sizeof(*victim), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	require(victim != MAP_FAILED);
}

void victim_enter(void)
{
	struct rlimit core;

	victim->pid = getpid();
	victim->tid = getpid();
	require(!prctl(PR_SET_NAME, COMM) && !getrlimit(RLIMIT_CORE, &core));
	core.rlim_cur = 0;
	require(!setrlimit(RLIMIT_CORE, &core));
}

void victim_start(void (*body)(void))
{
	pid_t pid;

	victim_create();
	pid = fork_helper();
	if (!pid) {
		victim_enter();
		body();
		_exit(KSFT_PASS);
	}
	victim->pid = pid;
}

int victim_run(void (*body)(void))
{
	int status;

	victim_start(body);
	require(waitpid(victim->pid, &status, 0) == victim->pid);
	return status;
}

static void print_report(const char *title, const struct report *report)
{
	ksft_print_msg("%s %s\n", title, report->header);
	for (unsigned int i = 0; i < report->nr_lines; i++) {
		const struct report_line *line = &report->lines[i];

		ksft_print_msg("  #%u %s+%#lx %s\n", line->nr, line->name, line->offset,
			       line->build_id);
	}
}

static bool has_frames(const struct report *got, const struct report *expected, unsigned int top)
{
	unsigned int extra = got->nr_frames - expected->nr_frames;

	if (extra > top || got->nr_lines != expected->nr_lines + extra)
		return false;

	for (unsigned int i = 0; i < expected->nr_lines; i++) {
		const struct report_line *a = &got->lines[extra + i], *b = &expected->lines[i];

		if (a->nr != b->nr + extra || a->offset != b->offset || strcmp(a->name, b->name) ||
		    strcmp(a->build_id, b->build_id))
			return false;
	}
	return true;
}

void expect_report(const struct report *got, const char *cause, unsigned int top)
{
	struct report *expected = &victim->expected;

	require(got && expected->nr_frames);
	snprintf(expected->header, sizeof(expected->header), "%s pid=%d comm=a\\040victim\\012",
		 cause, victim->pid);
	if (!strcmp(got->header, expected->header) && has_frames(got, expected, top) &&
	    !strcmp(got->end, "outermost"))
		return;

	print_report("The log has", got);
	print_report("It should have", expected);
	fail("the report, which ends with %s, is not as expected", got->end);
}

const struct report *expect_crash(void (*body)(void), int sig, unsigned int top)
{
	int status = victim_run(body);
	const struct report *got = log_find(victim->tid);
	char cause[16];

	require(WIFSIGNALED(status) && WTERMSIG(status) == sig);
	snprintf(cause, sizeof(cause), "signal=%d", sig);
	expect_report(got, cause, top);
	require(!log_find(victim->tid) && !log_find(victim->pid));
	return got;
}
