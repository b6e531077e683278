// SPDX-License-Identifier: GPL-2.0
/*
 * The task whose allocation calls the OOM killer of a memory cgroup.
 */
#include <signal.h>
#include <sys/mman.h>

#include "cgroup.h"
#include "files.h"
#include "victim.h"

#define TOO_MUCH	(256 << 20)
#define HAS_MEMCG	(!access(TRACEFS "/events/memcg", F_OK))

static __opaque void fault_pages_in(void)
{
	char *memory = mmap(NULL, TOO_MUCH, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	note_callers();
	cgroup_enter();
	for (size_t i = 0; i < TOO_MUCH; i += 4096)
		memory[i] = 1;
}

/* This holds the mmap lock. */
static __opaque void populate(void)
{
	note_callers();
	cgroup_enter();
	require(mmap(NULL, TOO_MUCH, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		     -1, 0) != MAP_FAILED);
}

static void expect_oom(void (*body)(void), unsigned int top)
{
	log_start();
	cgroup_create();
	require(!write_file(CGROUP "/memory.max", "8M"));
	/* A kernel without swap has no such file. */
	write_file(CGROUP "/memory.swap.max", "0");

	require(victim_run(body) == SIGKILL);
	cgroup_remove();
	expect_report(log_find(victim->pid), "oom", top);
}

CASE_IF(oom_in_page_fault, HAS_MEMCG)
{
	expect_oom(fault_pages_in, 1);
}

CASE_IF(oom_in_system_call, HAS_MEMCG)
{
	expect_oom(populate, 2);
}
