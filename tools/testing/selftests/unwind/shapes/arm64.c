// SPDX-License-Identifier: GPL-2.0
/*
 * SVE frames, whose size depends on the vector length, and the link register. The
 * builds with pointer authentication are in the Makefile.
 */
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "shape.h"

/* The bits of sample_regs_user. */
enum { REG_FP = 29, REG_LR, REG_SP };

#define __sve __attribute__((__target__("+sve")))

static __opaque __sve void sve_frame(void)
{
	__SVInt8_t vector;

	escape(&vector);
	hit();
	keep_frame();
}

static __opaque __sve void sve_frame_at_top(void)
{
	__SVInt8_t vector;

	escape(&vector);
	trap_here();
}

static void set_vector_length(int bytes)
{
	if (!(getauxval(AT_HWCAP) & HWCAP_SVE))
		skip("the CPU has no SVE");
	if ((prctl(PR_SVE_SET_VL, bytes) & PR_SVE_VL_LEN_MASK) != bytes)
		skip("the CPU has no vectors of %d bytes", bytes);
}

/* The second length meets the rule that was cached for the first. */
static void at_two_lengths(void (*subject)(void))
{
	trap_watch();
	for (int bytes = 16; bytes <= 32; bytes *= 2) {
		set_vector_length(bytes);
		subject();
		expect_own(1);
	}
}

CASE(sve_frame)
{
	at_two_lengths(sve_frame);
}

CASE(sve_frame_at_top)
{
	at_two_lengths(sve_frame_at_top);
}

static void hit_and_pass(int sig)
{
	note_trampoline(__builtin_return_address(0));
	hit();
	require(expect_own(3)->end.steps[SIGNAL] == 1);
	_exit(KSFT_PASS);
}

/* Not raise(): a system call would discard the vector registers. */
static __opaque __sve void get_signal_with_live_vector(void)
{
	asm volatile("dup z0.b, #1; udf #0" : : : "v0", "memory");
	fail("there was no signal");
}

/* The registers no longer fit into a signal frame of the usual size. */
CASE(signal_frame_with_long_vectors)
{
	set_vector_length(256);
	signal(SIGILL, hit_and_pass);
	trap_watch();
	get_signal_with_live_vector();
}

#ifdef BUILD_SFRAME
CASE(sve_frame_with_sframe_alone)
{
	set_vector_length(32);
	set_methods("sframe");
	trap_watch();
	sve_frame();
	expect_cut(2, END_NO_INFO);
}

static __opaque __sve void sve_frame_with_record(void)
{
	__SVInt8_t vector;

	escape(&vector);
	escape(__builtin_frame_address(0));
	hit();
	keep_frame();
}

/* The caller keeps no frame record, so there is no way to its SP but a guess. */
CASE(sve_frame_without_eh_frame)
{
	set_vector_length(32);
	set_methods("sframe,fp");
	trap_watch();
	sve_frame_with_record();
	expect_cut_or_gap(3);
}
#endif

#ifndef BUILD_FP
static __opaque void store(char *to)
{
	*to = 1;
}

/* After a call, LR no longer holds this function's return address. */
static __opaque void store_after_call(char *to)
{
	char local;

	store(&local);
	*to = 1;
}

/* The immediate trace's second frame is @less than the right one, and all else is exact. */
static void expect_with_registers(void (*subject)(char *to), uint64_t registers, unsigned int less)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");
	struct trace deferred;

	attr.sample_type = PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = registers;
	trap_set();
	capture_open(&trap_capture, attr, NULL, 0);
	subject(trap_page);

	deferred = *trap_trace();
	deferred.twin = NULL;
	compare_trace(&deferred, &trap_stack, trap_stack.nr, END_OUTERMOST);
	trap_stack.frames[1].ip -= less;
	compare_frames(&trap_capture.twin, &trap_stack, trap_stack.nr);
}

/* The perf tool adds a leaf's caller from the sampled LR, unless the callchain has LR - 1. */
CASE(leaf_with_sampled_lr)
{
	expect_with_registers(store, 1 << REG_LR, 1);
}

CASE(leaf_with_other_sampled_registers)
{
	expect_with_registers(store, 1ULL << REG_SP | 1ULL << REG_FP, 0);
}

CASE(no_leaf_with_sampled_lr)
{
	expect_with_registers(store_after_call, 1 << REG_LR, 0);
}
#endif
