// SPDX-License-Identifier: GPL-2.0
/*
 * File systems go away while their tables are being fetched: a tmpfs, and the ext4
 * on $SCRATCH_DEV if there is one. A fetch may delay an unmount, but not for good.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "files.h"
#include "stress.h"

#define MOUNT_POINT	"/mnt"

static struct hop_lib lib;
static int lib_fd, arrival[2];

/* Each write makes the next trace read the tables, which the eviction has taken. */
static void keep_fetching(const struct hop *unused)
{
	const off_t size = lseek(lib_fd, 0, SEEK_END);

	require(write(arrival[1], "", 1) == 1);
	do {
		require(pwrite(lib_fd, "", 1, 4 << 20) == 1);
		madvise((void *)lib.object.dlpi_addr, size, MADV_DONTNEED);
		posix_fadvise(lib_fd, 0, size, POSIX_FADV_DONTNEED);
		syscall(SYS_getppid);
	} while (rand() % 4);
	_exit(KSFT_PASS);
}

static pid_t start_user(void)
{
	pid_t child;
	char byte;

	require(!pipe(arrival));
	child = fork();
	require(child >= 0);
	if (!child) {
		srand(getpid());
		lib_fd = copy_file(open_hop("small"), open(MOUNT_POINT, O_TMPFILE | O_RDWR, 0700));
		require(!fdatasync(lib_fd));
		lib = load_hop_fd(lib_fd);
		lib.fn(&(const struct hop) { keep_fetching });
	}
	close(arrival[1]);
	require(read(arrival[0], &byte, 1) == 1);
	close(arrival[0]);
	return child;
}

CASE(unmounted_tables)
{
	const char *device = getenv("SCRATCH_DEV");
	unsigned int mounts = 0, refusals = 0;

	require(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	srand(getpid());

	do {
		bool lazy = rand() % 2, on_disk = device && rand() % 4;
		pid_t user;

		require(!mount(on_disk ? device : "none", MOUNT_POINT, on_disk ? "ext4" : "tmpfs",
			       0, NULL));
		user = start_user();

		/* After a lazy unmount, a fetch may be the file system's last user. */
		require(!lazy || !umount2(MOUNT_POINT, MNT_DETACH));
		usleep(rand() % 100000);
		require(!kill(user, SIGKILL) && waitpid(user, NULL, 0) == user);
		for (; !lazy && umount(MOUNT_POINT); refusals++) {
			require(errno == EBUSY);
			usleep(10000);
		}
		mounts++;
	} while (keep_going());
	ksft_print_msg("%u unmounts, and %u refusals\n", mounts, refusals);
}
