// SPDX-License-Identifier: GPL-2.0
/*
 * The kinds of frame that compilers make, at the top of the stack and inside it.
 */
#include <alloca.h>
#include <setjmp.h>

#include "files.h"
#include "shape.h"

/* Not static, so that the compiler cannot know their values. */
size_t some_size = 200;
bool take_cold_path = true;
void *(*libc_memset)(void *to, int byte, size_t size) = memset;

SHAPE(plain, 2)
{
	hit();
	keep_frame();
}

/* Only a table can say that a function has no frame. */
#ifndef BUILD_FP
static __opaque void store(char *to)
{
	*to = 1;
}

SHAPE(frameless_leaf, 2)
{
	store(trap_page);
	keep_frame();
}
#endif

SHAPE(in_memset, 1)
{
	libc_memset(trap_page, 1, some_size);
	keep_frame();
}

SHAPE(alloca, 2)
{
	escape(alloca(some_size));
	hit();
	keep_frame();
}

SHAPE(alloca_at_top, 1)
{
	escape(alloca(some_size));
	trap_here();
}

static __opaque void realign(void)
{
	_Alignas(256) char aligned[64];

	escape(aligned);
	escape(alloca(some_size));
	hit();
	keep_frame();
}

/* On x86 the CFA is then in memory, which SFrame could not say before version 3. */
#if defined(__x86_64__) && BUILD_SFRAME == 2
#define REALIGN_STEPS 0
#else
#define REALIGN_STEPS 1
#endif

SHAPE(over_aligned_with_alloca, 2 + REALIGN_STEPS)
{
	realign();
	keep_frame();
}

SHAPE(frame_over_64k, 2)
{
	char big[100 * 1024];

	escape(big);
	hit();
	keep_frame();
}

static jmp_buf way_out;

static __opaque __noreturn void hit_and_leave(void)
{
	hit();
	longjmp(way_out, 1);
}

/* Its return address is past its end. */
static __opaque void end_in_call(void)
{
	char local[40];

	escape(local);
	hit_and_leave();
}

SHAPE(noreturn_call_last, 4)
{
	if (!setjmp(way_out))
		end_in_call();
}

[[gnu::cold]] static __opaque void rarely(void)
{
	hit();
	keep_frame();
}

SHAPE(cold_part, 3)
{
	char local[40];

	escape(local);
	if (take_cold_path) {
		rarely();
		escape(local);
	}
	trap_set();
	escape(local);
}

static __opaque void jump_to_hit(void)
{
	trap_set();
	hit();
}

SHAPE(tail_call, 2)
{
	jump_to_hit();
	keep_frame();
}

static __opaque void descend_400(void)
{
	descend(399);
	keep_frame();
}

CASE(400_deep)
{
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	cold_and_warm(descend_400, 403);
}

static int compare_and_hit(const void *a, const void *b)
{
	hit();
	keep_frame();
	return 0;
}

SHAPE(qsort_callback, 3)
{
	int pair[2] = {};

	qsort(pair, ARRAY_SIZE(pair), sizeof(*pair), compare_and_hit);
}
