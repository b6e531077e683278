/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H
#define _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H

#define SAMPLE_SIZE	32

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

#endif

#endif /* _KERNEL_UNWIND_TESTS_CODE_SAMPLES_H */
