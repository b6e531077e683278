// SPDX-License-Identifier: GPL-2.0
/*
 * What a perf session gets does not depend on the other sessions that sample the same event.
 */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "compare.h"
#include "files.h"
#include "known_syscall.h"
#include "subject.h"
#include "wait.h"

#define RING_SIZE	(64 * 1024)
#define SHALLOW		3

/* On arm64 this is LR, for which the kernel adjusts a callchain. */
#ifdef __aarch64__
#define SAMPLED_REG	30
#else
#define SAMPLED_REG	1
#endif

struct settings {
	const char	*name;
	bool		no_callchain, no_kernel, no_user, defer, regs;
	unsigned int	max_stack;
};

static const struct settings all_settings[] = {
	{ "plain" },
	{ "deferred", .defer = true },
	{ "no callchain", .no_callchain = true },
	{ "kernel only", .no_user = true },
	{ "shallow", .no_kernel = true, .max_stack = SHALLOW },
	{ "registers", .no_kernel = true, .regs = true },
};

struct session {
	const struct settings		*settings;
	bool				is_in_kernel;
	int				fd;
	uint64_t			id;
	struct perf_event_mmap_page	*ring;
};

/* A sample has an ID and an address before its callchain, and a deferred record a cookie. */
struct record {
	struct perf_event_header	header;
	uint64_t			words[];
};

static struct session open_session(struct perf_event_attr attr, const struct settings *settings,
				   pid_t tid)
{
	/* The tracepoint of a system call is sampled with the user registers. */
	struct session session = { settings, attr.type == PERF_TYPE_SOFTWARE };

	attr.sample_type = PERF_SAMPLE_ADDR |
			   (settings->no_callchain ? 0 : PERF_SAMPLE_CALLCHAIN) |
			   (settings->regs ? PERF_SAMPLE_REGS_USER : 0);
	attr.sample_regs_user = settings->regs ? 1ULL << SAMPLED_REG : 0;
	attr.sample_max_stack = settings->max_stack;
	attr.exclude_callchain_kernel = settings->no_kernel;
	attr.exclude_callchain_user = settings->no_user;
	attr.defer_callchain = settings->defer;
	attr.defer_output = settings->defer;

	session.fd = open_event(attr, tid);
	session.ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			    session.fd, 0);
	require(session.ring != MAP_FAILED && !ioctl(session.fd, PERF_EVENT_IOC_ID, &session.id));
	return session;
}

/* Nothing is ever consumed, so the records start at the beginning and do not wrap. */
static const struct record *next_record(const struct session *session, const struct record *record)
{
	const void *data = (void *)session->ring + session->ring->data_offset;
	const void *next = record ? (void *)record + record->header.size : data;

	return next < data + session->ring->data_head ? next : NULL;
}

#define for_each_record(record, session, after)						\
	for (const struct record *record = next_record(session, after); record;	\
	     record = next_record(session, record))

static const struct record *find_stack(const struct session *session, const struct record *sample,
				       uint64_t cookie)
{
	for_each_record(record, session, sample) {
		if (record->header.type == PERF_RECORD_CALLCHAIN_DEFERRED &&
		    record->words[0] == cookie)
			return record;
	}
	fail("no stack follows the cookie");
}

static void check_user_frames(const struct settings *settings, const uint64_t *ip, uint64_t nr)
{
	struct trace trace = { .nr = nr };
	const struct stack *stack;

	require(nr > 1 && nr <= MAX_STACK_FRAMES);
	memcpy(trace.ip, ip, nr * sizeof(*ip));
	stack = known_stack(&trace, 0);
	compare_frames(&trace, stack, settings->max_stack ?: stack->nr);
#ifdef __aarch64__
	require(ip[1] % 4 == (settings->regs ? 3 : 0));
#endif
}

static void check_callchain(const struct session *session, const struct record *sample)
{
	const struct settings *settings = session->settings;
	const uint64_t *ip = &sample->words[3], *end = ip + sample->words[2];

	require((ip < end && *ip == PERF_CONTEXT_KERNEL) ==
		(session->is_in_kernel && !settings->no_kernel));
	while (ip < end && *ip != PERF_CONTEXT_USER && *ip != PERF_CONTEXT_USER_DEFERRED)
		ip++;

	if (settings->no_user) {
		require(ip == end);
	} else if (settings->defer) {
		const struct record *stack;

		require(end - ip == 2 && *ip == PERF_CONTEXT_USER_DEFERRED);
		stack = find_stack(session, sample, ip[1]);
		check_user_frames(settings, &stack->words[2], stack->words[1]);
	} else {
		require(ip < end && *ip == PERF_CONTEXT_USER);
		check_user_frames(settings, ip + 1, end - ip - 1);
	}
}

/* Check the one sample that has the address @addr. */
static void check_session(const struct session *session, uint64_t addr)
{
	const struct settings *settings = session->settings;
	unsigned int samples = 0;

	for_each_record(record, session, NULL) {
		size_t words = 2 + 2 * settings->regs;

		if (record->header.type != PERF_RECORD_SAMPLE || record->words[1] != addr)
			continue;

		if (!settings->no_callchain) {
			check_callchain(session, record);
			words += 1 + record->words[2];
		}
		require(record->header.size == sizeof(*record) + words * sizeof(uint64_t));
		require(record->words[0] == session->id);
		samples++;
	}
	require(samples == 1);
}

/* uname() hits its tracepoint, and then faults on the new page. */
static void check_pair(struct perf_event_attr attr, const struct settings *first,
		       const struct settings *second)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct session sessions[] = { open_session(attr, first, 0), open_session(attr, second, 0) };

	require(page != MAP_FAILED);
	use_stack_pages();
	require(!known_syscall(SYS_uname, (long)page));

	for (int i = 0; i < 2; i++)
		require(!ioctl(sessions[i].fd, PERF_EVENT_IOC_DISABLE, 0));
	for (int i = 0; i < 2; i++)
		check_session(&sessions[i], attr.type == PERF_TYPE_SOFTWARE ? (uintptr_t)page : 0);
}

static void check_all_pairs(struct perf_event_attr attr)
{
	unsigned int failed = 0;

	/* Or each pair would turn the event on and off, which is slow. */
	open_event(attr, 0);

	for (int i = 0; i < ARRAY_SIZE(all_settings); i++) {
		for (int j = 0; j < ARRAY_SIZE(all_settings); j++) {
			pid_t child = fork();
			int status;

			if (!child) {
				check_pair(attr, &all_settings[i], &all_settings[j]);
				_exit(KSFT_PASS);
			}
			require(waitpid(child, &status, 0) == child);
			if (!status)
				continue;
			ksft_print_msg("that was \"%s\", then \"%s\"\n", all_settings[i].name,
				       all_settings[j].name);
			failed++;
		}
	}
	if (failed)
		fail("%u pairs of sessions disturb each other", failed);
}

CASE(perf_sessions_on_a_software_event)
{
	check_all_pairs((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
	});
}

CASE(perf_sessions_on_a_tracepoint)
{
	check_all_pairs(tracepoint_event("syscalls/sys_enter_newuname"));
}

static void stop(void)
{
	kill(getpid(), SIGSTOP);
}

/*
 * The task's stack is taken before it stops, so the sample of that context switch needs the record
 * once more. Writing the sample raises an interrupt to wake its reader, and another session
 * takes a callchain of that in the same per-CPU buffer.
 */
CASE(perf_session_on_the_wakeup_of_another)
{
	const struct settings deferred = { .no_kernel = true, .defer = true }, plain = {};
	struct subject subject = subject_start(stop, false);
	struct session switches = open_session((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.wakeup_events = 1,
	}, &deferred, subject.tid);
	unsigned int cookies = 0;
	char path[64], text[256];

	open_session(tracepoint_event("syscalls/sys_enter_kill"), &deferred, subject.tid);
	open_session(tracepoint_event("ipi/ipi_send_cpu"), &plain, subject.tid);

	subject_release(&subject);
	require(waitpid(subject.pid, NULL, WUNTRACED) == subject.pid);
	snprintf(path, sizeof(path), "/proc/%d/syscall", subject.pid);
	wait_until((read_file(path, text, sizeof(text)), strcmp(text, "running")));

	for_each_record(record, &switches, NULL) {
		if (record->header.type != PERF_RECORD_SAMPLE)
			continue;
		require(record->words[3] == PERF_CONTEXT_USER_DEFERRED);
		find_stack(&switches, record, record->words[4]);
		cookies++;
	}
	require(cookies);
	require(!kill(subject.pid, SIGKILL));
}
