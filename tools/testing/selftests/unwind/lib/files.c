// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>

#include "files.h"
#include "runner.h"

void read_file(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY);
	size_t len = 0;
	ssize_t got;

	if (fd < 0)
		fail("%s: %m", path);
	while ((got = read(fd, text + len, size - 1 - len)) > 0)
		len += got;
	if (got < 0)
		fail("%s: %m", path);
	close(fd);

	text[len - (len && text[len - 1] == '\n')] = '\0';
}

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_APPEND);
	int written;

	if (fd < 0)
		return -1;
	written = dprintf(fd, "%s\n", text);
	close(fd);
	return written < 0 ? -1 : 0;
}

void set_sysctl(const char *path, const char *value)
{
	char old[64];

	read_file(path, old, sizeof(old));
	undo_later(path, old);
	if (write_file(path, value))
		fail("cannot write \"%s\" to %s: %m", value, path);
}

int temp_file(void)
{
	int fd = open(P_tmpdir, O_TMPFILE | O_RDWR, 0700);

	require(fd >= 0);
	return fd;
}

int copy_file(int from, int to)
{
	off_t offset = 0;
	ssize_t copied;

	require(!lseek(to, 0, SEEK_SET));
	while ((copied = sendfile(to, from, &offset, INT_MAX)))
		require(copied > 0);
	return to;
}

int reopen(int fd, int flags)
{
	char path[32];
	int reopened;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	reopened = open(path, flags);
	require(reopened >= 0);
	return reopened;
}

bool is_in_memory(int fd)
{
	struct statfs status;

	require(!fstatfs(fd, &status));
	return status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC;
}

void read_into_cache(const char *path)
{
	int from = open(path, O_RDONLY), to = open("/dev/null", O_WRONLY);

	if (from < 0)
		fail("%s: %m", path);
	copy_file(from, to);
	close(from);
	close(to);
}
