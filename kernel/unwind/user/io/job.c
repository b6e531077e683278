// SPDX-License-Identifier: GPL-2.0
/*
 * The jobs that bring pages back into memory.
 */
#include <linux/peek.h>

#include "job.h"

static int read_pages(const struct unwind_job *job)
{
	return filemap_fetch(job->file.file, job->range.wanted, job->range.first, job->range.last);
}

static int read_swap(const struct unwind_job *job)
{
	return swap_fetch((swp_entry_t) { job->range.wanted });
}

const struct unwind_job_type unwind_read_pages_job = { .run = read_pages };
const struct unwind_job_type unwind_read_swap_job = { .run = read_swap };
