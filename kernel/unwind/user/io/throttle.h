/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_THROTTLE_H
#define _KERNEL_UNWIND_USER_THROTTLE_H

#include <linux/jiffies.h>
#include <linux/mutex.h>
#include <linux/uidgid.h>

#include "job.h"

/* Each class of jobs gets one part in this many of a CPU, which makes 1.8% for all three. */
#define UNWIND_THROTTLE_RATIO		167

/* The CPU time that a class can have at once, in jiffies. One user gets about half of it. */
#define UNWIND_THROTTLE_BURST		(60 * HZ)
#define UNWIND_THROTTLE_REPEAT_BURST	(2 * HZ)

#define UNWIND_THROTTLE_USER_BITS	6
#define UNWIND_THROTTLE_JOB_BITS	11

/**
 * enum unwind_job_class - jobs that share a limit
 * @UNWIND_JOB_READ: it reads pages
 * @UNWIND_JOB_COMPUTE: it computes something new
 * @UNWIND_JOB_RECOMPUTE: it computes what has been dropped from a cache
 * @UNWIND_NR_JOB_CLASSES: how many there are
 */
enum unwind_job_class {
	UNWIND_JOB_READ,
	UNWIND_JOB_COMPUTE,
	UNWIND_JOB_RECOMPUTE,
	UNWIND_NR_JOB_CLASSES,
};

/**
 * struct unwind_bucket - a leaky bucket. CPU time counts as the jiffies that it takes to leak out.
 * @empty_at: when all will have leaked out
 * @users: by a hash of the user's ID
 * @users.recent: what the user has put in lately
 * @users.updated: when that was worked out
 */
struct unwind_bucket {
	unsigned long		empty_at;
	struct {
		unsigned long	recent;
		unsigned long	updated;
	} users[BIT(UNWIND_THROTTLE_USER_BITS)];
};

/**
 * struct unwind_throttle - the CPU time that workers have taken
 * @lock: guards all changes. Traces read without it.
 * @buckets: one for each class
 * @computed: hashes of the latest jobs that have computed something
 */
struct unwind_throttle {
	struct mutex		lock;
	struct unwind_bucket	buckets[UNWIND_NR_JOB_CLASSES];
	u32			computed[BIT(UNWIND_THROTTLE_JOB_BITS)];
};

void unwind_throttle_init(struct unwind_throttle *throttle, unsigned long now);
bool unwind_throttle_allows(const struct unwind_throttle *throttle, const struct unwind_job *job,
			    kuid_t user, unsigned long now);
void unwind_throttle_charge(struct unwind_throttle *throttle, const struct unwind_job *job,
			    kuid_t user, unsigned long now, u64 cpu_ns);

#endif /* _KERNEL_UNWIND_USER_THROTTLE_H */
