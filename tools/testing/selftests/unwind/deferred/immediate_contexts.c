// SPDX-License-Identifier: GPL-2.0
/*
 * One known call chain, which has no frame pointers, crossed with the contexts that
 * an immediate trace can be asked for in. The program's file is a fresh copy each
 * time, so the kernel has to find and decode its tables in that very context.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/hw_breakpoint.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>

#include "files.h"
#include "immediate.h"
#include "known_syscall.h"
#include "objects.h"
#include "subject.h"

/* The bits of an event's common_flags. */
#define IRQS_OFF	"common_flags & 0x01"
#define IN_HARDIRQ	"common_flags & 0x08"
#define IN_SOFTIRQ	"common_flags & 0x10"

/* The descriptor of the copy that the program runs from. */
static int own_file;

static void call_getppid(void)
{
	known_syscall_at_depth(3);
}

static void stay_in_kernel(void)
{
	static char bytes[256 * 1024];

	require(known_syscall(SYS_getrandom, (long)bytes, sizeof(bytes), GRND_INSECURE) > 0);
}

static void sleep_briefly(void)
{
	require(!known_syscall(SYS_nanosleep, (long)&(struct timespec) { .tv_nsec = 1000 * 1000 }));
}

static char *touched_pages(unsigned int count)
{
	char *pages = mmap(NULL, count * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	require(pages != MAP_FAILED);
	return pages;
}

static void call_mmap(void)
{
	const long args[] = {
		0, getpagesize(), PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0,
	};

#ifdef __s390x__
	/* This architecture passes the six arguments in memory. */
	require(known_syscall(SYS_mmap, (long)args) != -1);
#else
	require(known_syscall_with(SYS_mmap, args) != -1);
#endif
}

static void call_munmap(void)
{
	require(!known_syscall(SYS_munmap, (long)touched_pages(3) + getpagesize(), getpagesize()));
}

static void call_mprotect(void)
{
	require(!known_syscall(SYS_mprotect, (long)touched_pages(3) + getpagesize(), 1, PROT_READ));
}

static void call_fork(void)
{
	pid_t child = known_fork(0);

	if (!child)
		_exit(KSFT_PASS);
	require_child_passed(child);
}

/* The page is in the same file as the tables, so that file's page cache is locked. */
static void truncate_own_file(void)
{
	int fd = reopen(own_file, O_RDWR);
	off_t size = lseek(fd, 0, SEEK_END);

	require(pwrite(fd, "", 1, size + 2 * getpagesize()) == 1);
	require(!known_syscall(SYS_ftruncate, fd, size));
	close(fd);
}

/* Unlike a temporary file, one of the installed tests' has a disk to go back to. */
static int open_file_on_disk(void)
{
	char path[PATH_MAX];
	int fd;

	require(realpath("/proc/self/exe", path));
	strcpy(strrchr(path, '/'), "/workload");
	fd = open(path, O_RDONLY);
	require(fd >= 0);
	if (is_in_memory(fd))
		skip("the tests are on a file system that keeps them in memory");

	/* A page that the installation has left dirty would stay. */
	fdatasync(fd);
	return fd;
}

static void read_from_disk(void)
{
	int fd = open_file_on_disk();
	char byte;

	require(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	require(known_syscall(SYS_read, fd, (long)&byte, 1) == 1);
	close(fd);
}

static void reclaim_page(void)
{
	int fd = open_file_on_disk();
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);

	require(page != MAP_FAILED);
	require(!known_syscall(SYS_madvise, (long)page, getpagesize(), MADV_PAGEOUT));
	munmap(page, 1);
	close(fd);
}

static void expect_in_context(struct perf_event_attr attr, const char *filter,
			      void (*action)(void))
{
	stay_on_cpu();
	immediate_watch(attr, filter);
	own_file = use_fresh_copy(action);
	expect_immediate(action, 3);
}

#define CONTEXT(id, event, filter, action)					\
	static void (*const action_##id)(void) = action;			\
	CASE(immediate_in_##id)							\
	{									\
		expect_in_context(tracepoint_event(event), filter, action_##id);	\
	}

CONTEXT(task,		 "raw_syscalls/sys_enter",	NULL,		call_getppid)
CONTEXT(hardirq,	 "timer/hrtimer_expire_entry",	IN_HARDIRQ,	stay_in_kernel)
CONTEXT(softirq,	 "irq/softirq_entry",		IN_SOFTIRQ,	stay_in_kernel)
CONTEXT(runqueue_lock,	 "sched/sched_switch",		IRQS_OFF,	sleep_briefly)

/* These hold the mmap lock for writing, and the tree of mappings is about to change. */
CONTEXT(mmap,		 "maple_tree/ma_write",		NULL,		call_mmap)
CONTEXT(munmap,		 "maple_tree/ma_write",		NULL,		call_munmap)
CONTEXT(mprotect,	 "maple_tree/ma_write",		NULL,		call_mprotect)

/* Each copy of a mapping is allocated while the ones before it are locked for writing. */
CONTEXT(fork,		 "kmem/kmem_cache_alloc",	NULL,		call_fork)
CONTEXT(page_table_lock, "kmem/rss_stat",		NULL,		call_munmap)

CONTEXT(page_cache_add,	 "filemap/mm_filemap_add_to_page_cache",	NULL, read_from_disk)
CONTEXT(page_cache_lock, "filemap/mm_filemap_delete_from_page_cache",	NULL, truncate_own_file)

/* Reclaim has frozen the folio's reference count by then. */
CONTEXT(reclaim,	 "filemap/mm_filemap_delete_from_page_cache",	NULL, reclaim_page)

CONTEXT(slab_alloc,	 "kmem/kmalloc",		NULL,		call_fork)
CONTEXT(slab_free,	 "kmem/kmem_cache_free",	NULL,		call_munmap)
CONTEXT(page_allocator,	 "kmem/mm_page_alloc",		NULL,		call_mmap)

/* Keep the deferred walker busy. Nobody reads its traces. */
static void walk_at_getppid(void)
{
	static struct capture deferred;

	capture_open(&deferred, tracepoint_event("syscalls/sys_enter_getppid"), NULL, 0);
}

CASE(immediate_in_end_of_deferred_walk)
{
	walk_at_getppid();
	expect_in_context(tracepoint_event("unwind/unwind_user_end"), NULL, call_getppid);
}

/* With so deep a stack, much of the time goes to the walker, and so do the interrupts. */
static void walk_deep_stack(void)
{
	known_syscall_at_depth(100);
}

CASE(immediate_interrupts_deferred_walk)
{
	walk_at_getppid();
	immediate_watch((struct perf_event_attr) {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= 1000 * 1000,
		.exclude_user	= 1,
	}, NULL);
	expect_immediate(walk_deep_stack, 30);
}

#ifdef __x86_64__
/* A debug exception in the kernel is an NMI to the tracer, and needs no PMU. */
static struct perf_event_attr kernel_access(const void *address, unsigned int type)
{
	return (struct perf_event_attr) {
		.type		= PERF_TYPE_BREAKPOINT,
		.bp_type	= type,
		.bp_addr	= (uintptr_t)address,
		.bp_len		= HW_BREAKPOINT_LEN_1,
		.exclude_user	= 1,
	};
}

static char watched[PATH_MAX];

static void write_to_watched(void)
{
	require(known_syscall(SYS_getcwd, (long)watched, sizeof(watched)) > 0);
}

CASE(immediate_in_nmi)
{
	expect_in_context(kernel_access(watched, HW_BREAKPOINT_W), NULL, write_to_watched);
}

/* Nothing in the kernel but a walker reads this function's return address. */
static __opaque void interrupt_walkers(void)
{
	void **return_address = (void **)__builtin_dwarf_cfa() - 1;

	expect_in_context(kernel_access(return_address, HW_BREAKPOINT_RW), NULL, call_getppid);
	keep_frame();
}

CASE(immediate_in_nmi_in_deferred_walk)
{
	walk_at_getppid();
	interrupt_walkers();
}

/* The walk that is interrupted has to come out right as well. */
CASE(immediate_in_nmi_in_immediate_walk)
{
	struct capture outer;
	struct trace trace;

	capture_open_immediate(&outer, tracepoint_event("syscalls/sys_enter_getppid"), NULL, 0);
	interrupt_walkers();

	require(capture_read(&outer, &trace));
	do {
		expect_known(&trace, 0);
	} while (capture_read(&outer, &trace));
}
#endif
