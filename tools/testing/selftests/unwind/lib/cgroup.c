// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "cgroup.h"
#include "files.h"
#include "runner.h"

void cgroup_create(void)
{
	/* In a namespace, so that the mount goes with the case. */
	if (access(CGROUPS "/cgroup.procs", F_OK)) {
		require(!unshare(CLONE_NEWNS));
		require(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
		mount("none", CGROUPS, "cgroup2", 0, NULL);
	}
	if (write_file(CGROUPS "/cgroup.subtree_control", "+memory"))
		skip("there is no memory controller: %m");

	/* A case that failed has left it behind, with its limits. */
	rmdir(CGROUP);
	require(!mkdir(CGROUP, 0700));
}

void cgroup_enter(void)
{
	require(!write_file(CGROUP "/cgroup.procs", "0"));
}

void cgroup_remove(void)
{
	require(!rmdir(CGROUP));
}
