/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_FETCH_H
#define _KERNEL_UNWIND_USER_FETCH_H

#include <linux/irq_work.h>
#include <linux/uidgid.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "job.h"

/*
 * How many fetches may run at once. One that hangs keeps its place, so these keep a dead
 * file system, or a user with many FUSE mounts, from taking everyone else's.
 */
#define UNWIND_MAX_FETCHES			64
#define UNWIND_MAX_FETCHES_PER_USER		16
#define UNWIND_MAX_FETCHES_PER_FS		4
#define UNWIND_MAX_FETCHES_PER_FS_AND_USER	2
#define UNWIND_MAX_FUSE_FETCHES			32
#define UNWIND_MAX_FUSE_FETCHES_PER_USER	8

/* Indexes and checkpoints take processor time that is charged to no cgroup. */
#define UNWIND_MAX_COMPUTING_PER_USER		2

/* Nobody waits for a fetch that has run for longer than this. */
#define UNWIND_FETCH_PATIENCE			(HZ / 4)

/**
 * struct unwind_fetch_place - where a job reads, and for whom
 * @fs: the file system, or NULL for swap. It is only compared.
 * @contents: the file, likewise
 * @number: the inode's number, or the place in swap
 * @user: whose trace has asked
 * @is_fuse: an ordinary user may be the one who serves @fs
 */
struct unwind_fetch_place {
	const struct super_block	*fs;
	const struct address_space	*contents;
	u64				number;
	kuid_t				user;
	bool				is_fuse;
};

/**
 * struct unwind_fetch - a job that a worker is doing, or the memory of the last one
 * @state: counts the changes of phase; see fetch.c
 * @has_failed: the last job did
 * @was_slow: the last job took longer than anyone would wait
 * @started: when the job was asked for, in jiffies
 * @remember_until: until when the last job bears on new ones for its file
 * @place: where the job reads
 * @job: the job
 * @kick: gets from any context to one that can queue @work
 * @work: runs the job
 */
struct unwind_fetch {
	atomic_t			state;
	bool				has_failed;
	bool				was_slow;
	unsigned long			started;
	unsigned long			remember_until;
	struct unwind_fetch_place	place;
	struct unwind_job		job;
	struct irq_work			kick;
	struct work_struct		work;
};

struct unwind_fetches {
	struct unwind_fetch	all[UNWIND_MAX_FETCHES];
	atomic_t		nr_ended;
	wait_queue_head_t	ended;
};

struct unwind_ticket;

void unwind_fetches_init(struct unwind_fetches *fetches);
void unwind_fetch_start(struct unwind_walk *walk, const struct unwind_job *job, bool is_lacking);
long unwind_fetch_wait(struct unwind_fetches *fetches, struct unwind_ticket ticket,
		       unsigned int sleep_state, long timeout);

#endif /* _KERNEL_UNWIND_USER_FETCH_H */
