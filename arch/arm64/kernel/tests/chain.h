/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions to interrupt. Each makes at most one call, so its code shows what the
 * stack must be.
 */
#ifndef __ARM64_TESTS_CHAIN_H
#define __ARM64_TESTS_CHAIN_H

/* Each of these calls the next. chain_shrink_wrapped() does so in odd rounds. */
void chain_framed(unsigned long round);
void chain_shrink_wrapped(unsigned long round);
void chain_large_frame(void);
void chain_alloca(void);
void chain_tail_call(void);
void chain_tail_called(void);
void chain_leaf_with_locals(void);

/* The same for a chain of two, which ends in a leaf that has no frame at all. */
void chain_short(void);
void chain_leaf(void);

/* Another way to that leaf. */
void chain_calls_large_frame_from_fp(void);
void chain_large_frame_from_fp(void);

/* A chain of two, whose leaf has wrong CFI. Unlike assembly, ftrace can trace it. */
void chain_calls_borrows_fp(void);
void chain_borrows_fp(void);

/* These call @func, and do not set up a frame pointer. */
void chain_asm_call_no_fp(unsigned long x0, unsigned long x1, unsigned long x2, void *func);
void chain_no_fp_saves_pair(unsigned long x0, unsigned long x1, unsigned long x2, void *func);
void chain_no_fp_saves_lr(unsigned long x0, unsigned long x1, unsigned long x2, void *func);

/* Assembly with correct CFI. chain_asm_call() passes three arguments on to @func. */
void chain_asm_call(unsigned long x0, unsigned long x1, unsigned long x2, void *func);
void chain_asm_leaf(void);

/* Unusual prologues and epilogues. Those that call, call chain_asm_leaf(). */
void chain_late_restore(void);
void chain_restores_lr_first(void);
void chain_restores_fp_first(void);
void chain_saves_fp_only(void);

/* Assembly whose CFI is missing or wrong. Those that call, call chain_asm_leaf(). */
void chain_no_cfi(void);
void chain_no_cfi_no_record(void);
void chain_cfi_no_record(void);
void chain_ra_undefined(void);
void chain_cfi_misses_push(void);
void chain_cfi_misses_pop(void);
void chain_cfi_misses_fp_load(void);
void chain_cfi_pops_early(void);
void chain_cfi_wrong_slot(void);

#endif /* __ARM64_TESTS_CHAIN_H */
