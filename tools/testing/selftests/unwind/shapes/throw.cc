// SPDX-License-Identifier: GPL-2.0
/*
 * C++ exceptions: the stack while the runtime searches it, and in landing pads.
 */
#include <unwind.h>

extern "C" {
#include "shape.h"
}

static enum { IN_PERSONALITY, IN_DESTRUCTOR, IN_CATCH, NOWHERE } place;

static inline __attribute__((__always_inline__)) void hit_if(bool here)
{
	if (!here)
		return;
	place = NOWHERE;
	hit();
	keep_frame();
}

/* The linker's --wrap puts this between the unwinder and the C++ runtime. */
typedef _Unwind_Reason_Code personality_fn(int, _Unwind_Action, _Unwind_Exception_Class,
					   _Unwind_Exception *, _Unwind_Context *);
extern "C" personality_fn __real___gxx_personality_v0, __wrap___gxx_personality_v0;

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
						_Unwind_Exception_Class kind,
						_Unwind_Exception *exception,
						_Unwind_Context *context)
{
	hit_if(place == IN_PERSONALITY);
	return __real___gxx_personality_v0(version, actions, kind, exception, context);
}

namespace {
struct guard {
	~guard()
	{
		hit_if(place == IN_DESTRUCTOR);
	}
};
}

static __opaque void thrower(void)
{
	throw 1;
}

static __opaque void guarded(void)
{
	guard on_the_way;

	thrower();
}

static __opaque void catcher(void)
{
	try {
		guarded();
	} catch (int) {
		hit_if(place == IN_CATCH);
	}
}

SHAPE(throw_in_unwinder, 5)
{
	place = IN_PERSONALITY;
	catcher();
}

SHAPE(throw_in_destructor, 3)
{
	place = IN_DESTRUCTOR;
	catcher();
}

SHAPE(throw_in_catch, 2)
{
	place = IN_CATCH;
	catcher();
}
