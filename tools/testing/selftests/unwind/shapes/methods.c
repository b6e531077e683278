// SPDX-License-Identifier: GPL-2.0
/*
 * kernel.unwind_user_methods, and what each method manages alone.
 */
#include <dlfcn.h>
#include <sys/auxv.h>

#include "files.h"
#include "route.h"
#include "shape.h"
#include "stepper.h"

static bool sysctl_reads(const char *expected)
{
	char list[64];

	read_file(SYSCTL_METHODS, list, sizeof(list));
	return !strcmp(list, expected);
}

CASE(sysctl_default)
{
	require(sysctl_reads("sframe,eh_frame,code,fp") ||
		sysctl_reads("shadow_stack,sframe,eh_frame,code,fp"));
}

CASE(sysctl_reads_back_in_order_of_use)
{
	set_methods("fp,code,sframe");
	require(sysctl_reads("sframe,code,fp"));
	set_methods("");
	require(sysctl_reads(""));
}

CASE(sysctl_rejects_bad_lists)
{
	static const char * const bad[] = {
		"orc", "sframe,orc", "orc,sframe", "sfram", "sframes", "sframe fp", "sframe,,fp",
		"FP", "signal", "1",
		"fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,fp,orc",
	};

	set_methods("eh_frame");
	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		if (!write_file(SYSCTL_METHODS, bad[i]) || errno != EINVAL)
			fail("\"%s\" did not give EINVAL", bad[i]);
		require(sysctl_reads("eh_frame"));
	}
}

static const struct trace *expect_up_to_libc(void)
{
	const struct trace *trace = trap_trace();
	unsigned int frames = frames_up_to_libc(&trap_stack);

	compare_trace(trace, &trap_stack, trace->nr > frames ? trace->nr : frames,
		      END_NO_INFO | END_BAD_FRAME | END_OUTERMOST);
	return trace;
}

/* The same two frames, for which every method works, with the cache ever warmer. */
CASE(sysctl_takes_effect_at_once)
{
	hop_fn_t *fn = load_hop("sframe_fp").fn;
	hop_fn_t *route[] = { fn, fn };

	trap_watch();
	for (int round = 0; round < 2; round++) {
		set_methods("sframe,eh_frame,fp");
		travel(route, 2);
		require(expect_complete()->end.steps[SFRAME] >= 2);

		set_methods("eh_frame,fp");
		travel(route, 2);
		require(!expect_complete()->end.steps[SFRAME]);

		set_methods("fp");
		travel(route, 2);
		expect_up_to_libc();

		set_methods("sframe");
		travel(route, 2);
		expect_cut(3, END_NO_INFO);

		set_methods("sframe,fp");
		travel(route, 2);
		require(expect_up_to_libc()->end.steps[SFRAME] >= 2);

		/* An immediate trace can afford to read only a few functions. */
		set_methods("code");
		for (int i = 0; i < 8; i++) {
			travel(route, 2);
			trap_trace();
		}
		travel(route, 2);
		require(expect_up_to_libc()->end.steps[CODE] >= 2);

		set_methods("eh_frame");
		travel(route, 2);
		expect_complete();

		set_methods("");
		travel(route, 2);
		expect_cut(1, END_NO_INFO);
	}
}

CASE(immediate_sysctl_default_and_range)
{
	char value[8];

	read_file(SYSCTL_IMMEDIATE, value, sizeof(value));
	require(!strcmp(value, "1"));
	undo_later(SYSCTL_IMMEDIATE, value);
	require(write_file(SYSCTL_IMMEDIATE, "2") && errno == EINVAL);
	require(write_file(SYSCTL_IMMEDIATE, "-1") && errno == EINVAL);
}

/* The architecture's own walker is blind to a frame that has no frame pointer. */
static void expect_frame_pointer_walk(const struct trace *trace)
{
#ifdef __s390x__
	/* The library's frame has junk in the place of a back chain. */
	require(right_frames(trace, &trap_stack) >= 2 && trace->nr < trap_stack.nr);
#else
	/* The library leaves the register alone, so the walk passes over its caller. */
	struct stack stack = trap_stack;

	memmove(&stack.frames[2], &stack.frames[3], (--stack.nr - 2) * sizeof(struct frame));
	compare_up_to_libc(trace, &stack);
#endif
}

CASE(immediate_sysctl_takes_effect_at_once)
{
	hop_fn_t *fn = load_hop("eh_frame").fn;

	trap_versus_old = false;
	use_stack_pages();
	trap_watch();
	for (int round = 0; round < 2; round++) {
		struct trace deferred;

		set_sysctl(SYSCTL_IMMEDIATE, "0");
		travel_through(fn);
		deferred = *trap_trace();
		expect_frame_pointer_walk(deferred.twin);
		deferred.twin = NULL;
		compare_trace(&deferred, &trap_stack, trap_stack.nr, END_OUTERMOST);

		set_sysctl(SYSCTL_IMMEDIATE, "1");
		travel_through(fn);
		expect_complete();
	}
}

/* That walker knows nothing of the methods either. */
CASE(immediate_sysctl_off_ignores_methods)
{
	set_sysctl(SYSCTL_IMMEDIATE, "0");
	set_methods("");
	use_stack_pages();
	trap_watch_immediate();
	descend(5);
	compare_up_to_libc(trap_trace(), &trap_stack);
}

static struct dl_phdr_info vdso;
static unsigned int vdso_steps;
static enum method vdso_method;

static void find_vdso(void)
{
	if (!find_object(getauxval(AT_SYSINFO_EHDR), &vdso))
		skip("there is no vDSO");
}

static void check_vdso_step(const struct trace *trace, const struct stack *stack,
			    unsigned int depth)
{
	if (!find_segment(&vdso, stack->frames[0].ip))
		return;

	compare_trace(trace, stack, stack->nr, END_OUTERMOST);
	if (method_at(stack->frames[0].ip) != vdso_method)
		mismatch(trace, stack, "the vDSO's table does not cover this instruction");
	vdso_steps++;
}

static void step_vdso(const char *methods, enum method method)
{
	set_methods(methods);
	vdso_method = method;
	call_vdso();
	step_through(call_vdso, check_vdso_step);
	require(vdso_steps > 10);
}

CASE(vdso_through_sframe)
{
	char version[512];

	find_vdso();
	read_file("/proc/version", version, sizeof(version));
	if (strstr(version, "clang") || strstr(version, "LLD"))
		skip("only the GNU tools give the vDSO SFrame");
	if (!hop_path("sframe"))
		skip("the assembler has no SFrame");
	step_vdso("sframe,eh_frame", SFRAME);
}

CASE(vdso_through_eh_frame)
{
	find_vdso();
	step_vdso("eh_frame", EH_FRAME);
}

#ifdef __s390x__
/*
 * Debian's libc has no back chain, so call the vDSO as Go does. Its wrapper has a
 * frame of a special kind, which must lead to the caller at every instruction.
 */
static int (*vdso_getres)(clockid_t clock, struct timespec *time);

static __opaque void call_vdso_directly(void)
{
	struct timespec time;

	vdso_getres(CLOCK_MONOTONIC, &time);
	keep_frame();
}

static void check_wrapper_step(const struct trace *trace, const struct stack *stack,
			       unsigned int depth)
{
	if (depth != 2)
		return;

	require(find_segment(&vdso, stack->frames[0].ip));
	compare_trace(trace, stack, trace->nr > 6 ? trace->nr : 6,
		      END_NO_INFO | END_BAD_FRAME | END_OUTERMOST);
	vdso_steps++;
}

CASE(vdso_wrapper_through_back_chain)
{
	find_vdso();
	vdso_getres = dlsym(dlopen(vdso.dlpi_name, RTLD_NOW | RTLD_NOLOAD),
			    "__kernel_clock_getres");
	require(vdso_getres);

	set_methods("fp");
	step_through(call_vdso_directly, check_wrapper_step);
	require(vdso_steps > 4);
}
#endif
