// SPDX-License-Identifier: GPL-2.0
/*
 * An AArch32 task keeps the immediate walker, even if the event asks for deferral.
 */
#include "shadow.h"

CASE(aarch32_callchain_is_immediate)
{
	const struct trace *trace;

	note_caller();
	shadow_watch();
	shadow_call_hit();

	/* The walker goes on into libc, which has no frame pointers. */
	trace = trap_trace();
	require(!trace->deferred && trace->nr >= shadow.nr);
	for (unsigned int i = 0; i < shadow.nr; i++) {
		if (trace->ip[i] != shadow.frames[i].ip)
			mismatch(trace, &shadow, "wrong frame");
	}
}
