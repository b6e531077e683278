/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Test cases that can be spread over many files and linked in many ways, which
 * kselftest_harness.h does not allow. Each runs in a process of its own.
 */
#ifndef UNWIND_RUNNER_H
#define UNWIND_RUNNER_H

#include <stdbool.h>

#include "kselftest.h"

/* The function keeps its own frame, and its calls stay as they are written. */
#ifdef __clang__
#define __opaque __attribute_noinline__
#else
#define __opaque __attribute__((__noipa__))
#endif

/* After a call, keeps it from becoming a jump. */
#define keep_frame() ({ asm volatile("" ::: "memory"); })

struct test_case {
	const char		*name;
	void			(*run)(void);
	struct test_case	*next;
};

void add_case(struct test_case *test);

/* A case passes by returning. */
#define CASE(id)	CASE_IF(id, true)

/* A case that has no meaning unless @condition holds when the program starts. */
#define CASE_IF(id, condition)							\
	static void case_##id(void);						\
	static void __attribute__((__constructor__)) add_##id(void)		\
	{									\
		static struct test_case test = { #id, case_##id, NULL };	\
										\
		if (condition)							\
			add_case(&test);					\
	}									\
	static void case_##id(void)

__noreturn __printf(2, 3) void end_case(int result, const char *format, ...);

#define fail(...) end_case(KSFT_FAIL, __VA_ARGS__)
#define skip(...) end_case(KSFT_SKIP, __VA_ARGS__)

#define require(condition)							\
	((condition) ? (void)0 :						\
	 fail("%s:%d: not true: %s (errno: %m)", __FILE__, __LINE__, #condition))

/* Once the case has ended, in whatever way, append @text to the file @path. */
void undo_later(const char *path, const char *text);

/* Replace the process with a new image of the program that runs only @name. */
__noreturn void exec_case(const char *name);

/* Wait for a child of the case, and fail if it did. */
void require_child_passed(pid_t child);

#endif /* UNWIND_RUNNER_H */
