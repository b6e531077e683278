/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_FUZZ_MUTATE_H
#define _TOOLS_UNWIND_FUZZ_MUTATE_H

size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/*
 * An input is a few bytes that steer the test, and a file. Left to itself, libFuzzer would
 * seldom touch those @head_size bytes, and would often shift the rest of the file, which
 * breaks every offset in it. Return: the new size.
 */
static inline size_t mutate(u8 *data, size_t size, size_t max_size, unsigned int seed,
			    size_t head_size)
{
	size_t start = 0, len = head_size;

	if (size <= head_size || seed % 4 == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	if (seed % 4 != 1) {
		start = seed / 4 % size;
		len = min(size - start, head_size);
	}
	LLVMFuzzerMutate(data + start, len, len);
	return size;
}

#endif /* _TOOLS_UNWIND_FUZZ_MUTATE_H */
