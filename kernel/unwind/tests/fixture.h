/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests stand on: memory, files, and a way to take a trace. All of it goes away
 * with the test, and a failure to set it up ends the test.
 */
#ifndef _KERNEL_UNWIND_TESTS_FIXTURE_H
#define _KERNEL_UNWIND_TESTS_FIXTURE_H

#include <kunit/test.h>
#include <linux/completion.h>
#include <linux/mman.h>
#include <linux/uaccess.h>
#include <linux/unwind_user_arch.h>

#define NATIVE_ABI	ARCH_UNWIND_USER_NATIVE_ABI

/* How long a test waits for what must happen, even on a very slow machine. */
#define TEST_TIMEOUT	(20 * HZ)

void *unwind_test_alloc(struct kunit *test, size_t size);

unsigned long unwind_test_map(struct kunit *test, struct file *file, unsigned long addr,
			      unsigned long size, unsigned long prot, unsigned long offset);

static inline unsigned long map_user(struct kunit *test, unsigned long size, unsigned long prot)
{
	return unwind_test_map(test, NULL, 0, size, prot, 0);
}

static inline void poke_user(struct kunit *test, unsigned long addr, unsigned long word)
{
	KUNIT_ASSERT_EQ(test, put_user(word, (unsigned long __user *)addr), 0);
}

/* Write an indirect call that ends at @end, for this architecture. */
static inline void put_call(void *end)
{
	if (IS_ENABLED(CONFIG_ARM64))
		memcpy(end - 4, "\x20\x00\x3f\xd6", 4);	/* blr x1 */
	else if (IS_ENABLED(CONFIG_S390))
		memcpy(end - 2, "\x0d\xe1", 2);		/* basr %r14,%r1 */
	else
		memcpy(end - 2, "\xff\xd0", 2);		/* call *%rax */
}

struct mm_struct *unwind_test_leave_mm(struct kunit *test);

struct file *unwind_test_tmpfs_file(struct kunit *test, loff_t size);
void unwind_test_write(struct kunit *test, struct file *file, loff_t pos, const void *data,
		       size_t size);

/**
 * struct unwind_test_disk - a file system whose reads a test can hold up, or make fail
 * @mount: where its files are
 * @spinning: reads wait for this. A new disk does not spin yet.
 * @err: what reads return
 * @is_clustered: its files have a lock that is taken in ->fadvise() and ->read_iter(), as on GFS2
 * @lock_holders: how many hold that lock
 * @unlocked_reads: how many folios were read while nobody did
 */
struct unwind_test_disk {
	struct vfsmount		*mount;
	struct completion	spinning;
	int			err;
	bool			is_clustered;
	atomic_t		lock_holders;
	atomic_t		unlocked_reads;
};

struct unwind_test_disk *unwind_test_disk(struct kunit *test);
struct file *unwind_test_disk_file(struct kunit *test, struct unwind_test_disk *disk,
				   const void *data, size_t size);

#define TEST_MAX_FRAMES	400

/**
 * struct unwind_test_trace - a trace of a stack that a test has made up
 * @sp: the stack pointer of the top frame
 * @fp: its frame pointer
 * @link: its link register, if the architecture has one
 * @reg: the DWARF number of one more register
 * @reg_value: its value, or 0 to leave it alone
 * @room: how many entries the trace may have, or 0 for all of @entries
 * @want: the addresses that are on the stack, beginning with that of the top frame
 * @entries: the addresses that the trace has found
 * @nr: how many of those there are
 * @stats: what went into it
 * @work_left: what was left of its budget
 */
struct unwind_test_trace {
	unsigned long			sp;
	unsigned long			fp;
	unsigned long			link;
	unsigned int			reg;
	unsigned long			reg_value;
	unsigned int			room;
	unsigned long			want[TEST_MAX_FRAMES];
	unsigned long			entries[TEST_MAX_FRAMES];
	unsigned int			nr;
	struct unwind_user_stats	stats;
	long				work_left;
};

/* A REMOTE trace reads the test's memory as it would read another task's. */
enum unwind_test_mode { IMMEDIATE, DEFERRED, REMOTE };

enum unwind_user_outcome unwind_test_walk(struct unwind_test_trace *trace,
					  enum unwind_test_mode mode);

/* A macro, so that a failure names the line of the test. */
#define EXPECT_TRACE(test, trace, mode, frames, outcome) do {					\
	KUNIT_EXPECT_EQ(test, unwind_test_walk(trace, mode), outcome);				\
	KUNIT_EXPECT_EQ(test, (trace)->nr, frames);						\
	KUNIT_EXPECT_MEMEQ(test, (trace)->entries, (trace)->want, (trace)->nr * sizeof(long));	\
} while (0)

bool unwind_test_becomes_whole(struct unwind_test_trace *trace);

#endif /* _KERNEL_UNWIND_TESTS_FIXTURE_H */
