// SPDX-License-Identifier: GPL-2.0
/*
 * A trace costs the traced process no memory.
 */
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "files.h"
#include "scratch.h"
#include "subject.h"
#include "tally.h"

#define WORKERS	200

/* Return: the number that follows the first @key in the file. */
static long read_number(const char *path, const char *key)
{
	char text[4096], *place;

	read_file(path, text, sizeof(text));
	place = strstr(text, key);
	require(place);
	return atol(place + strlen(key));
}

static void set_limit(long bytes)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", bytes);
	require(!write_file(CGROUP "/memory.max", text));
}

/* Each CPU charges some pages in advance, so keep to one. */
static void create_cgroup_without_swap(void)
{
	stay_on_this_cpu();
	cgroup_create();
	require(!write_file(CGROUP "/memory.swap.max", "0"));
}

/* Lowering memory.high gives back what was charged in advance, and kills nobody. */
static long exact_charge(void)
{
	require(!write_file(CGROUP "/memory.high", "0"));
	require(!write_file(CGROUP "/memory.high", "max"));
	return read_number(CGROUP "/memory.current", "");
}

/* "max" counts each time that a charge had to reclaim. */
static void expect_no_pressure(void)
{
	long reclaims = read_number(CGROUP "/memory.events", "max ");
	long kills = read_number(CGROUP "/memory.events", "oom_kill ");

	if (reclaims || kills)
		fail("the limit was hit %ld times, and %ld tasks were killed", reclaims, kills);
}

static struct {
	sem_t		start[WORKERS];
	atomic_uint	calls;
} *work;

static __noreturn void be_worker(sem_t *start)
{
	cgroup_enter();
	for (;;) {
		if (sem_wait(start))
			continue;
		syscall(SYS_getpgid, 0);
		work->calls++;
	}
}

static void call_in_each_worker(void)
{
	work->calls = 0;
	for (int i = 0; i < WORKERS; i++)
		require(!sem_post(&work->start[i]));
	wait_until(work->calls == WORKERS || read_number(CGROUP "/memory.events", "oom_kill "));
}

CASE(workers_are_not_charged)
{
	struct tally tally = tally_open("reason == 0");
	pid_t workers[WORKERS];
	long before, added;

	create_cgroup_without_swap();
	work = mmap(NULL, sizeof(*work), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(work != MAP_FAILED);
	for (int i = 0; i < WORKERS; i++) {
		require(!sem_init(&work->start[i], 1, 0));
		workers[i] = fork_helper();
		if (!workers[i])
			be_worker(&work->start[i]);
	}
	call_in_each_worker();
	before = exact_charge();
	set_limit(read_number(CGROUP "/memory.peak", "") * 5 / 4);

	tally_start(tally);
	call_in_each_worker();
	expect_no_pressure();
	require(tally_close(tally) == WORKERS);

	added = exact_charge() - before;
	if (added >= WORKERS * getpagesize() / 4)
		fail("each worker stays charged with %ld bytes", added / WORKERS);

	for (int i = 0; i < WORKERS; i++)
		require(!kill(workers[i], SIGKILL) && waitpid(workers[i], NULL, 0) == workers[i]);
	cgroup_remove();
}

static void trace_cold_with_room(long room)
{
	struct subject *subject;

	scratch_create();
	create_cgroup_without_swap();
	subject = subject_start(install("small", SCRATCH "/lib"), IN_CGROUP);
	subject_run(subject, evict_library);
	set_limit(exact_charge() + room);

	expect_whole(subject);
	expect_no_pressure();
	subject_kill(subject);
	cgroup_remove();
}

CASE(cold_tables_with_little_room)
{
	trace_cold_with_room(72 * 1024);
}

CASE(cold_tables_with_no_room)
{
	trace_cold_with_room(0);
}

static void expect_same_rss(void (*unmap)(void), unsigned int flags)
{
	struct subject *subject;
	char path[64];
	long before;

	scratch_create();
	subject = subject_start(install("small", SCRATCH "/lib"), flags);
	subject_run(subject, unmap);
	snprintf(path, sizeof(path), "/proc/%d/smaps_rollup", subject->pid);
	before = read_number(path, "Rss:");

	wait_until(subject_trace(subject));
	if (read_number(path, "Rss:") > before)
		fail("the RSS went from %ld to %ld KiB", before, read_number(path, "Rss:"));
}

CASE(cached_tables_add_no_rss)
{
	expect_same_rss(unmap_library, 0);
}

CASE(fetched_tables_add_no_rss)
{
	expect_same_rss(evict_library, 0);
}

CASE(immediate_traces_add_no_rss)
{
	expect_same_rss(evict_library, IMMEDIATE);
}
