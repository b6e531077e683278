// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "sleeper.h"

struct sleeper *me;

struct sleeper *sleeper_fork(void (*body)(void))
{
	struct sleeper *sleeper = mmap(NULL, sizeof(*sleeper), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid;

	require(sleeper != MAP_FAILED);
	sleeper->wake_fd = eventfd(0, 0);
	require(sleeper->wake_fd >= 0);

	pid = fork();
	require(pid >= 0);
	if (!pid) {
		me = sleeper;
		require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
		body();
		_exit(KSFT_PASS);
	}
	sleeper->pid = pid;
	return sleeper;
}

struct sleeper *sleeper_start(void (*body)(void))
{
	struct sleeper *sleeper = sleeper_fork(body);

	wait_for_syscall(sleeper->pid, SYS_epoll_pwait);
	return sleeper;
}

/* Only epoll_pwait() looks at the further arguments. */
__opaque long nap(struct stack *callers, long nr, long arg0, long arg1)
{
	long ret;

	if (!callers->nr)
		stack_add_callers(callers);
	ret = syscall(nr, arg0, arg1, 1, -1, NULL, 0);
	keep_frame();
	return ret;
}

/* A debugger's stop, or the freezer, makes this system call fail with EINTR. */
__opaque void doze(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);
	eventfd_t count;

	require(!epoll_ctl(fd, EPOLL_CTL_ADD, me->wake_fd, &event));
	me->callers.nr = 0;
	require(nap(&me->callers, SYS_epoll_pwait, fd, (long)&event) == 1);
	require(!eventfd_read(me->wake_fd, &count));
	close(fd);
}

__opaque void doze_below(unsigned int depth)
{
	if (depth)
		doze_below(depth - 1);
	else
		doze();
	keep_frame();
}

void sleeper_wake(struct sleeper *sleeper)
{
	require(!eventfd_write(sleeper->wake_fd, 1));
}

void expect_napping(struct sleeper *sleeper)
{
	struct user_stack got;

	get_user_stack(sleeper->pid, &got);
	expect_stack(&got, NAP_FRAMES, &sleeper->callers);
}

void make_anonymous(const void *function)
{
	void *start = (void *)((unsigned long)function & -getpagesize());
	size_t size = (function + 256 - start + getpagesize() - 1) & -getpagesize();
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(copy != MAP_FAILED);
	memcpy(copy, start, size);
	require(!mprotect(copy, size, PROT_READ | PROT_EXEC));
	require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start);
}
