// SPDX-License-Identifier: GPL-2.0
/*
 * Warm traces of this process's own stack: the kernel's walker against
 * libunwind and glibc.
 *
 * Usage: bench_walk unwind_user|libunwind|glibc DEPTH ROUNDS
 * Prints the nanoseconds that one trace takes.
 */
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <libunwind.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/unwind_user.h>
#include <linux/unwind_user_tracer.h>

#include "../user/walk/walk.h"
#include "bench/chain.h"
#include "bench/clock.h"

#define MAX_FRAMES	510

typedef int tracer_fn(void **entries, int size);

static tracer_fn *tracer, *glibc_backtrace;
static long rounds;

void trace_unwind_user_end(const struct unwind_stacktrace *trace,
			   const struct unwind_user_stats *stats, enum unwind_user_outcome reason,
			   bool immediate)
{
}

static struct file *open_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	off_t size = lseek(fd, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		err(1, "%s", path);
	close(fd);
	return file_create(data, size);
}

/* A trace looks only for the mappings that have code. */
static void mirror_address_space(void)
{
	static struct mm_struct mm;
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[FILENAME_MAX + 100];

	if (!maps)
		err(1, "/proc/self/maps");

	while (fgets(line, sizeof(line), maps)) {
		char *path = strchr(line, '/'), perms[5];
		unsigned long start, end, offset;
		struct vm_area_struct *vma;

		if (sscanf(line, "%lx-%lx %4s %lx", &start, &end, perms, &offset) != 4 ||
		    perms[2] != 'x' || !path)
			continue;

		vma = mm_add_vma(&mm, start, end, VM_READ | VM_EXEC);
		vma->vm_pgoff = offset >> PAGE_SHIFT;
		vma->vm_file = open_file(strsep(&path, "\n"));
	}
	fclose(maps);
	current->mm = &mm;
}

/* Like the others, start at the caller. */
static noinline int trace_with_unwind_user(void **entries, int size)
{
	struct unwind_stacktrace trace = { .entries = (unsigned long *)entries };
	unsigned long *frame = __builtin_frame_address(0);

	current->regs.bp = frame[0];
	current->regs.ip = frame[1];
	current->regs.sp = (unsigned long)(frame + 2);
	unwind_user(&trace, size);
	return trace.nr;
}

static void measure(void)
{
	void *got[MAX_FRAMES], *want[MAX_FRAMES];
	int nr = glibc_backtrace(want, MAX_FRAMES);
	long best = LONG_MAX;

	/* Cold and warm traces go different ways. The first entry is the place of each call. */
	for (int warm = 0; warm < 2; warm++) {
		if (tracer(got, MAX_FRAMES) != nr ||
		    memcmp(got + 1, want + 1, (nr - 1) * sizeof(*got)))
			errx(1, "the %s trace differs from backtrace(3)'s", warm ? "warm" : "cold");
	}

	for (int batch = 0; batch < 10; batch++) {
		long time = -now();

		for (long i = 0; i < rounds / 10; i++)
			tracer(got, MAX_FRAMES);
		time += now();
		best = min(best, time);
	}
	printf("%.1f\n", 10.0 * best / rounds);
}

int main(int argc, char **argv)
{
	int depth = argc == 4 ? atoi(argv[2]) : 0;

	/* libunwind has a backtrace() of its own, which a plain call would find. */
	glibc_backtrace = dlsym(dlopen("libc.so.6", RTLD_NOW), "backtrace");

	rounds = argc == 4 ? atol(argv[3]) : 0;
	if (depth < 1 || depth > CHAIN_MAX_DEPTH || rounds < 10)
		errx(2, "usage: bench_walk unwind_user|libunwind|glibc DEPTH ROUNDS");

	if (!strcmp(argv[1], "unwind_user"))
		tracer = trace_with_unwind_user;
	else if (!strcmp(argv[1], "libunwind"))
		tracer = unw_backtrace;
	else if (!strcmp(argv[1], "glibc"))
		tracer = glibc_backtrace;
	else
		errx(2, "there is no tracer %s", argv[1]);

	unwind_user_methods = BIT(UNWIND_USER_SFRAME) | BIT(UNWIND_USER_EH_FRAME);
	unwind_user_prepare();
	mirror_address_space();
	call_at_depth(depth, measure);
	return 0;
}
