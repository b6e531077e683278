// SPDX-License-Identifier: GPL-2.0
/*
 * Only who may attach with ptrace can read a stack, whenever the file was opened.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "files.h"
#include "sleeper.h"

#define NOBODY		65534
#define EXEC_ROUNDS	5

/* The caller can get root back only if @saved_uid is 0. */
static void become_nobody(uid_t saved_uid)
{
	require(!setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, saved_uid));
	require(!prctl(PR_SET_DUMPABLE, 1));
}

/* Root's rights come back for the end of the case, or its children would outlive it. */
static void become_root(void)
{
	require(!setresuid(0, 0, 0));
}

static void settle_as_nobody(void)
{
	become_nobody(NOBODY);
	require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	/* For Yama, if the kernel has it. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

static void doze_as_nobody(void)
{
	settle_as_nobody();
	doze();
}

static int try_read(int fd)
{
	struct user_stack got;

	require(fd >= 0);
	return read_user_stack(fd, &got);
}

CASE(same_user)
{
	struct sleeper *sleeper = sleeper_start(doze_as_nobody);

	become_nobody(0);
	expect_napping(sleeper);
}

CASE(other_user)
{
	struct sleeper *sleeper = sleeper_start(doze);

	become_nobody(0);
	require(open_user_stack(sleeper->pid) < 0 && errno == EACCES);
	become_root();
}

/* Root gets past the file's mode, and CAP_PERFMON is enough for /proc/PID/maps. */
CASE(all_capabilities_but_ptrace)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];
	struct sleeper *sleeper = sleeper_start(doze_as_nobody);

	require(!syscall(SYS_capget, &header, caps));
	caps[CAP_TO_INDEX(CAP_SYS_PTRACE)].effective &= ~CAP_TO_MASK(CAP_SYS_PTRACE);
	require(!syscall(SYS_capset, &header, caps));
	require(open_user_stack(sleeper->pid) < 0 && errno == EACCES);
}

CASE(reader_has_lost_its_rights)
{
	int fd = open_user_stack(sleeper_start(doze)->pid);

	require(!try_read(fd));
	become_nobody(0);
	require(try_read(fd) == EACCES);
	become_root();
}

static void doze_and_hide(void)
{
	doze_as_nobody();
	require(!prctl(PR_SET_DUMPABLE, 0));
	require(!raise(SIGSTOP));
}

CASE(opener_has_lost_its_rights)
{
	struct sleeper *sleeper = sleeper_start(doze_and_hide);
	int fd;

	become_nobody(0);
	fd = open_user_stack(sleeper->pid);
	require(!try_read(fd));

	sleeper_wake(sleeper);
	require(waitpid(sleeper->pid, NULL, WUNTRACED) == sleeper->pid);
	require(try_read(fd) == EACCES);

	/* As if the descriptor had been handed to a setuid program. */
	become_root();
	require(try_read(fd) == EACCES);
	require(!try_read(open_user_stack(sleeper->pid)));
}

static int setuid_program;

static void make_setuid_program(void)
{
	char path[PATH_MAX] = "";
	struct statvfs fs;
	int copy;

	require(readlink("/proc/self/exe", path, sizeof(path) - 32) > 0);
	strcpy(strrchr(path, '/'), "/hung_server");

	copy = copy_file(open(path, O_RDONLY), temp_file());
	require(!fchmod(copy, 04755) && !fstatvfs(copy, &fs));
	if (fs.f_flag & (ST_NOSUID | ST_NOEXEC))
		skip(P_tmpdir " allows no setuid programs");
	setuid_program = reopen(copy, O_RDONLY);
	close(copy);
}

static void doze_and_exec(void)
{
	static char * const argv[] = { "hung_server", "--pause", NULL };

	doze_as_nobody();
	fexecve(setuid_program, argv, environ);
	fail("cannot execute the setuid program: %m");
}

static void end_setuid_program(struct sleeper *sleeper)
{
	require(!kill(sleeper->pid, SIGKILL));
	require(waitpid(sleeper->pid, NULL, 0) == sleeper->pid);
}

/* The new program is a file without a name, and the old one is not. */
CASE(setuid_exec_while_reading)
{
	static char text[1 << 16];

	make_setuid_program();
	for (int round = 0; round < EXEC_ROUNDS; round++) {
		struct sleeper *sleeper = sleeper_start(doze_and_exec);
		ssize_t len;
		int fd;

		become_nobody(0);
		fd = open_user_stack(sleeper->pid);
		require(!try_read(fd));

		sleeper_wake(sleeper);
		while ((len = pread(fd, text, sizeof(text), 0)) > 0 || errno == EBUSY)
			require(len < 0 || !memmem(text, len, "(deleted)", 9));
		require(errno == EACCES);

		become_root();
		wait_for_syscall(sleeper->pid, SYS_rt_sigsuspend);
		require(try_read(fd) == EACCES);
		end_setuid_program(sleeper);
	}
}

CASE(descriptor_is_for_one_program)
{
	struct sleeper *sleeper;
	int fd;

	make_setuid_program();
	sleeper = sleeper_start(doze_and_exec);
	fd = open_user_stack(sleeper->pid);
	require(!try_read(fd));

	sleeper_wake(sleeper);
	wait_for_syscall(sleeper->pid, SYS_rt_sigsuspend);
	require(try_read(fd) == ESTALE);
	require(!try_read(open_user_stack(sleeper->pid)));
	end_setuid_program(sleeper);
}
