// SPDX-License-Identifier: GPL-2.0
/*
 * Well-formed processes, whose traces have to stay right whatever races with them.
 * Their traces are deferred, unless IMMEDIATE is in the environment.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "compare.h"
#include "files.h"
#include "stress.h"

#define THREADS		3
#define MAX_DEPTH	40
#define MAX_HOP_SIZE	256

static __thread struct capture capture;
static __thread hop_fn_t *current_hop;
static __thread void (*before_trace)(void);
static _Atomic unsigned long complete;

/* The sysctl, injected faults and cold tables may cut a trace short, but not change a frame. */
static void check_own_stack(const struct hop *unused)
{
	struct stack stack = { .nr = 2 };
	struct trace trace;

	stack_add_callers(&stack);
	if (before_trace)
		before_trace();

	/* Everything here is traced, so the buffer may have filled up in the meantime. */
	while (capture_read(&capture, &trace))
		;
	syscall(SYS_getpgid, 0);
	if (!capture_read(&capture, &trace) || trace.nr <= 2)
		return;

	/* Without a table, a guess at the frame pointer follows. Immediate traces run without. */
	if (!capture.immediate && (!trace.deferred || trace.end.steps[FP] || trace.end.steps[CODE]))
		return;

	stack.frames[0].ip = trace.ip[0];
	stack.frames[1].ip = trace.ip[1];
	compare_frames(&trace, &stack,
		       trace.deferred && trace.end.reason == END_OUTERMOST ? stack.nr : trace.nr);

	/* A stale rule need not find a wrong frame. It may find none. */
	if (trace.deferred && trace.end.reason & (END_BAD_FRAME | END_BAD_TABLE) &&
	    trace.ip[trace.nr - 1] - (unsigned long)current_hop < MAX_HOP_SIZE)
		mismatch(&trace, &stack, "the library's rule is wrong");
	complete += trace.nr == stack.nr;
}

static void watch_own_stack(void)
{
	const struct perf_event_attr event = tracepoint_event("syscalls/sys_enter_getpgid");

	if (getenv("IMMEDIATE"))
		capture_open_immediate(&capture, event, NULL, 0);
	else
		capture_open(&capture, event, NULL, 0);
	capture.among_others = true;
}

static void check_below(hop_fn_t *hop, int times)
{
	struct hop route[MAX_DEPTH + 1];

	current_hop = hop;
	for (int i = 0; i < MAX_DEPTH; i++)
		route[i].fn = hop;
	route[MAX_DEPTH].fn = check_own_stack;

	while (times--)
		hop(route + 1 + rand() % MAX_DEPTH);
}

/* On a slow machine, a case takes the time that it needs to compare something. */
static bool keep_checking(void)
{
	return keep_going() || !complete;
}

static const char *pick_build(void)
{
	return rand() % 2 ? "small" : "big";
}

static void write_library(const char *build, int fd)
{
	int original = open_hop(build);

	copy_file(original, fd);
	close(original);
}

/* Two libraries with different frames keep taking each other's addresses. */
static void *load_and_check(void *unused)
{
	watch_own_stack();
	while (keep_checking()) {
		void *handle = dlopen(rand() % 2 ? "./libhop_small.so" : "./libhop_big.so",
				      RTLD_NOW);

		require(handle);
		check_below(dlsym(handle, "hop"), 10);
		dlclose(handle);
	}
	return NULL;
}

CASE(right_traces)
{
	for (int i = 1; i < THREADS; i++)
		start_thread(load_and_check, NULL);
	load_and_check(NULL);
	ksft_print_msg("%lu complete traces compared\n", complete);
}

static struct hop_lib lib;
static int lib_fd;
static off_t lib_size;

static void *reclaim(void *stack)
{
	const long page = getpagesize();

	for (;; usleep(rand() % 20000)) {
		madvise((void *)lib.object.dlpi_addr, lib_size, MADV_PAGEOUT);
		posix_fadvise(lib_fd, 0, 0, POSIX_FADV_DONTNEED);
		if (rand() % 4 == 0)
			madvise((char *)((long)stack & -page) - 8 * page, 8 * page, MADV_PAGEOUT);
	}
	return NULL;
}

/* A write far beyond the library's pages leaves those clean, but its rules have to be read anew. */
static void forget_rules(void)
{
	require(pwrite(lib_fd, "", 1, 4 << 20) == 1);
	if (rand() % 2)
		madvise((void *)lib.object.dlpi_addr, lib_size, MADV_PAGEOUT);
}

/* The tables and the stack go to the disk and come back, while stress.sh migrates pages. */
CASE(reclaimed_tables)
{
	char stack;

	srand(getpid());
	lib_fd = scratch_file();
	write_library(pick_build(), lib_fd);
	require(!fdatasync(lib_fd));
	lib_size = lseek(lib_fd, 0, SEEK_END);
	lib = load_hop_fd(lib_fd);

	watch_own_stack();
	before_trace = forget_rules;
	start_thread(reclaim, &stack);
	while (keep_checking())
		check_below(lib.fn, 1);
	ksft_print_msg("%lu complete traces compared\n", complete);
}

static int arrival[2];

static void call_for_ever(const struct hop *unused)
{
	require(write(arrival[1], "", 1) == 1);
	for (;;)
		syscall(SYS_getpgid, 0);
}

/* Its traces read the file while it is half written, and try to cache what they find. */
static void start_bystander(void)
{
	char byte;

	require(!pipe(arrival));
	if (!fork()) {
		require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
		watch_own_stack();
		load_hop_fd(lib_fd).fn(&(const struct hop) { call_for_ever });
	}
	close(arrival[1]);
	require(read(arrival[0], &byte, 1) == 1);
}

static void rewrite_through_mapping(const char *build)
{
	char *shared = mmap(NULL, lib_size, PROT_READ | PROT_WRITE, MAP_SHARED, lib_fd, 0);
	int original = open_hop(build);

	require(shared != MAP_FAILED && read(original, shared, lib_size) > 0);
	munmap(shared, lib_size);
	close(original);
}

/* Once a file has been rewritten, no rule of its old content is used. */
CASE(rewritten_tables)
{
	srand(getpid());
	lib_fd = scratch_file();
	write_library("small", lib_fd);
	write_library("big", lib_fd);
	lib_size = lseek(lib_fd, 0, SEEK_END);
	start_bystander();

	watch_own_stack();
	while (keep_checking()) {
		if (rand() % 3 == 0) {
			rewrite_through_mapping(pick_build());
		} else {
			require(rand() % 2 || !ftruncate(lib_fd, rand() % lib_size));
			write_library(pick_build(), lib_fd);
			require(!ftruncate(lib_fd, lib_size));
		}

		lib = load_hop_fd(lib_fd);
		__builtin___clear_cache((char *)lib.fn, (char *)lib.fn + MAX_HOP_SIZE);
		check_below(lib.fn, 2);
		dlclose(lib.handle);
	}
	ksft_print_msg("%lu complete traces compared\n", complete);
}
