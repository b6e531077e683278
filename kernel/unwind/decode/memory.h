/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way in which decoders read, be it from a file, a task or the kernel.
 */
#ifndef _KERNEL_UNWIND_MEMORY_H
#define _KERNEL_UNWIND_MEMORY_H

#include <linux/compiler.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/types.h>

/**
 * struct unwind_memory - the bytes that a decoder reads, and its budget
 * @window_start: the first of the addresses whose bytes are in kernel memory now
 * @window_size: how many of those there are
 * @window_bias: what to add to such an address to get a pointer
 * @work_left: about how many more instructions the decoder may run
 * @read: copies bytes from outside the window, and may move the window. It
 *	  returns 0, -EAGAIN if they are not in memory now, -EFAULT if they cannot be
 *	  read, -EINVAL if there are none at that address, or -E2BIG if the budget is
 *	  spent.
 */
struct unwind_memory {
	unsigned long	window_start;
	unsigned long	window_size;
	unsigned long	window_bias;
	long		work_left;
	int		(*read)(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len);
};

/* Addresses are those of mapped kernel memory, and there is no budget. */
#define UNWIND_KERNEL_MEMORY	{ .window_size = ULONG_MAX, .work_left = LONG_MAX }

/* Take @work out of the budget. Return: 0, or -E2BIG if there was not that much. */
static inline int unwind_spend(struct unwind_memory *mem, long work)
{
	mem->work_left -= work;
	return mem->work_left < 0 ? -E2BIG : 0;
}

/*
 * Return: all ones if the @len bytes at @offset lie within @size bytes, or else zero. Unlike a
 * comparison, this also holds after a mispredicted branch; see array_index_nospec().
 */
static __always_inline unsigned long unwind_range_mask(unsigned long offset, unsigned long len,
						       unsigned long size)
{
	return array_index_mask_nospec(offset, size) & ~array_index_mask_nospec(size - offset, len);
}

/* Two reads of the same bytes may differ. Return: as &unwind_memory.read. */
static __always_inline int unwind_read(struct unwind_memory *mem, void *dst,
				       unsigned long addr, u32 len)
{
	unsigned long offset = addr - mem->window_start, src = addr + mem->window_bias;

	if (unlikely(offset >= mem->window_size || len > mem->window_size - offset))
		return mem->read(mem, dst, addr, len);

	/* Mask the pointer, not the offset: an empty window has no byte that may be read. */
	src &= unwind_range_mask(offset, len, mem->window_size);
	memcpy(dst, (const void *)src, len);
	/* Keep the compiler from going back to the original, which can change. */
	barrier();
	return 0;
}

/* The bytes that a table may occupy. */
struct unwind_span {
	unsigned long	addr;
	u32		size;
};

/* Return: as unwind_read(), or -EINVAL if the bytes are not all in @span. */
static __always_inline int unwind_span_read(struct unwind_memory *mem,
					    const struct unwind_span *span,
					    u64 offset, void *dst, u32 len)
{
	if (unlikely(offset > span->size || len > span->size - offset))
		return -EINVAL;

	return unwind_read(mem, dst, span->addr + offset, len);
}

#endif /* _KERNEL_UNWIND_MEMORY_H */
