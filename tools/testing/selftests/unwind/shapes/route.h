/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A route is a call chain through shared libraries, put together at run time.
 */
#ifndef UNWIND_ROUTE_H
#define UNWIND_ROUTE_H

#include "hop_lib.h"

/* Call @fns[0], which calls @fns[1], and so on. The last one springs the trap. */
void travel(hop_fn_t * const *fns, unsigned int count);

/* The library's frame is inside the stack, below one that is not. */
void travel_through(hop_fn_t *fn);

/*
 * The same for code that backtrace(3) cannot get through, or whose tables it must
 * not touch. trap_stack then comes from the return address of the frame above the
 * library's, and from a backtrace(3) of the frames below.
 */
void travel_blindly(hop_fn_t *fn);

/* While this is set, travel_blindly() leaves the library no frame pointer to follow. */
extern bool spoil_frame_pointer;

/* The library of the case, and travel_blindly() through it as a plain function. */
extern struct hop_lib lib;
void travel_blindly_through_lib(void);

/* A case for each kind of table. @other is a library like @build with a larger frame. */
#define TABLE_CASES(id)								\
	static void id(const char *build, const char *other, enum method method);	\
	CASE(id##_sframe)							\
	{									\
		id("sframe", "sframe_big", SFRAME);				\
	}									\
	CASE(id##_eh_frame)							\
	{									\
		id("eh_frame", "eh_frame_big", EH_FRAME);			\
	}									\
	static void id(const char *build, const char *other, enum method method)

#endif /* UNWIND_ROUTE_H */
