/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts about the functions that hop_macro.S makes. HOP_CFI is their state at the call
 * if SIZE is 0, as call frame instructions for a CIE whose data alignment is -8.
 */
#ifndef UNWIND_BENCH_HOP_ASM_H
#define UNWIND_BENCH_HOP_ASM_H

/* Each fits into this many bytes. */
#define HOP_SIZE	64

#if defined(__x86_64__)
#define HOP_MACHINE	EM_X86_64
#define HOP_SP		7
#define HOP_RA		16
#define HOP_CFI		{ 0x0c, HOP_SP, 16, 0x80 + HOP_RA, 1, 0x80 + 6, 2 }
#elif defined(__aarch64__)
#define HOP_MACHINE	EM_AARCH64
#define HOP_SP		31
#define HOP_RA		30
#define HOP_CFI		{ 0x0c, HOP_SP, 16, 0x80 + HOP_RA, 1, 0x80 + 29, 2 }
#elif defined(__s390x__)
#define HOP_MACHINE	EM_S390
#define HOP_SP		15
#define HOP_RA		14
#define HOP_CFI		{ 0x0c, HOP_SP, 0xc0, 0x02, 0x80 + HOP_RA, 6, 0x80 + HOP_SP, 5 }
#endif

#ifndef __ASSEMBLER__
extern char distinct_rules[], distinct_rules_end[], hostile_code[], large_hop[];
extern char generated_hop[];
#endif

#endif /* UNWIND_BENCH_HOP_ASM_H */
