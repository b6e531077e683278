// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/fuse.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "fuse.h"
#include "subject.h"

#define VALID_SECONDS	3600
#define FAILURE_US	20000
#define MAX_READ	(128 * 1024)

struct request {
	struct fuse_in_header header;
	union {
		struct fuse_read_in	read;
		char			name[FUSE_MIN_READ_BUFFER];
	};
};

/* The daemon's. */
static int device, content;
static struct stat identity;
static unsigned int generation, init_flags;

static void reply(const struct request *request, int error, const void *data, size_t size)
{
	struct fuse_out_header header = { sizeof(header) + size, -error, request->header.unique };
	const struct iovec parts[] = { { &header, sizeof(header) }, { (void *)data, size } };

	/* The request may have been interrupted. */
	require(writev(device, parts, ARRAY_SIZE(parts)) > 0 || errno == ENOENT);
}

static struct fuse_attr attributes(uint64_t node)
{
	return (struct fuse_attr) {
		.ino		= node,
		.mode		= (node == FUSE_ROOT_ID ? S_IFDIR : S_IFREG) | 0700,
		.nlink		= 1,
		.size		= identity.st_size,
		.mtime		= identity.st_mtim.tv_sec,
		.mtimensec	= identity.st_mtim.tv_nsec,
		.ctime		= identity.st_ctim.tv_sec,
		.ctimensec	= identity.st_ctim.tv_nsec,
	};
}

static void answer_read(struct fuse *fuse, const struct request *request)
{
	static char data[MAX_READ];
	ssize_t size;

	if (fuse->failing) {
		usleep(FAILURE_US);
		reply(request, EIO, NULL, 0);
		return;
	}
	require(request->read.size <= sizeof(data));
	size = pread(content, data, request->read.size, request->read.offset);
	require(size >= 0);
	reply(request, 0, data, size);
}

static void answer(struct fuse *fuse, const struct request *request)
{
	switch (request->header.opcode) {
	case FUSE_INIT: {
		const struct fuse_init_out out = {
			.major		= FUSE_KERNEL_VERSION,
			.minor		= FUSE_KERNEL_MINOR_VERSION,
			.max_readahead	= MAX_READ,
			.flags		= init_flags,
		};

		return reply(request, 0, &out, sizeof(out));
	}
	case FUSE_LOOKUP: {
		const uint64_t node = identity.st_ino + atoi(request->name);
		const struct fuse_entry_out out = {
			.nodeid		= node,
			.generation	= generation,
			.entry_valid	= VALID_SECONDS,
			.attr_valid	= VALID_SECONDS,
			.attr		= attributes(node),
		};

		return reply(request, 0, &out, sizeof(out));
	}
	case FUSE_GETATTR: {
		const struct fuse_attr_out out = {
			.attr_valid	= VALID_SECONDS,
			.attr		= attributes(request->header.nodeid),
		};

		return reply(request, 0, &out, sizeof(out));
	}
	case FUSE_OPEN: {
		const struct fuse_open_out out = { .open_flags = FOPEN_KEEP_CACHE | FOPEN_NOFLUSH };

		return reply(request, 0, &out, sizeof(out));
	}
	case FUSE_STATFS: {
		const struct fuse_statfs_out out = { .st.namelen = NAME_MAX };

		return reply(request, 0, &out, sizeof(out));
	}
	case FUSE_READ:
		return answer_read(fuse, request);
	case FUSE_INTERRUPT:
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
		return;
	default:
		return reply(request, EOPNOTSUPP, NULL, 0);
	}
}

static __noreturn void serve_requests(struct fuse *fuse)
{
	static struct request request;

	for (;;) {
		if (read(device, &request, sizeof(request)) < 0) {
			if (errno == ENODEV)
				_exit(KSFT_PASS);
			require(errno == EINTR || errno == ENOENT);
			continue;
		}
		fuse->reads += request.header.opcode == FUSE_READ;
		while (fuse->stalled)
			usleep(20000);
		answer(fuse, &request);
	}
}

struct fuse *fuse_mount(const char *build, const char *model, bool async_reads)
{
	int model_fd = open(model, O_RDONLY);
	struct fuse *fuse;
	char options[64];
	pid_t pid;

	require(!fstat(model_fd, &identity));
	/* Not every file system has generations. */
	ioctl(model_fd, FS_IOC_GETVERSION, &generation);
	close(model_fd);
	init_flags = async_reads ? FUSE_ASYNC_READ : 0;
	content = open_hop(build);

	device = open("/dev/fuse", O_RDWR);
	if (device < 0)
		skip("/dev/fuse: %m");
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
	scratch_mount("unwind", FUSE_DIR, "fuse", 0, options);

	fuse = mmap(NULL, sizeof(*fuse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(fuse != MAP_FAILED);
	pid = fork_helper();
	if (!pid)
		serve_requests(fuse);
	fuse->daemon = pid;
	fuse->device = device;

	/* With the only descriptor, the daemon frees all who wait for it when it ends. */
	close(device);
	close(content);
	return fuse;
}

void fuse_store(struct fuse *fuse, const char *build)
{
	static struct {
		struct fuse_out_header		header;
		struct fuse_notify_store_out	store;
		char				data[MAX_READ];
	} message;
	int daemon = syscall(SYS_pidfd_open, fuse->daemon, 0);
	int fd = syscall(SYS_pidfd_getfd, daemon, fuse->device, 0);
	ssize_t size = pread(open_hop(build), message.data, sizeof(message.data), 0);

	require(fd >= 0 && size == identity.st_size);
	message.header.len = offsetof(typeof(message), data) + size;
	message.header.error = FUSE_NOTIFY_STORE;
	message.store.nodeid = identity.st_ino;
	message.store.size = size;
	require(write(fd, &message, message.header.len) == message.header.len);
	close(fd);
}

void fuse_unmount(struct fuse *fuse)
{
	require(!kill(fuse->daemon, SIGKILL) && waitpid(fuse->daemon, NULL, 0) == fuse->daemon);
	require(!umount(FUSE_DIR));
}
