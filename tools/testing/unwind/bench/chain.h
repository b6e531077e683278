/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_CHAIN_H
#define UNWIND_BENCH_CHAIN_H

#define CHAIN_MAX_DEPTH	448

/* Call @leaf from below @depth distinct functions. */
void call_at_depth(int depth, void (*leaf)(void));

#endif /* UNWIND_BENCH_CHAIN_H */
