// SPDX-License-Identifier: GPL-2.0
/*
 * Warm traces of this process's own stack: the kernel's state machine against
 * libunwind and glibc.
 *
 * Usage: bench_walk unwind_user|libunwind|glibc DEPTH ROUNDS
 * Prints the nanoseconds that one trace takes.
 */
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <err.h>
#include <libunwind.h>
#include <stdio.h>

#include <linux/unwind_user.h>

#include "../unwind/bench/chain.h"
#include "../unwind/bench/clock.h"

#define MAX_FRAMES	510

typedef int tracer_fn(void **entries, int size);

struct task_struct the_task;
unsigned int unwind_user_methods = BIT(UNWIND_USER_SFRAME) | BIT(UNWIND_USER_EH_FRAME);

static tracer_fn *tracer, *glibc_backtrace;
static long rounds;

long copy_from_user_nofault(void *dst, const void *src, size_t size)
{
	memcpy(dst, src, size);
	return 0;
}

vm_fault_t handle_mm_fault(struct vm_area_struct *vma, unsigned long addr, unsigned int flags,
			   struct pt_regs *regs)
{
	return VM_FAULT_SIGSEGV;
}

static void mirror_address_space(void)
{
	static struct mm_struct mm;
	static struct inode inodes[ARRAY_SIZE(mm.vmas)];
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start, end, offset, ino;
	char perms[5];

	if (!maps)
		err(1, "/proc/self/maps");

	while (mm.map_count < ARRAY_SIZE(mm.vmas) &&
	       fscanf(maps, "%lx-%lx %4s %lx %*s %lu%*[^\n]",
		      &start, &end, perms, &offset, &ino) == 5) {
		struct inode *inode = inodes;

		while (inode->i_ino && inode->i_ino != ino)
			inode++;
		inode->i_ino = ino;

		mm.vmas[mm.map_count++] = (struct vm_area_struct) {
			start, end, offset >> PAGE_SHIFT,
			(perms[0] == 'r' ? VM_READ : 0) | (perms[2] == 'x' ? VM_EXEC : 0),
			ino ? inode : NULL, &mm,
		};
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

	/* The first entry is the place of each call here. */
	if (tracer(got, MAX_FRAMES) != nr || memcmp(got + 1, want + 1, (nr - 1) * sizeof(*got)))
		errx(1, "the trace differs from that of backtrace(3)");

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

	mirror_address_space();
	call_at_depth(depth, measure);
	return 0;
}
