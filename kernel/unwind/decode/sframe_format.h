/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SFrame format, versions 2 and 3, as binutils' sframe-spec defines it.
 * Fields are in the byte order of the ABI.
 *
 * A table is a header, an array of function descriptor entries (FDEs), and the
 * frame row entries (FREs) of each function. An FRE is an offset into its function,
 * an info byte and up to 15 data words.
 */
#ifndef _KERNEL_UNWIND_SFRAME_FORMAT_H
#define _KERNEL_UNWIND_SFRAME_FORMAT_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define SFRAME_MAGIC			0xdee2
#define SFRAME_VERSION_2		2
#define SFRAME_VERSION_3		3

#define SFRAME_F_FDE_SORTED		BIT(0)
#define SFRAME_F_FRAME_POINTER		BIT(1)	/* version 2 only */
/* A function's start counts from the field that holds it, not from the header. */
#define SFRAME_F_FDE_FUNC_START_PCREL	BIT(2)

#define SFRAME_ABI_S390X		4

/* @fdes_offset and @fres_offset count from the end of the auxiliary header. */
struct sframe_header {
	u16	magic;
	u8	version;
	u8	flags;
	u8	abi;
	s8	fixed_fp_offset;
	s8	fixed_ra_offset;
	u8	aux_header_size;
	u32	nr_fdes;
	u32	nr_fres;
	u32	fres_size;
	u32	fdes_offset;
	u32	fres_offset;
} __packed;

struct sframe_fde_v2 {
	s32	func_start;
	u32	func_size;
	u32	fres_offset;
	u32	nr_fres;
	u8	info;
	u8	rep_size;
	u16	padding;
} __packed;

struct sframe_fde_v3 {
	s64	func_start;
	u32	func_size;
	u32	fres_offset;
} __packed;

/* Version 3 puts the rest of an FDE before its FREs. */
struct sframe_fde_attr {
	u16	nr_fres;
	u8	info;
	u8	info2;
	u8	rep_size;
} __packed;

/* Sizes of 1, 2 and 4 bytes are stored as their logarithm. */
#define SFRAME_MAX_SIZE_LOG2		2

/* An FDE's info */
#define SFRAME_FDE_ADDR_SIZE_LOG2	GENMASK(3, 0)
#define SFRAME_FDE_PC_MASK		BIT(4)	/* the rows repeat every rep_size bytes */
#define SFRAME_FDE_PAUTH_KEY_B		BIT(5)
#define SFRAME_FDE_SIGNAL		BIT(7)	/* version 3 only */

/* An FDE's info2 */
#define SFRAME_FDE_TYPE_DEFAULT		0
#define SFRAME_FDE_TYPE_FLEX		1

/* An FRE's info */
#define SFRAME_FRE_CFA_FROM_SP		BIT(0)
#define SFRAME_FRE_NR_WORDS		GENMASK(4, 1)
#define SFRAME_FRE_WORD_SIZE_LOG2	GENMASK(6, 5)
#define SFRAME_FRE_RA_SIGNED		BIT(7)

/* A control word in a flexible FDE. Unless it is zero, an offset follows. */
#define SFRAME_FLEX_FROM_REG		BIT(0)
#define SFRAME_FLEX_LOADED		BIT(1)
#define SFRAME_FLEX_RESERVED		BIT(2)
#define SFRAME_FLEX_REG_SHIFT		3

#define SFRAME_S390X_CFA_SCALE		8
/* Version 2 only: the other bits of the RA's or FP's offset are a register number. */
#define SFRAME_S390X_IN_REG		BIT(0)

#endif /* _KERNEL_UNWIND_SFRAME_FORMAT_H */
