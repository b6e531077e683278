/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a worker does for traces: all that waits for a device, allocates or takes long.
 */
#ifndef _KERNEL_UNWIND_USER_JOB_H
#define _KERNEL_UNWIND_USER_JOB_H

#include <linux/types.h>
#include <linux/vma_snapshot.h>

struct address_space;
struct file;
struct unwind_abi;
struct unwind_job;

/**
 * struct unwind_file - a mapped file
 * @contents: its page cache, or NULL if there is no file
 * @file: only for vma_snapshot_get_file(), or for a worker
 * @seq: of the VMA that maps it
 * @start: where in it the ELF file starts: 0, or a whole number of pages for a member of an archive
 *
 * This holds no reference. It can be read until the RCU read-side section ends, but what was read
 * may be another file's unless @seq is checked afterwards.
 */
struct unwind_file {
	struct address_space	*contents;
	struct file		*file;
	struct vma_seq		seq;
	unsigned long		start;
};

/**
 * struct unwind_job_type - a kind of job
 * @run: does it, in a worker that holds the file. It returns 0, or an error after which the file
 *	 is left alone for a while.
 * @computes: it takes processor time, and not only the device's
 * @is_optional: a repeat at once would not help even a trace that waits
 */
struct unwind_job_type {
	int	(*run)(const struct unwind_job *job);
	bool	computes;
	bool	is_optional;
};

/* What a job is for, such as a page, and the range around it that the job serves too. */
struct unwind_job_range {
	unsigned long	wanted;
	unsigned long	first;
	unsigned long	last;
};

#define UNWIND_JOB_FOR(what)	((struct unwind_job_range) { what, what, what })

/**
 * struct unwind_job - one thing for a worker to do
 * @type: what, or NULL for nothing
 * @file: in which file, unless it is a job for swap
 * @range: for which part of that
 * @abi: for @type
 * @key: for @type
 */
struct unwind_job {
	const struct unwind_job_type	*type;
	struct unwind_file		file;
	struct unwind_job_range		range;
	const struct unwind_abi		*abi;
	u64				key;
};

/* Read the pages in the range into the page cache, or one swap entry into the swap cache. */
extern const struct unwind_job_type unwind_read_pages_job, unwind_read_swap_job;

#endif /* _KERNEL_UNWIND_USER_JOB_H */
