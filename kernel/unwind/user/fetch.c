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
#include <linux/magic.h>

#include <linux/vma_snapshot.h>
#include "shared.h"
#include "walk.h"

/* A fetch's state goes round these phases, counting up. It never returns to a value. */
enum { IDLE, CLAIMED, RUNNING, NR_PHASES = 4 };

/* How long a file is left alone, as a multiple of the time that its job took. */
#define FAILED_FACTOR		20
#define SLOW_FACTOR		4
#define MIN_AFTER_FAILURE	HZ
#define MAX_REMEMBERED		(60 * HZ)

/* How soon the very same job is done again, if it was for nothing. */
#define MIN_REPEAT		(HZ / 10)

/* A look at a fetch that someone else may be changing; see the top of this file. */
#define glance(expr)		data_race(expr)

#define for_each_fetch(fetch, fetches) \
	for (fetch = (fetches)->all; fetch < (fetches)->all + UNWIND_MAX_FETCHES; fetch++)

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
	return time_after(jiffies, READ_ONCE(fetch->started) + UNWIND_FETCH_PATIENCE);
}

static void end_fetch(struct unwind_fetch *fetch, int err)
{
	struct unwind_fetches *fetches = &unwind_get_shared()->fetches;
	unsigned long took = jiffies - fetch->started, pause = MIN_REPEAT;

	fetch->has_failed = err;
	fetch->was_slow = is_overdue(fetch);
	if (fetch->has_failed)
		pause = max(took * FAILED_FACTOR, MIN_AFTER_FAILURE);
	else if (fetch->was_slow)
		pause = took * SLOW_FACTOR;
	fetch->remember_until = jiffies + min(pause, MAX_REMEMBERED);

	/* Pairs with the acquire in take_survey(). */
	atomic_set_release(&fetch->state, next_idle(atomic_read(&fetch->state)));
	atomic_inc(&fetches->nr_ended);
	wake_up_all(&fetches->ended);
}

static void run_fetch(struct work_struct *work)
{
	struct unwind_fetch *fetch = container_of(work, struct unwind_fetch, work);
	struct file *file = fetch->job.object.file;
	int err = fetch->job.kind ? unwind_job_run(&fetch->job) : 0;

	/* Not later, from fput()'s own worker: until then the mount would stay busy. */
	if (file)
		__fput_sync(file);
	end_fetch(fetch, err);
}

static void kick_worker(struct irq_work *kick)
{
	queue_work(system_dfl_long_wq, &container_of(kick, struct unwind_fetch, kick)->work);
}

void unwind_fetches_init(struct unwind_fetches *fetches)
{
	struct unwind_fetch *fetch;

	init_waitqueue_head(&fetches->ended);
	for_each_fetch(fetch, fetches) {
		fetch->remember_until = jiffies;
		init_irq_work(&fetch->kick, kick_worker);
		INIT_WORK(&fetch->work, run_fetch);
	}
}

static struct unwind_fetch_place place_of(const struct unwind_job *job)
{
	struct unwind_fetch_place place = { .number = job->swap.val, .user = current_uid() };

	if (job->kind != UNWIND_JOB_SWAP) {
		const struct inode *inode = job->object.contents->host;

		place.fs = inode->i_sb;
		place.contents = job->object.contents;
		place.number = inode->i_ino;
		place.is_fuse = inode->i_sb->s_magic == FUSE_SUPER_MAGIC;
	}
	return place;
}

static bool is_same_file(const struct unwind_fetch_place *a, const struct unwind_fetch_place *b)
{
	return glance(a->contents == b->contents && a->number == b->number);
}

static bool is_same_job(const struct unwind_job *a, const struct unwind_job *b)
{
	return glance(a->kind == b->kind && a->target == b->target);
}

/* Return: whether @running, which is for the same file, does what @job asks for. */
static bool covers(const struct unwind_job *running, const struct unwind_job *job)
{
	if (job->kind == UNWIND_JOB_PAGES && glance(running->kind) == UNWIND_JOB_PAGES)
		return glance(job->pages.wanted >= running->pages.first &&
			      job->pages.wanted <= running->pages.last);
	return is_same_job(running, job);
}

static bool only_reads(const struct unwind_job *job)
{
	enum unwind_job_kind kind = glance(job->kind);

	return kind == UNWIND_JOB_PAGES || kind == UNWIND_JOB_SWAP;
}

/**
 * struct survey - what the other fetches mean for a new job
 * @running: one that does the job already
 * @idle: the idle one whose memory matters least
 * @is_refused: the job should not be done now
 * @is_slow: it is not worth waiting for
 * @is_full: it has to wait for one of the others to end
 * @may_free_up: one of those is not overdue
 */
struct survey {
	struct unwind_ticket	running;
	struct unwind_ticket	idle;
	bool			is_refused;
	bool			is_slow;
	bool			is_full;
	bool			may_free_up;
};

static void survey_idle(struct survey *survey, struct unwind_ticket other,
			const struct unwind_fetch_place *place, const struct unwind_job *job,
			bool may_wait)
{
	const struct unwind_fetch *fetch = other.fetch;
	unsigned long until = READ_ONCE(fetch->remember_until);

	if (!survey->idle.fetch ||
	    time_before(until, READ_ONCE(survey->idle.fetch->remember_until)))
		survey->idle = other;

	if (!time_before(jiffies, until) || !is_same_file(&fetch->place, place))
		return;

	survey->is_slow |= READ_ONCE(fetch->was_slow);
	survey->is_refused |= READ_ONCE(fetch->has_failed);

	/* Reclaim can take back at once what a job has made. Only a waiting trace asks again. */
	if (is_same_job(&fetch->job, job) && (!may_wait || job->kind == UNWIND_JOB_CHECKPOINTS))
		survey->is_refused = true;
}

/* @own is a fetch that the caller has claimed, or NULL. */
static void take_survey(struct survey *survey, struct unwind_fetches *fetches,
			const struct unwind_fetch *own, const struct unwind_fetch_place *place,
			const struct unwind_job *job, bool may_wait)
{
	unsigned int on_fs = 0, on_fs_for_user = 0, on_fuse = 0, on_fuse_for_user = 0;
	unsigned int for_user = 0, computing_for_user = 0;
	struct unwind_fetch *fetch;

	*survey = (struct survey) {};

	for_each_fetch(fetch, fetches) {
		/* Pairs with the releases in end_fetch() and hand_over(). */
		struct unwind_ticket other = { fetch, atomic_read_acquire(&fetch->state) };
		bool same_fs, same_user, both_fuse;

		if (phase_of(other.state) == IDLE) {
			survey_idle(survey, other, place, job, may_wait);
			continue;
		}
		if (fetch == own)
			continue;

		same_fs = READ_ONCE(fetch->place.fs) == place->fs;
		same_user = uid_eq(glance(fetch->place.user), place->user);
		both_fuse = place->is_fuse && READ_ONCE(fetch->place.is_fuse);

		on_fs += same_fs;
		on_fs_for_user += same_fs && same_user;
		on_fuse += both_fuse;
		on_fuse_for_user += both_fuse && same_user;
		for_user += same_user;
		computing_for_user += same_user && !only_reads(job) && !only_reads(&fetch->job);
		survey->may_free_up |= (same_fs || same_user || both_fuse) && !is_overdue(fetch);

		if (phase_of(other.state) != RUNNING || !same_fs)
			continue;

		/* Another user's job proves nothing: that user can make it as slow as they like. */
		if (is_same_file(&fetch->place, place) && covers(&fetch->job, job))
			survey->running = other;
		else if (!same_user || !only_reads(&fetch->job))
			continue;
		survey->is_slow |= is_overdue(fetch);
	}

	survey->is_full = on_fs >= UNWIND_MAX_FETCHES_PER_FS ||
			  on_fs_for_user >= UNWIND_MAX_FETCHES_PER_FS_AND_USER ||
			  for_user >= UNWIND_MAX_FETCHES_PER_USER ||
			  computing_for_user >= UNWIND_MAX_COMPUTING_PER_USER ||
			  on_fuse >= UNWIND_MAX_FUSE_FETCHES ||
			  on_fuse_for_user >= UNWIND_MAX_FUSE_FETCHES_PER_USER;
}

/* Return: whether the claimed @fetch now runs @job. It is the caller's no more either way. */
static bool hand_over(struct unwind_walk *walk, struct unwind_ticket claimed,
		      const struct unwind_job *job)
{
	const struct unwind_object *object = &job->object;
	struct unwind_fetch *fetch = claimed.fetch;
	int err = 0;

	if (job->kind != UNWIND_JOB_SWAP)
		err = vma_snapshot_get_file(walk->mm, object->file_addr, object->file,
					      object->contents);
	if (err == -ENOENT) {
		atomic_set_release(&fetch->state, next_idle(claimed.state));
		return false;
	}

	fetch->job = *job;
	/* The worker has only to drop the reference to the wrong file. */
	if (err)
		fetch->job.kind = UNWIND_JOB_NONE;

	/* Pairs with the acquire in take_survey(). */
	atomic_set_release(&fetch->state, claimed.state + 1);
	irq_work_queue(&fetch->kick);
	return !err;
}

/* Return: the fetch that now runs @job, or a ticket without one. */
static struct unwind_ticket try_start(struct unwind_walk *walk, struct unwind_ticket idle,
				      const struct unwind_fetch_place *place,
				      const struct unwind_job *job)
{
	struct unwind_ticket claimed = { idle.fetch, idle.state + CLAIMED };
	struct unwind_fetch *fetch = idle.fetch;
	struct survey survey;

	if (atomic_cmpxchg(&fetch->state, idle.state, claimed.state) != idle.state)
		return (struct unwind_ticket) {};

	WRITE_ONCE(fetch->remember_until, jiffies);
	WRITE_ONCE(fetch->started, jiffies);
	fetch->place = *place;
	WRITE_ONCE(fetch->job.kind, job->kind);

	/* Of any two that claim a fetch at once, at least one counts the other. */
	smp_mb();
	take_survey(&survey, &walk->shared->fetches, fetch, place, job, walk->waiter);

	if (survey.is_full)
		atomic_set_release(&fetch->state, next_idle(claimed.state));
	else if (hand_over(walk, claimed, job))
		return (struct unwind_ticket) { fetch, idle.state + RUNNING };

	return (struct unwind_ticket) {};
}

/**
 * unwind_fetch_start - have a worker do a job, unless there is a reason not to
 * @walk: the trace that asks
 * @job: the job. Its object is from the current RCU read-side section.
 * @is_lacking: the trace's step has failed without it, so note that in @walk if the job is
 *		worth waiting for
 *
 * Context: Any, including NMI and under the runqueue lock.
 */
void unwind_fetch_start(struct unwind_walk *walk, const struct unwind_job *job, bool is_lacking)
{
	struct unwind_fetches *fetches = &walk->shared->fetches;
	const struct unwind_fetch_place place = place_of(job);
	struct unwind_ticket any = { .state = atomic_read_acquire(&fetches->nr_ended) };
	struct survey survey;
	bool has_place;

	walk->work_left -= UNWIND_WORK_PER_FETCH;

	take_survey(&survey, fetches, NULL, &place, job, walk->waiter);
	if (survey.is_refused)
		return;

	has_place = !survey.is_full && survey.idle.fetch;
	if (!survey.running.fetch && has_place)
		survey.running = try_start(walk, survey.idle, &place, job);

	if (!is_lacking || survey.is_slow)
		return;

	/* Whatever else the step lacks may only come of having made do without this. */
	if (survey.running.fetch || (!has_place && survey.may_free_up)) {
		walk->lack = UNWIND_LACKS_FETCH;
		walk->ticket = survey.running.fetch ? survey.running : any;
	} else if (has_place) {
		/* Another trace was quicker to claim it. */
		walk->lack = UNWIND_LACKS_TIME;
	}
}

static bool has_ended(struct unwind_fetches *fetches, struct unwind_ticket ticket)
{
	return atomic_read(ticket.fetch ? &ticket.fetch->state : &fetches->nr_ended) !=
	       ticket.state;
}

/**
 * unwind_fetch_wait - sleep until a fetch has ended
 * @fetches: all of them
 * @ticket: from unwind_fetch_start()
 * @sleep_state: %TASK_INTERRUPTIBLE or %TASK_KILLABLE
 * @timeout: in jiffies
 *
 * Return: more than zero if it has, zero after @timeout, or less after a signal.
 */
long unwind_fetch_wait(struct unwind_fetches *fetches, struct unwind_ticket ticket,
		       unsigned int sleep_state, long timeout)
{
	if (sleep_state == TASK_KILLABLE)
		return wait_event_killable_timeout(fetches->ended, has_ended(fetches, ticket),
						   timeout);
	return wait_event_interruptible_timeout(fetches->ended,
						has_ended(fetches, ticket), timeout);
}
