// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "subject.h"
#include "tables.h"

/* The kernel waits 250 ms for a fetch, less what its clock rounds off. */
#define FETCH_WAIT_MS	230
#define STACK_GAP	(32 * 1024)

struct subject *self;
struct hop_lib library;
char *library_frames;

static int library_fd;

__opaque void make_calls(void)
{
	struct rusage before, after;
	long start = now_ms();

	/* The two innermost frames are the system call's and this function's. */
	if (!self->stack.nr) {
		self->stack.nr = 2;
		stack_add_callers(&self->stack);
	}

	getrusage(RUSAGE_THREAD, &before);
	for (unsigned int i = 0; i < self->calls; i++)
		syscall(SYS_getpgid, 0);
	getrusage(RUSAGE_THREAD, &after);

	self->sleeps = after.ru_nvcsw - before.ru_nvcsw;
	self->ms = now_ms() - start;
}

bool is_resident(const void *address)
{
	unsigned char state;

	require(!mincore((void *)((unsigned long)address & -getpagesize()), 1, &state));
	return state & 1;
}

/* The program headers are among what goes, so look at them only once. */
static char *table, *read_only_end;

void unmap_library(void)
{
	char *start = (char *)library.object.dlpi_addr;

	require(!madvise(start, read_only_end - start, MADV_DONTNEED));
}

void evict_library(void)
{
	unmap_library();
	wait_until(!posix_fadvise(library_fd, 0, 0, POSIX_FADV_DONTNEED) && !is_resident(table));
}

static __opaque void serve(const struct hop *unused)
{
	char gap[STACK_GAP];

	asm volatile("" : : "r"(gap) : "memory");
	for (;;) {
		if (sem_wait(&self->start))
			continue;
		self->job();
		__atomic_store_n(&self->job, NULL, __ATOMIC_RELEASE);
	}
}

static __opaque void enter_library(void)
{
	const struct hop route[] = { { library.fn }, { serve } };

	library_frames = (char *)route;
	library.fn(route);
	keep_frame();
}

static __opaque void be_subject(const char *path)
{
	char gap[STACK_GAP];
	size_t size;

	library_fd = open(path, O_RDONLY);
	require(library_fd >= 0);
	library = load_hop_fd(library_fd);
	table = hop_table(&library, PT_GNU_EH_FRAME);
	read_only_end = segment_pages(&library, table, &size);
	read_only_end += size;

	enter_library();
	asm volatile("" : : "r"(gap) : "memory");
}

pid_t fork_helper(void)
{
	pid_t pid = fork();

	require(pid >= 0);
	if (!pid)
		require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	return pid;
}

struct subject *subject_start(const char *path, unsigned int flags)
{
	struct perf_event_attr event = tracepoint_event("syscalls/sys_enter_getpgid");
	struct subject *subject;
	static bool started;
	pid_t pid;

	if (!started)
		set_methods("eh_frame");
	started = true;

	subject = mmap(NULL, sizeof(*subject), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	require(subject != MAP_FAILED && !sem_init(&subject->start, 1, 0));

	pid = fork_helper();
	if (!pid) {
		self = subject;
		if (flags & IN_CGROUP)
			cgroup_enter();
		be_subject(path);
	}
	subject->pid = pid;

	/* After this rehearsal, a call needs no page that the subject has not mapped. */
	subject_call(subject, 1);
	if (flags & IMMEDIATE)
		capture_open_immediate(&subject->capture, event, NULL, pid);
	else
		capture_open(&subject->capture, event, NULL, pid);
	return subject;
}

void subject_send(struct subject *subject, void (*job)(void))
{
	subject->job = job;
	require(!sem_post(&subject->start));
}

static bool job_is_done(struct subject *subject)
{
	int status;

	if (waitpid(subject->pid, &status, WNOHANG))
		fail("the subject has ended, with status %#x", status);
	return !__atomic_load_n(&subject->job, __ATOMIC_ACQUIRE);
}

void subject_run(struct subject *subject, void (*job)(void))
{
	subject_send(subject, job);
	wait_until(job_is_done(subject));
}

void subject_call(struct subject *subject, unsigned int calls)
{
	subject->calls = calls;
	subject_run(subject, make_calls);
}

bool subject_read(struct subject *subject)
{
	struct trace *trace = &subject->trace;
	struct stack *stack = &subject->stack;

	require(capture_read(&subject->capture, trace));
	stack->frames[0].ip = trace->ip[0];
	stack->frames[1].ip = trace->ip[1];
	compare_frames(trace, stack, trace->nr < stack->nr ? trace->nr : stack->nr);

	if (trace->deferred && (trace->end.reason == END_OUTERMOST) != (trace->nr == stack->nr))
		mismatch(trace, stack, "wrong end reason");
	return trace->nr == stack->nr;
}

bool subject_trace(struct subject *subject)
{
	subject_call(subject, 1);
	return subject_read(subject);
}

bool expect_whole(struct subject *subject)
{
	if (subject_trace(subject))
		return true;
	if (subject->trace.end.reason != END_NOT_RESIDENT || subject->ms < FETCH_WAIT_MS)
		mismatch(&subject->trace, &subject->stack, "too few frames");

	ksft_print_msg("The disk had not answered after %ld ms\n", subject->ms);
	wait_until(subject_trace(subject));
	return false;
}

void subject_kill(struct subject *subject)
{
	require(!kill(subject->pid, SIGKILL));
	wait_until(waitpid(subject->pid, NULL, WNOHANG) == subject->pid);
}

char task_state(pid_t pid)
{
	char text[512] = "", *name_end;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	fd = open(text, O_RDONLY);
	if (fd < 0)
		return 0;
	name_end = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(fd);
	return name_end ? name_end[2] : 0;
}
