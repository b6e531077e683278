// SPDX-License-Identifier: GPL-2.0
/*
 * The userstacktrace trigger: a whole stack for one event, and none for the others.
 */
#include "instance.h"
#include "known_syscall.h"

#define TRIGGER		"events/syscalls/sys_enter_getpgid/trigger"
#define OTHER_TRIGGER	"events/syscalls/sys_enter_getppid/trigger"

static void start(void)
{
	instance_create(0);
	instance_set(DELAY_OPTION, "0");
	instance_enable("syscalls/sys_enter_getpgid", NULL);
	instance_enable("syscalls/sys_enter_getppid", NULL);
}

static void expect_stacks(unsigned int count)
{
	const char *text = instance_text();

	require(count_in(text, COOKIE_ENTRY) == count);
	require(count_in(text, STACK_ENTRY) == count);
}

CASE(trigger_gives_one_event_its_stack)
{
	const char *text, *event;
	struct trace trace;

	start();
	instance_set(OTHER_TRIGGER, "userstacktrace");
	instance_set("options/userstacktrace_maps", "1");
	syscall(SYS_getpgid, 0);
	known_syscall_at_depth(20);
	syscall(SYS_getpgid, 0);
	expect_stacks(1);

	text = instance_text();
	event = strstr(text, "sys_getppid(");
	require(event && count_in(text, "sys_getpgid(") == 2 && strstr(text, MAP_ENTRY));
	require(find_stack(text, next_cookie(&event, COOKIE_ENTRY), &trace));
	expect_known(&trace, 0);
}

CASE(trigger_with_count_and_filter)
{
	char text[128];

	start();
	instance_set(TRIGGER, "userstacktrace:2 if pid == 1");
	read_file(INSTANCE "/" TRIGGER, text, sizeof(text));
	require(!strcmp(text, "userstacktrace:count=2 if pid == 1"));

	syscall(SYS_getpgid, 0);
	expect_stacks(0);
	for (int i = 0; i < 3; i++)
		syscall(SYS_getpgid, 1);
	expect_stacks(2);
}

CASE(trigger_beside_the_kernels)
{
	start();
	instance_set(TRIGGER, "userstacktrace");
	instance_set(TRIGGER, "stacktrace");
	require(write_file(INSTANCE "/" TRIGGER, "userstacktrace") && errno == EEXIST);

	syscall(SYS_getpgid, 0);
	instance_set(TRIGGER, "!userstacktrace");
	syscall(SYS_getpgid, 0);
	expect_stacks(1);
	require(count_in(instance_text(), "<stack trace>") == 2);
}

/* They share one deferred-work slot, which has to stay until the last of them goes. */
CASE(trigger_outlasts_option_and_other_triggers)
{
	start();
	instance_set(DELAY_OPTION, "1");
	instance_set(TRIGGER, "userstacktrace");
	instance_set(OTHER_TRIGGER, "userstacktrace");
	instance_set(DELAY_OPTION, "0");
	instance_set(OTHER_TRIGGER, "!userstacktrace");
	syscall(SYS_getpgid, 0);
	expect_stacks(1);

	instance_set(DELAY_OPTION, "1");
	instance_set(TRIGGER, "!userstacktrace");
	syscall(SYS_getppid);
	expect_stacks(2);
}
