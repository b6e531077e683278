/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_FUZZ_WALK_H
#define UNWIND_FUZZ_WALK_H

#define MAX_FRAMES	510
#define JIT_ADDR	0x100000UL
#define JIT_OBJECTS	200
#define FILE_ADDR	0x400000UL
#define FILE_MAX	(4 * PAGE_SIZE)
#define STACK_ADDR	0x7000000UL
#define STACK_SIZE	2048

/* The layout of an input. */
struct process {
	/* Which reads fail or give other bytes, in the last of the traces. */
	u8	first_failure, failures, fault_result;
	u8	changed_read, changed_byte, change;
	u8	is_exiting, has_few_keys, is_32bit, syscall_nr;
	u8	methods, header_flags, text_flags, lock_seq_step;
	u16	room;
	u64	regs[17];
	u64	stack[STACK_SIZE / sizeof(u64)];
	u8	file[];
} __packed;

#endif /* UNWIND_FUZZ_WALK_H */
