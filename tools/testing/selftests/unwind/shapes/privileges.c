// SPDX-License-Identifier: GPL-2.0
/*
 * A deferred trace shows nothing to whoever may not see it.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "files.h"
#include "shape.h"

#define SYSCTL_PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define NOBODY		65534

static void become_nobody(void)
{
	require(!setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY));
}

static bool may_trace(pid_t pid, int cpu, bool in_kernel)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS, .sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN, .exclude_kernel = !in_kernel,
		.exclude_callchain_kernel = !in_kernel, .defer_callchain = 1, .defer_output = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	require(fd >= 0 || errno == EACCES);
	return fd >= 0;
}

CASE(perf_event_paranoid)
{
	set_sysctl(SYSCTL_PARANOID, "2");
	require(may_trace(getppid(), -1, true) && may_trace(-1, 0, true));

	become_nobody();
	require(may_trace(0, -1, false));
	require(!may_trace(0, -1, true));
	require(!may_trace(getppid(), -1, false));
	require(!may_trace(-1, 0, false));
}

/* Return: the traces of nobody's execveat() of a file of root's with @mode, and of its exit. */
static unsigned int traces_across_exec(mode_t mode)
{
	int program = copy_file(open("/bin/true", O_RDONLY), temp_file()), start[2];
	unsigned int count = 0;
	struct capture capture;
	struct statvfs mount;
	struct trace trace;
	uint64_t events;
	char text[64];
	pid_t child;

	require(!fchmod(program, mode) && !fstatvfs(program, &mount) && !pipe(start));
	if (mount.f_flag & ST_NOSUID)
		skip("temporary files cannot be setuid");

	/* A file that is open for writing cannot be executed. */
	snprintf(text, sizeof(text), "/proc/self/fd/%d", program);
	require(dup2(open(text, O_RDONLY), program) == program);

	child = fork();
	if (!child) {
		require(read(start[0], text, 1) == 1);
		become_nobody();
		syscall(SYS_execveat, program, "", (char *[]){ "true", NULL }, NULL, AT_EMPTY_PATH);
		fail("execveat: %m");
	}

	snprintf(text, sizeof(text), "id == %d || id == %d", SYS_execveat, SYS_exit_group);
	capture_open(&capture, tracepoint_event("raw_syscalls/sys_enter"), text, child);
	require(write(start[1], text, 1) == 1);
	require_child_passed(child);

	/* Rarely, an event that is opened on so new a child never counts, and asks for no trace. */
	require(read(capture.fd, &events, sizeof(events)) == sizeof(events));
	if (!events)
		return traces_across_exec(mode);

	while (capture_read(&capture, &trace)) {
		struct dl_phdr_info object;

		/* The first is still that of this program. */
		for (unsigned int i = 0; !count && i < trace.nr; i++)
			require(find_object(trace.ip[i], &object));
		count++;
	}
	return count;
}

CASE(setuid_exec)
{
	require(traces_across_exec(0755) == 2);
	require(traces_across_exec(S_ISUID | 0755) == 1);
}
