/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A memory cgroup for one child of a case.
 */
#ifndef UNWIND_CGROUP_H
#define UNWIND_CGROUP_H

#define CGROUPS	"/sys/fs/cgroup"
#define CGROUP	CGROUPS "/unwind_selftest"

/* Make CGROUP, or skip the case if there is no memory controller. */
void cgroup_create(void);

/* Move the calling process into it. */
void cgroup_enter(void);

/* Once that process has gone. */
void cgroup_remove(void);

#endif /* UNWIND_CGROUP_H */
