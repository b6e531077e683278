/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_CALLER_H
#define _TOOLS_UNWIND_CALLER_H

#include <elfutils/libdw.h>
#include <linux/unwind_rule.h>

/* What a register holds if there is no telling. */
#define CALLER_LOST	0

/* The result of a step, on a made-up machine where all registers and words differ. */
struct caller {
	u64	cfa;
	u64	sp;
	u64	ra;
	u64	fp;
	u64	aux;
	bool	signal;
};

struct caller caller_from_rule(const struct unwind_abi *abi, u64 pc,
			       const struct unwind_rule *rule);
struct caller caller_from_libdw(const struct unwind_abi *abi, u64 pc, Dwarf_Frame *frame);

#endif /* _TOOLS_UNWIND_CALLER_H */
