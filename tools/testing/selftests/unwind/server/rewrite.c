// SPDX-License-Identifier: GPL-2.0
/*
 * A file's rules last for as long as its bytes do, in whatever way those are replaced.
 *
 * The libraries "small" and "big" have one size and their code at the same offsets, so a rule
 * that is left over from the one gives a wrong frame in the other.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/aio_abi.h>
#include <linux/f2fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "files.h"
#include "fuse.h"
#include "subject.h"

#define LIB		SCRATCH "/lib"

/* If /var/tmp is mounted from this machine's own NFS server: the directory that it serves. */
#define EXPORT		getenv("UNWIND_NFS_EXPORT")

/* Writes that keep a slow disk busy ahead of the one that matters. */
#define FILLERS		48
#define BLOCK		4096

static void trace_new_process(const char *path)
{
	struct subject *subject = subject_start(path, 0);

	expect_whole(subject);
	subject_kill(subject);
}

/* Return: a process that runs LIB, whose rules are cached. */
static struct subject *start_small(void)
{
	struct subject *subject;

	scratch_create();
	subject = subject_start(install("small", LIB), 0);
	expect_whole(subject);
	return subject;
}

/* Return: libhop_big.so in memory that suits O_DIRECT, and its @size in whole blocks. */
static void *read_big(size_t *size)
{
	int fd = open_hop("big");
	void *data;

	*size = (lseek(fd, 0, SEEK_END) + BLOCK - 1) & -BLOCK;
	data = aligned_alloc(BLOCK, *size);
	require(data && pread(fd, memset(data, 0, *size), *size, 0) > 0);
	return data;
}

CASE(rewritten_while_open)
{
	struct subject *old = start_small();
	int fd = open(LIB, O_WRONLY);

	expect_whole(old);
	subject_kill(old);
	copy_file(open_hop("big"), fd);
	trace_new_process(LIB);
}

/* This is a clone on btrfs and XFS. */
CASE(rewritten_by_copy_file_range)
{
	int from, to;

	subject_kill(start_small());
	from = open(install("big", SCRATCH "/other"), O_RDONLY);
	to = open(LIB, O_WRONLY);
	require(copy_file_range(from, NULL, to, NULL, INT_MAX, 0) == lseek(from, 0, SEEK_END));
	trace_new_process(LIB);
}

static void submit_write(aio_context_t context, int fd, const void *data, size_t size, off_t offset)
{
	struct iocb request = {
		.aio_lio_opcode	= IOCB_CMD_PWRITE,
		.aio_fildes	= fd,
		.aio_buf	= (unsigned long)data,
		.aio_nbytes	= size,
		.aio_offset	= offset,
	}, *list = &request;

	require(syscall(SYS_io_submit, context, 1, &list) == 1);
}

/* Only a slow disk lets a trace read the old bytes again while the write is on its way. */
CASE(rewritten_by_asynchronous_direct_io)
{
	struct io_event events[FILLERS + 1];
	aio_context_t context = 0;
	struct subject *old;
	int fd, filler;
	size_t size;
	void *data = read_big(&size);

	/* A write that has to extend a file or fill a hole may be made synchronous. */
	scratch_create();
	fd = open(install("small", LIB), O_WRONLY | O_APPEND);
	require(write(fd, data, size - lseek(fd, 0, SEEK_END)) >= 0 && !fsync(fd) && !close(fd));
	filler = open(SCRATCH "/filler", O_WRONLY | O_CREAT, 0600);
	for (int i = 0; i < 2 * FILLERS; i++)
		require(write(filler, data, BLOCK) == BLOCK);
	require(!fsync(filler) && !fcntl(filler, F_SETFL, O_DIRECT));

	old = subject_start(LIB, 0);
	expect_whole(old);

	fd = open(LIB, O_WRONLY | O_DIRECT);
	require(!syscall(SYS_io_setup, ARRAY_SIZE(events), &context));
	for (int i = 0; i < FILLERS; i++)
		submit_write(context, filler, data, BLOCK, 2 * i * BLOCK);
	submit_write(context, fd, data, size, 0);

	/* Either library's rules would be right for this trace, so it is not checked. */
	subject_call(old, 1);
	subject_kill(old);

	require(syscall(SYS_io_getevents, context, ARRAY_SIZE(events), ARRAY_SIZE(events), events,
			NULL) == ARRAY_SIZE(events));
	for (int i = 0; i < ARRAY_SIZE(events); i++)
		require(events[i].res > 0);
	trace_new_process(LIB);
}

CASE(rewritten_by_fuse_daemon)
{
	struct fuse *fuse;

	scratch_create();
	fuse = fuse_mount("small", hop_path("small"), true);
	trace_new_process(FUSE_FILE);
	fuse_store(fuse, "big");
	trace_new_process(FUSE_FILE);
}

static bool is_on_f2fs(void)
{
	struct statfs fs;

	return !statfs("/var/tmp", &fs) && fs.f_type == F2FS_SUPER_MAGIC;
}

/* f2fs copies blocks that are in a checkpoint from folio to folio. */
CASE_IF(rewritten_by_f2fs_move_range, is_on_f2fs())
{
	struct f2fs_move_range range = {};
	int from;

	subject_kill(start_small());
	range.dst_fd = open(LIB, O_WRONLY);
	from = copy_file(open_hop("big"), open(SCRATCH "/other", O_RDWR | O_CREAT, 0600));
	require(!syncfs(from) && !ioctl(from, F2FS_IOC_MOVE_RANGE, &range));
	trace_new_process(LIB);
}

/* Leave the client with the new file's times and the old one's pages, and trace it so. */
static struct subject *rewrite_on_server(void)
{
	struct subject *old = start_small();
	char path[PATH_MAX];
	struct statx stat;

	snprintf(path, sizeof(path), "%s/" SCRATCH_NAME "/lib", EXPORT);
	install("big", path);
	require(!statx(AT_FDCWD, LIB, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &stat));
	expect_whole(old);
	return old;
}

CASE_IF(rewritten_on_server, EXPORT)
{
	subject_kill(rewrite_on_server());
	trace_new_process(LIB);
}

/* The client then has nothing to invalidate. */
CASE_IF(rewritten_on_server_and_evicted, EXPORT)
{
	struct subject *old = rewrite_on_server();

	subject_run(old, evict_library);
	subject_kill(old);
	require(!write_file("/proc/sys/vm/drop_caches", "1"));
	trace_new_process(LIB);
}

/* An NFS client cannot tell such a change from a write, and drops its pages. */
CASE_IF(new_attributes_keep_the_rules, !EXPORT)
{
	struct subject *subject = start_small();
	int fd;

	/* Let the clock that file times come from move on. */
	usleep(20000);
	require(!link(LIB, SCRATCH "/link") && !rename(SCRATCH "/link", LIB "2"));
	require(!unlink(LIB "2") && !chmod(LIB, 0755) && !chown(LIB, 1, 1));

	/* As touch(1) does. */
	fd = open(LIB, O_WRONLY);
	require(!futimens(fd, NULL) && !close(fd));

	require(subject_trace(subject) && !subject->trace.end.misses);
}
