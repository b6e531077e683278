/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_JOB_H
#define _KERNEL_UNWIND_USER_JOB_H

#include <linux/mm_types.h>

#include "source.h"

/**
 * enum unwind_job_kind - what a worker can do for traces
 * @UNWIND_JOB_NONE: nothing
 * @UNWIND_JOB_PAGES: read pages of a file into the page cache
 * @UNWIND_JOB_SWAP: read a page of a stack into the swap cache
 * @UNWIND_JOB_INDEX: build an index for a file's .eh_frame
 * @UNWIND_JOB_CHECKPOINTS: run all of a long FDE, to store its checkpoints
 */
enum unwind_job_kind {
	UNWIND_JOB_NONE,
	UNWIND_JOB_PAGES,
	UNWIND_JOB_SWAP,
	UNWIND_JOB_INDEX,
	UNWIND_JOB_CHECKPOINTS,
};

/**
 * struct unwind_job - one thing for a worker to do
 * @kind: what
 * @object: for which file, unless it is a swap job
 * @abi: the kind of task that runs the file
 * @pages: which pages
 * @swap: which page in swap
 * @pc: the linker's address of the last byte of the function with the long FDE
 * @target: whichever of the last three applies, for comparing jobs
 */
struct unwind_job {
	enum unwind_job_kind		kind;
	struct unwind_object		object;
	const struct unwind_abi		*abi;
	union {
		struct unwind_page_range	pages;
		swp_entry_t			swap;
		unsigned long			pc;
		unsigned long			target;
	};
};

int unwind_job_run(const struct unwind_job *job);

#endif /* _KERNEL_UNWIND_USER_JOB_H */
