/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the shared tables know a file by, and a rule in it.
 *
 * An ID stands for the contents of one file, and is never used again. Its low bits are
 * zero, and hold all else that a rule depends on:
 *
 *	 63                          8 7         2       1          0
 *	+-----------------------------+-----------+-------------+--------+
 *	| the file's ID               |  methods  | interrupted | compat |
 *	+-----------------------------+-----------+-------------+--------+
 *
 * With the methods in the key, a change of the sysctl needs no flush. "Compat" is for a
 * task with 32-bit words, which reads the same bytes differently.
 */
#ifndef _KERNEL_UNWIND_USER_KEY_H
#define _KERNEL_UNWIND_USER_KEY_H

#include <linux/bits.h>
#include <linux/hash.h>
#include <linux/unwind_rule.h>

#define UNWIND_KEY_COMPAT		BIT(0)
#define UNWIND_KEY_INTERRUPTED		BIT(1)
#define UNWIND_KEY_METHODS(methods)	((methods) << 2)
#define UNWIND_ID_STEP			BIT(8)

/* Nothing is ever stored under this ID. It is for bytes that a process can change. */
#define UNWIND_ID_UNSHARED		(1 * UNWIND_ID_STEP)
/* This one stands for all code that can have no tables, whose rule is always the same. */
#define UNWIND_ID_NO_TABLES		(2 * UNWIND_ID_STEP)
/* Files count up from here. The ID of a vDSO is its image's address in the kernel. */
#define UNWIND_ID_FIRST_FILE		(3 * UNWIND_ID_STEP)

/* Return: the key of what depends only on a file and on the kind of task that runs it. */
static inline u64 unwind_file_key(u64 id, const struct unwind_abi *abi)
{
	return abi->word_size == sizeof(long) ? id : id | UNWIND_KEY_COMPAT;
}

/**
 * struct unwind_key - what a rule is cached under
 * @id: as in the diagram
 * @pos: for a row, the offset of the address in the file. For a single address, the same as
 *	 unwind_key_spread() gives it.
 */
struct unwind_key {
	u64	id;
	u64	pos;
};

/*
 * Return: a value whose top bits are a hash of both, and that is different for each offset.
 * It is linear, so the loop over frames gets it from an address in two instructions.
 */
static __always_inline u64 unwind_key_spread(u64 id, u64 offset)
{
	return (id * GOLDEN_RATIO_64 + offset) * GOLDEN_RATIO_64;
}

#endif /* _KERNEL_UNWIND_USER_KEY_H */
