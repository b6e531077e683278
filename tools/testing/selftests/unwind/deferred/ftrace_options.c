// SPDX-License-Identifier: GPL-2.0
/*
 * Setting and clearing userstacktrace_delay, in one instance and in many.
 */
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "instance.h"
#include "known_syscall.h"
#include "subject.h"

#define MAX_SLOTS	(sizeof(long) * CHAR_BIT)
#define CHURN_ROUNDS	6
#define LOAD_EVENT	"syscalls:sys_enter_getppid"

/* Return: the path of @file in the extra instance @nr. The next call overwrites it. */
static const char *extra(unsigned int nr, const char *file)
{
	static char path[128];

	snprintf(path, sizeof(path), INSTANCE "_%u/%s", nr, file);
	return path;
}

static void __attribute__((__destructor__)) remove_extras(void)
{
	for (unsigned int i = 0; i < MAX_SLOTS; i++)
		rmdir(extra(i, ""));
}

static void expect_entries(unsigned int deferred, unsigned int immediate)
{
	const char *text;

	known_syscall_at_depth(0);
	text = instance_text();
	require(count_in(text, COOKIE_ENTRY) == deferred);
	require(count_in(text, STACK_ENTRY) == deferred);
	require(count_in(text, "<user stack trace>") == immediate);
	require(!strstr(text, MAP_ENTRY));
}

CASE(ftrace_independent_of_userstacktrace)
{
	watch_syscall(&ftrace_tracer, SYS_getppid, 0);
	expect_entries(1, 0);
	instance_set("options/userstacktrace", "1");
	expect_entries(2, 1);
	instance_set(DELAY_OPTION, "0");
	expect_entries(2, 2);
	instance_set("trace_options", "userstacktrace_delay");
	expect_entries(3, 3);
}

/* A new instance copies the top level's options, but it has no slot. */
CASE(ftrace_option_is_not_inherited)
{
	char value[8];

	set_sysctl(TRACEFS "/" DELAY_OPTION, "1");
	require(!mkdir(extra(0, ""), 0700));
	read_file(extra(0, DELAY_OPTION), value, sizeof(value));
	require(!strcmp(value, "0"));
	remove_extras();
}

CASE(ftrace_out_of_slots)
{
	unsigned int nr;
	char value[8];

	instance_create(0);
	instance_set(DELAY_OPTION, "0");

	for (nr = 0; ; nr++) {
		require(nr < MAX_SLOTS);
		require(!mkdir(extra(nr, ""), 0700));
		if (write_file(extra(nr, DELAY_OPTION), "1"))
			break;
	}
	require(errno == EBUSY);
	read_file(extra(nr, DELAY_OPTION), value, sizeof(value));
	require(!strcmp(value, "0"));

	/* Clearing the option frees a slot, and so does removing the instance. */
	require(!write_file(extra(0, DELAY_OPTION), "0"));
	require(!write_file(extra(nr, DELAY_OPTION), "1"));
	require(!rmdir(extra(nr - 1, "")));
	instance_set(DELAY_OPTION, "1");

	/* That is the last slot, whose bit is the sign bit of a long. */
	instance_enable("syscalls/sys_enter_getppid", NULL);
	known_syscall_at_depth(0);
	expect_next_known(&ftrace_tracer);
	remove_extras();
}

static void make_load(void)
{
	require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	for (;;) {
		getppid();
		usleep(100);
	}
}

/* The slots of the other instances change hands while this one keeps every stack. */
CASE(ftrace_instances_come_and_go)
{
	struct subject load = subject_start(make_load, false);
	unsigned int cookies = 0, stacks;
	const char *text;

	instance_create(load.tid);
	instance_set("buffer_size_kb", "8192");
	instance_set("options/overwrite", "0");
	instance_enable("syscalls/sys_enter_getppid", NULL);

	/*
	 * With two probes on the tracepoint, a third patches no kernel text.
	 * QEMU can keep running the int3 that patching puts there for a moment.
	 */
	require(!mkdir(extra(1, ""), 0700));
	require(!write_file(extra(1, "set_event"), LOAD_EVENT));
	subject_release(&load);

	for (unsigned int i = 0; i < CHURN_ROUNDS; i++) {
		require(!mkdir(extra(0, ""), 0700));
		require(!write_file(extra(0, "options/userstacktrace_maps"), "1"));
		require(!write_file(extra(0, "set_event"), LOAD_EVENT));
		for (unsigned int toggle = 0; toggle < 4 + i % 2; toggle++)
			require(!write_file(extra(0, DELAY_OPTION), toggle % 2 ? "0" : "1"));
		require(!rmdir(extra(0, "")));
	}

	require(!kill(load.pid, SIGKILL));
	require(waitpid(load.pid, NULL, 0) == load.pid);
	remove_extras();

	/* One event for each entry, so cookies and stacks take turns. */
	text = instance_text();
	stacks = count_in(text, STACK_ENTRY);
	for (uint64_t cookie; (cookie = next_cookie(&text, COOKIE_ENTRY)); cookies++)
		require(next_cookie(&text, STACK_ENTRY) == cookie);
	require(cookies && cookies == stacks);
}
