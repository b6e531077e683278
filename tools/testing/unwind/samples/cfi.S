/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call frame information of the kinds that only hand-written code has. The code
 * is never run.
 */
#if defined(__x86_64__)
#define SP	7
#define FP	6
#define RA	16
#define SCRATCH	10
#define BASE	8
#elif defined(__aarch64__)
#define SP	31
#define FP	29
#define RA	30
#define SCRATCH	11
#define BASE	0
#else
#define SP	15
#define FP	11
#define RA	14
#define SCRATCH	1
#define BASE	160
#endif

.macro function name
\name:	.cfi_startproc
	.skip	4
.endm

	.text
/* Older assemblers write SFrame for these two as if they were ordinary. */
.if .gasversion. >= 24600
function outermost
	.cfi_undefined RA
	.skip	4
	.cfi_endproc

function signal_trampoline
	.cfi_signal_frame
	.cfi_def_cfa_offset BASE + 64
	.skip	4
	.cfi_endproc
.endif

function empty_sibling_follows
	.cfi_endproc
	.cfi_startproc
	.cfi_endproc

function cfa_in_scratch
	.cfi_def_cfa SCRATCH, BASE + 32
	.skip	4
	.cfi_def_cfa SP, BASE
	.skip	4
	.cfi_endproc

function saved_in_scratch
	.cfi_register RA, SCRATCH
	.skip	4
	.cfi_register FP, SCRATCH + 1
	.skip	4
	.cfi_endproc

function fp_without_ra
	.cfi_def_cfa_offset BASE + 80
	.skip	4
	.cfi_offset FP, -72
	.skip	4
	.cfi_endproc

function needs_two_byte_addresses
	.cfi_def_cfa_offset BASE + 16
	.skip	1000
	.cfi_def_cfa_offset BASE
	.skip	4
	.cfi_endproc

function needs_four_byte_addresses
	.cfi_remember_state
	.skip	4
	.cfi_def_cfa_offset BASE + 16
	.skip	70000
	.cfi_restore_state
	.skip	4
	.cfi_endproc

/* An FDE long enough for checkpoints, some of which fall where a row is remembered. */
function has_checkpoints
	.rept	150
	.cfi_adjust_cfa_offset 16
	.skip	4
	.cfi_remember_state
	.cfi_adjust_cfa_offset 32
	.skip	4
	.cfi_restore_state
	.skip	4
	.endr
	.cfi_endproc

	.section .note.GNU-stack, "", %progbits
