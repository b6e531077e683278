/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_USERFAULT_H
#define UNWIND_USERFAULT_H

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "runner.h"

/* Map memory at @start on which a fault, also the kernel's, waits for ever. */
static inline void map_userfault(void *start, size_t size)
{
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = {
		.range	= { (unsigned long)start, size },
		.mode	= UFFDIO_REGISTER_MODE_MISSING,
	};
	int fd = syscall(SYS_userfaultfd, O_CLOEXEC);

	if (fd < 0)
		skip("userfaultfd: %m");
	require(mmap(start, size, PROT_READ | PROT_WRITE,
		     MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == start);
	require(!ioctl(fd, UFFDIO_API, &api));
	require(!ioctl(fd, UFFDIO_REGISTER, &range));
}

#endif /* UNWIND_USERFAULT_H */
