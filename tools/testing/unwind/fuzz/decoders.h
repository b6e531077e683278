/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_UNWIND_FUZZ_DECODERS_H
#define _TOOLS_UNWIND_FUZZ_DECODERS_H

#include "eh_frame.h"

/**
 * struct input - what the fuzzer chooses. decoder_seeds.sh follows this layout.
 * @abi: an index into test_abis
 * @func: the function to look in
 * @offset: the address to look up, from there
 * @start: where .eh_frame_hdr or .eh_frame is in @table
 * @failing_read: the number of the read that fails, from 1
 * @changing_read: the number of the read before which a byte that it covers changes
 * @change: which byte that is, and what it becomes
 * @window: how much of @table is read without a call, in units of 64 bytes
 * @budget: in units of 256, or 0 for none
 * @lost_checkpoints: a bit for each checkpoint that is not kept
 * @table: an SFrame section, an image with .eh_frame, instructions, or an ELF file
 */
struct input {
	u8	abi;
	u8	func;
	s16	offset;
	u16	start;
	u8	failing_read;
	u8	changing_read;
	u8	change[2];
	u8	window;
	u8	budget;
	u8	lost_checkpoints;
	u8	table[];
} __packed;

/* Calm memory has no budget, and its reads neither fail nor change it. */
enum temper { CALM, HOSTILE };

extern const struct input *input;
extern const struct unwind_abi *abi;

/* In @mem, the addresses of @span have the bytes of @table, which is a copy of the input's. */
extern struct unwind_span span;
extern struct unwind_memory mem;
extern u8 *table;

void reset_memory(const struct unwind_span *allowed, enum temper temper);
void check_error(int err);
void check_rule(const struct unwind_rule *rule);
void check_row(const struct unwind_row *row, unsigned long pc);

/* The result of a lookup. Its row is zero after an error. */
struct found {
	long			err;
	struct unwind_row	row;
};

struct found find_in_eh_frame(const struct eh_frame_table *eh_frame, unsigned long pc,
			      const struct eh_frame_cache_ops *cache);
unsigned long chosen_address(unsigned long func_start);
void check_checkpoints(const struct eh_frame_table *eh_frame, unsigned long pc);

void fuzz_sframe(void);
void fuzz_eh_frame(void);
void fuzz_index(void);
void fuzz_code(void);
void fuzz_elf(void);

#endif /* _TOOLS_UNWIND_FUZZ_DECODERS_H */
