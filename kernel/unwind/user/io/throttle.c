// SPDX-License-Identifier: GPL-2.0
/*
 * Limit the CPU time of workers, which is charged to no cgroup.
 *
 * Any cache can be too small for what is running, and a process can make new files for ever. So
 * the limit is on the time itself, whatever has caused it. A large burst lets a machine on which
 * tracing has just begun do all its first jobs at once. A job that is being repeated shows that a
 * cache is thrashing, and gets only a small burst, from a bucket of its own.
 *
 * A user's recent jobs count twice against that user. One who asks without end thus stops short of
 * filling a bucket, and leaves the rest to those who ask for less.
 */
#include <linux/hash.h>

#include "throttle.h"

void unwind_throttle_init(struct unwind_throttle *throttle, unsigned long now)
{
	mutex_init(&throttle->lock);
	for (int class = 0; class < UNWIND_NR_JOB_CLASSES; class++)
		throttle->buckets[class].empty_at = now;
}

/* This is never zero, as an unused entry is. The top bits pick the entry. */
static u32 hash_job(const struct unwind_job *job)
{
	return hash_64(job->key ^ job->range.wanted * GOLDEN_RATIO_64, 32) | 1;
}

static u32 entry_of(u32 hash)
{
	return hash >> (32 - UNWIND_THROTTLE_JOB_BITS);
}

static enum unwind_job_class class_of(const struct unwind_throttle *throttle,
				      const struct unwind_job *job)
{
	u32 hash;

	if (!job->type->computes)
		return UNWIND_JOB_READ;

	hash = hash_job(job);
	return READ_ONCE(throttle->computed[entry_of(hash)]) == hash ? UNWIND_JOB_RECOMPUTE :
								       UNWIND_JOB_COMPUTE;
}

static unsigned long capacity_of(enum unwind_job_class class)
{
	return UNWIND_THROTTLE_RATIO * (class == UNWIND_JOB_RECOMPUTE ?
					UNWIND_THROTTLE_REPEAT_BURST : UNWIND_THROTTLE_BURST);
}

static unsigned long level_of(const struct unwind_bucket *bucket, unsigned long now)
{
	unsigned long empty_at = READ_ONCE(bucket->empty_at);

	return time_after(empty_at, now) ? empty_at - now : 0;
}

static unsigned int account_of(kuid_t user)
{
	return hash_32(__kuid_val(user), UNWIND_THROTTLE_USER_BITS);
}

/* It fades in half the time that a full bucket takes to empty, and so levels off at half of one. */
static unsigned long recent_use(const struct unwind_bucket *bucket, unsigned int account,
				unsigned long capacity, unsigned long now)
{
	unsigned long updated = READ_ONCE(bucket->users[account].updated);
	unsigned long age = time_after(now, updated) ? now - updated : 0, fade = capacity / 2;

	return age < fade ? READ_ONCE(bucket->users[account].recent) * (fade - age) / fade : 0;
}

/* Return: whether @job may start for @user at the jiffy @now. Context: Any, including NMI. */
bool unwind_throttle_allows(const struct unwind_throttle *throttle, const struct unwind_job *job,
			    kuid_t user, unsigned long now)
{
	enum unwind_job_class class = class_of(throttle, job);
	const struct unwind_bucket *bucket = &throttle->buckets[class];
	unsigned long capacity = capacity_of(class);

	return level_of(bucket, now) + recent_use(bucket, account_of(user), capacity, now) <
	       capacity;
}

/* @job has ended. If it overfills the bucket, later jobs wait for longer. Context: May sleep. */
void unwind_throttle_charge(struct unwind_throttle *throttle, const struct unwind_job *job,
			    kuid_t user, unsigned long now, u64 cpu_ns)
{
	unsigned long cost = DIV_ROUND_UP(cpu_ns * UNWIND_THROTTLE_RATIO, TICK_NSEC);
	enum unwind_job_class class = class_of(throttle, job);
	struct unwind_bucket *bucket = &throttle->buckets[class];
	unsigned int account = account_of(user);

	guard(mutex)(&throttle->lock);

	WRITE_ONCE(bucket->empty_at, now + level_of(bucket, now) + cost);
	WRITE_ONCE(bucket->users[account].recent,
		   recent_use(bucket, account, capacity_of(class), now) + cost);
	WRITE_ONCE(bucket->users[account].updated, now);

	if (class == UNWIND_JOB_COMPUTE)
		WRITE_ONCE(throttle->computed[entry_of(hash_job(job))], hash_job(job));
}
