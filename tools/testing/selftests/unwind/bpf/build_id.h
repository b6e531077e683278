/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BUILD_ID_H
#define UNWIND_BUILD_ID_H

#include <linux/bpf.h>
#include <stdbool.h>

/* Return: whether @frame has the build ID and the file offset of the program's address @ip. */
bool is_frame(const struct bpf_stack_build_id *frame, unsigned long ip);

#endif /* UNWIND_BUILD_ID_H */
