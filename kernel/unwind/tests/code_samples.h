/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H
#define _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H

#define SAMPLE_SIZE	32

/* For struct popped_sample: its code's size, the slot's offset from SP, and %rax in DWARF. */
#define POPPED_SIZE	320
#define POPPED_SLOT	8
#define POPPED_REG	0

#ifndef __ASSEMBLER__

#include <linux/types.h>

/**
 * struct code_sample - a function that opens a frame and makes one call
 * @code: its instructions
 * @at_call: the offset of the call
 * @after_call: that of the return address which the call leaves
 * @at_return: that of the return instruction, if it has one
 * @frame_size: the caller's SP, less its own at the call
 */
struct code_sample {
	u8	code[SAMPLE_SIZE];
	u8	at_call;
	u8	after_call;
	u8	at_return;
	u8	frame_size;
};

extern const struct code_sample unwind_sample_plain, unwind_sample_larger, unwind_sample_noreturn;

/**
 * struct popped_sample - a subroutine of a JIT for x86-64, which has popped its return address
 * @code: its instructions, which move that from a slot in the caller's frame to a register
 * @in_register: the offset from which on the slot has something else
 */
struct popped_sample {
	u8	code[POPPED_SIZE];
	u8	in_register;
};

extern const struct popped_sample unwind_sample_popped;

#endif

#endif /* _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H */
