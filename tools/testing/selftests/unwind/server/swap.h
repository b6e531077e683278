/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_SWAP_H
#define UNWIND_SWAP_H

#include "subject.h"

/* Leave the library's frames only in swap. The subject was started with IN_CGROUP. */
void swap_out_frames(struct subject *subject);

/* Job: the page of those frames is still not mapped. */
void expect_frames_unmapped(void);

#endif /* UNWIND_SWAP_H */
