// SPDX-License-Identifier: GPL-2.0
/*
 * The method is chosen for each frame.
 */
#include <dlfcn.h>
#include <sys/mman.h>

#include "route.h"
#include "shape.h"

/* After a frame record, only another one gives SP back. */
#ifdef __aarch64__
#define WALKABLE(build)	build "_fp"
#else
#define WALKABLE(build)	build
#endif

static hop_fn_t *load_with(const char *build, enum method method)
{
	hop_fn_t *fn = load_hop(build).fn;

	require(method_at((unsigned long)fn) == method);
	return fn;
}

static void every_order(const char *sframe_build)
{
	hop_fn_t *fns[] = {
		load_with(sframe_build, SFRAME),
		load_with(WALKABLE("eh_frame"), EH_FRAME),
		load_with("fp", FP),
	};

	trap_watch();
	for (int order = 0; order < 3 * 3 * 3; order++) {
		travel((hop_fn_t *[]) { fns[order % 3], fns[order / 3 % 3], fns[order / 9] }, 3);
		expect_complete();
	}
}

CASE(every_order_of_methods)
{
	every_order(WALKABLE("sframe"));
}

#ifndef WITHOUT_SFRAME2
CASE(every_order_with_sframe_v2)
{
	every_order(WALKABLE("sframe2"));
}
#endif

#ifdef __aarch64__
CASE(sframe_frame_record_sframe)
{
	hop_fn_t *frameless = load_with("sframe", SFRAME);
	hop_fn_t *with_record = load_with("sframe_fp", SFRAME);

	trap_watch();
	travel((hop_fn_t *[]) { frameless, with_record, load_with("fp", FP), frameless }, 4);
	require(expect_complete()->end.steps[SFRAME] == 3);
}

/* The code of the top frame is read whatever the methods are, so there are two records. */
static void travel_through_records(hop_fn_t *frameless)
{
	travel((hop_fn_t *[]) { frameless, load_with("fp", FP), load_with("fp", FP) }, 3);
}

CASE(sp_is_never_guessed)
{
	use_no_code();
	trap_watch();
	travel_through_records(load_with("sframe", SFRAME));
	expect_cut_or_gap(3);
	travel_through_records(load_with("eh_frame", EH_FRAME));
	expect_cut_or_gap(3);
}

CASE(sp_comes_from_code)
{
	trap_watch();
	travel_through_records(load_with("sframe", SFRAME));
	expect_complete();
}
#endif

static hop_fn_t *route[3];

static void travel_route(void)
{
	travel(route, ARRAY_SIZE(route));
}

/* backtrace(3) has seen the original, which is at a known distance from the copy. */
static void replace_with_copy(void)
{
	void *original = route[0];
	const Elf64_Sym *symbol;
	Dl_info info;
	char *copy;

	require(dladdr1(original, &info, (void **)&symbol, RTLD_DL_SYMENT));
	copy = mmap(NULL, symbol->st_size, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(copy != MAP_FAILED);
	memcpy(copy, original, symbol->st_size);
	__builtin___clear_cache(copy, copy + symbol->st_size);

	route[0] = (hop_fn_t *)copy;
	route[2] = (hop_fn_t *)copy;
	trap_stack.frames[0].ip += copy - (char *)original;
	trap_stack.frames[2].ip += copy - (char *)original;
}

CASE(jit_code_with_frame_pointers)
{
	route[0] = load_with("fp", FP);
	route[1] = load_with(WALKABLE("eh_frame"), EH_FRAME);
	route[2] = route[0];

	trap_rehearse(travel_route, replace_with_copy);
	require(expect_complete()->end.steps[FP] == 2);
}

/* On arm64, a table's frame that a frame pointer has led to needs its SP to be recovered. */
CASE(way_back_to_tables_is_cached)
{
	route[0] = load_with("fp", FP);
	route[1] = load_with(WALKABLE("eh_frame"), EH_FRAME);
	route[2] = route[0];
	set_methods("sframe,eh_frame,fp");

	trap_watch();
	for (int round = 0; round < 2; round++) {
		const struct trace *trace;

		/* Both rounds need the same return addresses. */
		asm("" : "+r"(round));
		travel_route();
		trace = trap_trace();
		require(trace->end.steps[FP] && (!round || !trace->end.misses));
	}
}
