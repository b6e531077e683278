/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An input of the walker's fuzzer: a process, and what goes wrong while it is traced.
 */
#ifndef _TOOLS_UNWIND_FUZZ_PROCESS_H
#define _TOOLS_UNWIND_FUZZ_PROCESS_H

#include "../shim/walker.h"

#define MAX_FRAMES	510

/* Pages of code without a file, with a gap after each. */
#define JIT_ADDR	0x100000UL
#define JIT_OBJECTS	200

/* The last of the file's mappings has all the pages that are left. */
#define FILE_ADDR	0x400000UL
#define FILE_PAGES	4
#define FILE_MAPPINGS	3

/* The same words fill each of its pages. */
#define STACK_ADDR	0x7000000UL
#define STACK_PAGES	3
#define STACK_WORDS	128

/* Whatever is behind a mapping, the task sees the file's bytes there. */
enum backing { BACKED_BY_FILE, BACKED_BY_NOTHING, BACKED_BY_VDSO, NR_BACKINGS };

/**
 * struct trouble - what befalls the traces that are not compared
 * @first: the number of the first call into the kernel that goes wrong
 * @count: how many do, or %U8_MAX for no end to it
 * @gap: how many go well between two of those
 * @kind: chooses what mishap() returns
 * @methods: these bits of kernel.unwind_user_methods are flipped
 * @has_other_abi: the file is run by a task with the other word size
 * @is_exiting: the task is
 * @is_realtime: likewise
 * @has_signal: one is pending
 * @is_mapped_writable: the file is
 */
struct trouble {
	u8	first, count, gap, kind, methods;
	u8	has_other_abi:1, is_exiting:1, is_realtime:1, has_signal:1, is_mapped_writable:1;
} __packed;

/**
 * struct process - the layout of an input
 * @trouble: see there
 * @methods: kernel.unwind_user_methods
 * @is_32bit: the task is, if the architecture traces such tasks
 * @syscall_nr: the system call that the task is in
 * @stack_states: an &enum page_state for each page of the stack, when it is cold
 * @room: how many frames the trace has room for, less one
 * @mappings: the VM_* flags and the &enum backing of each mapping of the file
 * @regs: the start of &struct pt_regs
 * @stack: the stack's words
 * @file: an ELF file
 */
struct process {
	struct trouble	trouble;
	u8		methods;
	u8		is_32bit:1;
	u8		syscall_nr;
	u8		stack_states[STACK_PAGES];
	u16		room;
	struct {
		u8	flags, backing;
	} mappings[FILE_MAPPINGS];
	u64		regs[NR_SHIM_REGS];
	u64		stack[STACK_WORDS];
	u8		file[];
} __packed;

void process_start(const struct process *process, size_t file_size, bool is_cold);
void process_settle(void);
void process_end(void);
void trouble_start(void);
void trouble_end(void);

#endif /* _TOOLS_UNWIND_FUZZ_PROCESS_H */
