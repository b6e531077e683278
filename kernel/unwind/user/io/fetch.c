// SPDX-License-Identifier: GPL-2.0
/*
 * Hand jobs from traces to workers, and decide which are worth doing or waiting for.
 *
 * The traced task itself never calls into a file system. So whatever a device or a FUSE
 * server does, the task can stop waiting, and no page is allocated on its account.
 *
 * Traces ask from any context, and so look at the other fetches without a lock. What they
 * see can be out of date. That costs at worst a job that is done twice, or one that is left
 * to the next trace.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/magic.h>
#include <linux/sched/cputime.h>
#include <linux/slab.h>
#include <linux/unwind_user_umount.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "fetch.h"
#include "throttle.h"

/* A fetch's state goes round these phases, counting up. It never returns to a value. */
enum { IDLE, CLAIMED, RUNNING, NR_PHASES = 4 };

/* How long a file is left alone, as a multiple of the time that its job took. */
#define FAILED_FACTOR		20
#define SLOW_FACTOR		4
#define MIN_AFTER_FAILURE	HZ
#define MAX_REMEMBERED		(60 * HZ)

/* How soon the very same job is done again, if it was for nothing. */
#define MIN_REPEAT		(HZ / 10)

/* About what it costs to get to a worker and back, outside the job's own time. */
#define WAKEUP_NSEC		(10 * NSEC_PER_USEC)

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
 * @state: counts the changes of phase
 * @has_failed: the last job did
 * @was_slow: the last job took longer than anyone would wait
 * @started: when the job was asked for, in jiffies
 * @remember_until: until when the last job bears on new ones for its file
 * @place: where the job reads
 * @opened_on: the file system that its file was opened on, which can be an overlay. It is only
 *	       compared.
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
	const struct super_block	*opened_on;
	struct unwind_job		job;
	struct irq_work			kick;
	struct work_struct		work;
};

struct unwind_fetches {
	struct unwind_fetch	all[UNWIND_MAX_FETCHES];
	atomic_t		nr_ended;
	wait_queue_head_t	ended;
	struct unwind_throttle	throttle;
};

static struct unwind_fetches *fetches __read_mostly;

#define for_each_fetch(fetch) \
	for (fetch = fetches->all; fetch < fetches->all + UNWIND_MAX_FETCHES; fetch++)

static unsigned int phase_of(unsigned int state)
{
	return state % NR_PHASES;
}

static unsigned int next_idle(unsigned int state)
{
	return round_up(state, NR_PHASES);
}

static bool is_overdue(const struct unwind_fetch *fetch)
{
	return time_after(jiffies, READ_ONCE(fetch->started) + UNWIND_FETCH_TIMEOUT);
}

static void end_fetch(struct unwind_fetch *fetch, int err)
{
	unsigned long took = jiffies - fetch->started, pause = MIN_REPEAT;

	fetch->has_failed = err;
	fetch->was_slow = is_overdue(fetch);
	if (fetch->has_failed)
		pause = max(took * FAILED_FACTOR, MIN_AFTER_FAILURE);
	else if (fetch->was_slow)
		pause = took * SLOW_FACTOR;
	fetch->remember_until = jiffies + min(pause, MAX_REMEMBERED);

	/* Pairs with the acquire in scan_inflight(). */
	atomic_set_release(&fetch->state, next_idle(atomic_read(&fetch->state)));
	atomic_inc(&fetches->nr_ended);
	wake_up_all(&fetches->ended);
}

static int run_job(const struct unwind_job *job)
{
	int err = 0;

	if (!job->file.file)
		return job->type->run(job);

	/* FUSE refuses a user who does not exist in the namespace of its mount. */
	scoped_with_creds(job->file.file->f_cred)
		err = job->type->run(job);
	return err;
}

static void run_fetch(struct work_struct *work)
{
	struct unwind_fetch *fetch = container_of(work, struct unwind_fetch, work);
	struct file *file = fetch->job.file.file;
	u64 runtime = task_sched_runtime(current);
	int err = fetch->job.type ? run_job(&fetch->job) : 0;

	/* Not later, from fput()'s own worker: until then the mount would stay busy. */
	if (file)
		__fput_sync(file);

	if (fetch->job.type)
		unwind_throttle_charge(&fetches->throttle, &fetch->job, fetch->place.user, jiffies,
				       task_sched_runtime(current) - runtime + WAKEUP_NSEC);
	end_fetch(fetch, err);
}

static void kick_worker(struct irq_work *kick)
{
	queue_work(system_dfl_long_wq, &container_of(kick, struct unwind_fetch, kick)->work);
}

int unwind_fetches_init(void)
{
	struct unwind_fetches *new;
	struct unwind_fetch *fetch;

	if (fetches)
		return 0;

	new = kzalloc_obj(*new, GFP_KERNEL | __GFP_NOWARN);
	if (!new)
		return -ENOMEM;

	init_waitqueue_head(&new->ended);
	unwind_throttle_init(&new->throttle, jiffies);
	for (fetch = new->all; fetch < new->all + UNWIND_MAX_FETCHES; fetch++) {
		fetch->remember_until = jiffies;
		init_irq_work(&fetch->kick, kick_worker);
		INIT_WORK(&fetch->work, run_fetch);
	}

	/* Pairs with the acquire in unwind_user_release_fs(). */
	smp_store_release(&fetches, new);
	return 0;
}

static struct unwind_fetch_place place_of(const struct unwind_job *job)
{
	struct unwind_fetch_place place = { .number = job->range.wanted, .user = current_uid() };

	if (job->file.contents) {
		const struct inode *inode = job->file.contents->host;

		place.fs = inode->i_sb;
		place.contents = job->file.contents;
		place.number = inode->i_ino;
		place.is_fuse = inode->i_sb->s_magic == FUSE_SUPER_MAGIC;
	}
	return place;
}

static bool is_same_file(const struct unwind_fetch_place *a, const struct unwind_fetch_place *b)
{
	/* A trace may be claiming the fetch of @a. The pointers are compared, never followed. */
	return data_race(a->contents == b->contents && a->number == b->number);
}

/* Return: whether @other, which is for the same file, does what @job asks for. */
static bool covers(const struct unwind_job *other, const struct unwind_job *job)
{
	/* @other may end and be replaced meanwhile. At worst a job is repeated or put off. */
	return data_race(other->type == job->type && job->range.wanted >= other->range.first &&
			 job->range.wanted <= other->range.last);
}

static bool is_same_job(const struct unwind_job *a, const struct unwind_job *b)
{
	/* The idle fetch of @a may be getting a new job. At worst @b is repeated or put off. */
	return data_race(a->type == b->type && a->range.wanted == b->range.wanted);
}

static bool computes(const struct unwind_job *job)
{
	const struct unwind_job_type *type = READ_ONCE(job->type);

	return type && type->computes;
}

/**
 * struct scan - what the other fetches mean for a new job
 * @running: one that does the job already
 * @idle: the idle one whose memory matters least
 * @is_refused: the job should not be done now
 * @is_slow: it is not worth waiting for
 * @is_full: it has to wait for one of the others to end
 * @may_free_up: one of those is not overdue
 */
struct scan {
	struct unwind_ticket	running;
	struct unwind_ticket	idle;
	bool			is_refused;
	bool			is_slow;
	bool			is_full;
	bool			may_free_up;
};

static void scan_idle(struct scan *scan, struct unwind_ticket other,
		      const struct unwind_fetch_place *place, const struct unwind_job *job,
		      bool may_wait)
{
	const struct unwind_fetch *fetch = other.fetch;
	unsigned long until = READ_ONCE(fetch->remember_until);

	if (!scan->idle.fetch ||
	    time_before(until, READ_ONCE(scan->idle.fetch->remember_until)))
		scan->idle = other;

	if (!time_before(jiffies, until) || !is_same_file(&fetch->place, place))
		return;

	scan->is_slow |= READ_ONCE(fetch->was_slow);
	scan->is_refused |= READ_ONCE(fetch->has_failed);

	/* Reclaim can take back at once what a job has made. Only a waiting trace asks again. */
	if (is_same_job(&fetch->job, job) && (!may_wait || job->type->is_optional))
		scan->is_refused = true;
}

/* @own is a fetch that the caller has claimed, or NULL. */
static void scan_inflight(struct scan *scan, const struct unwind_fetch *own,
			  const struct unwind_fetch_place *place, const struct unwind_job *job,
			  bool may_wait)
{
	unsigned int on_fs = 0, on_fs_for_user = 0, on_fuse = 0, on_fuse_for_user = 0;
	unsigned int for_user = 0, computing_for_user = 0;
	struct unwind_fetch *fetch;

	*scan = (struct scan) {};

	for_each_fetch(fetch) {
		/* Pairs with the releases in end_fetch() and hand_over(). */
		struct unwind_ticket other = { fetch, atomic_read_acquire(&fetch->state) };
		bool same_fs, same_user, both_fuse;

		if (phase_of(other.state) == IDLE) {
			scan_idle(scan, other, place, job, may_wait);
			continue;
		}
		if (fetch == own)
			continue;

		same_fs = READ_ONCE(fetch->place.fs) == place->fs;
		/* Its claimer may still be writing this. try_start() allows for that race. */
		same_user = uid_eq(data_race(fetch->place.user), place->user);
		both_fuse = place->is_fuse && READ_ONCE(fetch->place.is_fuse);

		on_fs += same_fs;
		on_fs_for_user += same_fs && same_user;
		on_fuse += both_fuse;
		on_fuse_for_user += both_fuse && same_user;
		for_user += same_user;
		computing_for_user += same_user && computes(job) && computes(&fetch->job);
		scan->may_free_up |= (same_fs || same_user || both_fuse) && !is_overdue(fetch);

		if (phase_of(other.state) != RUNNING || !same_fs)
			continue;

		/* Another user's job proves nothing: that user can make it as slow as they like. */
		if (is_same_file(&fetch->place, place) && covers(&fetch->job, job))
			scan->running = other;
		else if (!same_user || computes(&fetch->job))
			continue;
		scan->is_slow |= is_overdue(fetch);
	}

	scan->is_full = on_fs >= UNWIND_MAX_FETCHES_PER_FS ||
			  on_fs_for_user >= UNWIND_MAX_FETCHES_PER_FS_AND_USER ||
			  for_user >= UNWIND_MAX_FETCHES_PER_USER ||
			  computing_for_user >= UNWIND_MAX_COMPUTING_PER_USER ||
			  on_fuse >= UNWIND_MAX_FUSE_FETCHES ||
			  on_fuse_for_user >= UNWIND_MAX_FUSE_FETCHES_PER_USER;
}

/* Return: whether the claimed @fetch now runs @job. It is the caller's no more either way. */
static bool hand_over(struct unwind_io *io, struct unwind_ticket claimed,
		      const struct unwind_job *job)
{
	struct unwind_fetch *fetch = claimed.fetch;
	int err = 0;

	if (job->file.contents)
		err = vma_snapshot_get_file(io->mm, job->file.file, &job->file.seq);
	if (err == -ENOENT) {
		atomic_set_release(&fetch->state, next_idle(claimed.state));
		return false;
	}

	fetch->job = *job;
	/* The worker has only to drop the reference to the wrong file. */
	if (err)
		WRITE_ONCE(fetch->job.type, NULL);
	WRITE_ONCE(fetch->opened_on,
		   !err && job->file.contents ? file_user_inode(job->file.file)->i_sb : NULL);

	/* Pairs with the acquire in scan_inflight(). */
	atomic_set_release(&fetch->state, claimed.state + 1);
	irq_work_queue(&fetch->kick);
	return !err;
}

/* Return: the fetch that now runs @job, or a ticket without one. */
static struct unwind_ticket try_start(struct unwind_io *io, struct unwind_ticket idle,
				      const struct unwind_fetch_place *place,
				      const struct unwind_job *job)
{
	struct unwind_ticket claimed = { idle.fetch, idle.state + CLAIMED };
	struct unwind_fetch *fetch = idle.fetch;
	struct scan scan;

	if (atomic_cmpxchg(&fetch->state, idle.state, claimed.state) != idle.state)
		return (struct unwind_ticket) {};

	WRITE_ONCE(fetch->remember_until, jiffies);
	WRITE_ONCE(fetch->started, jiffies);
	fetch->place = *place;
	WRITE_ONCE(fetch->job.type, job->type);

	/* Of any two that claim a fetch at once, at least one counts the other. */
	smp_mb();
	scan_inflight(&scan, fetch, place, job, io->waiter);

	if (scan.is_full)
		atomic_set_release(&fetch->state, next_idle(claimed.state));
	else if (hand_over(io, claimed, job))
		return (struct unwind_ticket) { fetch, idle.state + RUNNING };

	return (struct unwind_ticket) {};
}

/**
 * unwind_fetch_start - have a worker do a job, unless there is a reason not to
 * @io: the trace that asks
 * @job: the job. Its file is from the current RCU read-side section.
 * @is_needed: the trace's step has failed without it, so note that in @io if the job is
 *		worth waiting for
 *
 * Context: Any, including NMI and under the runqueue lock.
 */
void unwind_fetch_start(struct unwind_io *io, const struct unwind_job *job, bool is_needed)
{
	const struct unwind_fetch_place place = place_of(job);
	struct unwind_ticket any = { .state = atomic_read_acquire(&fetches->nr_ended) };
	struct scan scan;
	bool has_place;

	unwind_charge(io, UNWIND_WORK_PER_FETCH);

	scan_inflight(&scan, NULL, &place, job, io->waiter);
	if (scan.is_refused)
		return;
	if (!scan.running.fetch &&
	    !unwind_throttle_allows(&fetches->throttle, job, place.user, jiffies))
		return;

	has_place = !scan.is_full && scan.idle.fetch;
	if (!scan.running.fetch && has_place)
		scan.running = try_start(io, scan.idle, &place, job);

	if (!is_needed || scan.is_slow)
		return;

	/* This overrides other reasons, which may only come from falling back without it. */
	if (scan.running.fetch || (!has_place && scan.may_free_up)) {
		io->retry = UNWIND_RETRY_FETCH;
		io->retry_ticket = scan.running.fetch ? scan.running : any;
	} else if (has_place) {
		/* Another trace was quicker to claim it. */
		io->retry = UNWIND_RETRY_BUSY;
	}
}

static bool has_ended(struct unwind_ticket ticket)
{
	return atomic_read(ticket.fetch ? &ticket.fetch->state : &fetches->nr_ended) !=
	       ticket.state;
}

/**
 * unwind_fetch_wait - sleep until a fetch has ended
 * @ticket: from unwind_fetch_start()
 * @sleep_state: %TASK_INTERRUPTIBLE or %TASK_KILLABLE
 * @timeout: in jiffies
 *
 * Return: more than zero if it has, zero after @timeout, or less after a signal.
 */
long unwind_fetch_wait(struct unwind_ticket ticket, unsigned int sleep_state, long timeout)
{
	if (sleep_state == TASK_KILLABLE)
		return wait_event_killable_timeout(fetches->ended, has_ended(ticket), timeout);
	return wait_event_interruptible_timeout(fetches->ended, has_ended(ticket), timeout);
}

/* Which file a fetch without a job holds is not known, but it has only to drop it. */
static bool may_hold(const struct unwind_fetch *fetch, const struct super_block *fs)
{
	return READ_ONCE(fetch->place.fs) == fs || READ_ONCE(fetch->opened_on) == fs ||
	       !READ_ONCE(fetch->job.type);
}

/**
 * unwind_user_release_fs - wait for the fetches that hold files of a file system
 * @fs: the file system, which umount() has found busy
 *
 * A fetch can outlast the process that it is for, and nothing shows an administrator that it is
 * what keeps the mount busy. The wait is bounded, since the file system may be dead.
 *
 * Context: May sleep.
 * Return: whether to try again. The fetch that was in the way may have ended before this call.
 */
bool unwind_user_release_fs(const struct super_block *fs)
{
	const unsigned long called = jiffies;
	struct unwind_fetch *fetch;

	/* Pairs with the release in unwind_fetches_init(). */
	if (!smp_load_acquire(&fetches))
		return false;

	for_each_fetch(fetch) {
		/* Pairs with the release in hand_over(). */
		struct unwind_ticket ticket = { fetch, atomic_read_acquire(&fetch->state) };
		unsigned long started = READ_ONCE(fetch->started);
		long timeout = started + UNWIND_UMOUNT_TIMEOUT - jiffies;

		/* A later fetch is for a process that was still there. */
		if (phase_of(ticket.state) != RUNNING || time_after(started, called) ||
		    timeout <= 0 || !may_hold(fetch, fs))
			continue;
		if (unwind_fetch_wait(ticket, TASK_KILLABLE, timeout) < 0)
			return false;
	}
	return true;
}
