// SPDX-License-Identifier: GPL-2.0
/*
 * A task that the hung-task detector reports.
 */
#include <signal.h>
#include <sys/wait.h>

#include "../server/subject.h"
#include "files.h"
#include "userfault.h"
#include "victim.h"

#define SYSCTL_HUNG	"/proc/sys/kernel/hung_task_"

static int ends[2];

/* This keeps the pipe's mutex while it waits for the page. */
static void write_missing_page(void)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	map_userfault(page, getpagesize());
	require(write(ends[1], page, 1) == 1);
}

static __opaque void wait_for_mutex(void)
{
	note_callers();
	/* Until the other process has the mutex, this gets through. */
	for (;;)
		syscall(SYS_ioctl, ends[0], FIONREAD, &(int) { 0 });
}

CASE_IF(hung_task, !access(SYSCTL_HUNG "timeout_secs", F_OK))
{
	pid_t holder;

	log_start();
	/* Whoever watches the console would take the detector's message for a failure. */
	set_sysctl("/proc/sys/kernel/printk", "1");
	set_sysctl(SYSCTL_HUNG "panic", "0");
	set_sysctl(SYSCTL_HUNG "warnings", "-1");

	require(!pipe(ends));
	holder = fork_helper();
	if (!holder)
		write_missing_page();
	victim_start(wait_for_mutex);
	wait_until(task_state(victim->pid) == 'D' && victim->expected.nr_frames);

	set_sysctl(SYSCTL_HUNG "timeout_secs", "1");
	expect_report(log_wait(victim->pid), "hung_task", 2);
	require(task_state(victim->pid) == 'D');

	/* The detector goes on, and comes back to it. */
	expect_report(log_wait(victim->pid), "hung_task", 2);

	require(!kill(victim->pid, SIGKILL) && !kill(holder, SIGKILL));
	require(waitpid(victim->pid, NULL, 0) == victim->pid);
}
