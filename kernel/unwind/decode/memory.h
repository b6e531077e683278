/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way in which decoders read memory, be it the user's or the kernel's.
 */
#ifndef _KERNEL_UNWIND_MEMORY_H
#define _KERNEL_UNWIND_MEMORY_H

#include <linux/compiler.h>
#include <linux/errno.h>
#include <linux/kconfig.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/uaccess.h>

/**
 * struct unwind_memory - the memory that one trace reads, and its budgets
 * @is_kernel: addresses are mapped kernel memory, and no budget applies
 * @faults_left: how many more pages may be faulted in
 * @work_left: how many more bytes of tables may be read
 */
struct unwind_memory {
	bool		is_kernel;
	unsigned int	faults_left;
	unsigned int	work_left;
};

/* What a read costs besides its bytes, so that tiny reads use up the budget too. */
#define UNWIND_READ_OVERHEAD	64

/*
 * Copy from the current task's memory. Return: 0, -EFAULT if it cannot be read,
 * or -E2BIG if the trace has spent a budget.
 */
int unwind_user_read(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len);

/* The same for a resident word, without the cost of a copy. Return: whether it worked. */
static __always_inline bool unwind_user_try_read(struct unwind_memory *mem, void *dst,
						 unsigned long addr, u32 len)
{
	if (!__builtin_constant_p(len) || (len != sizeof(u32) && len != sizeof(u64)) ||
	    mem->work_left < len + UNWIND_READ_OVERHEAD)
		return false;

	if (len == sizeof(u32) ? get_user(*(u32 *)dst, (const u32 __user *)addr) :
				 get_user(*(u64 *)dst, (const u64 __user *)addr))
		return false;

	mem->work_left -= len + UNWIND_READ_OVERHEAD;
	return true;
}

/* The bytes that a table may occupy. */
struct unwind_span {
	unsigned long	addr;
	u32		size;
};

/*
 * Copy @len bytes from @offset in @span. Two reads of the same bytes may differ.
 * Return: as unwind_user_read(), or -EINVAL if the bytes are not all in @span.
 */
static __always_inline int unwind_span_read(struct unwind_memory *mem,
					    const struct unwind_span *span,
					    u64 offset, void *dst, u32 len)
{
	unsigned long addr = span->addr + offset;

	if (unlikely(offset > span->size || len > span->size - offset))
		return -EINVAL;

	if (!IS_ENABLED(CONFIG_UNWIND_USER) || mem->is_kernel) {
		memcpy(dst, (const void *)addr, len);
		return 0;
	}

	if (likely(unwind_user_try_read(mem, dst, addr, len)))
		return 0;
	return unwind_user_read(mem, dst, addr, len);
}

#endif /* _KERNEL_UNWIND_MEMORY_H */
