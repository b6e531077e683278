// SPDX-License-Identifier: GPL-2.0
/*
 * "gcc -static" makes no .eh_frame_hdr, so only SFrame and frame pointers are left.
 */
#include "shape.h"

static __opaque void call_hit(void)
{
	hit();
	keep_frame();
}

CASE(static_without_eh_frame_hdr)
{
	struct dl_phdr_info program;

	require(find_object((unsigned long)call_hit, &program));
	require(!find_phdr(&program, PT_GNU_EH_FRAME));

	/* In code that has no frame pointer, following it gives anything. */
	set_methods("sframe,eh_frame");
	trap_watch();
	call_hit();

#ifdef BUILD_SFRAME
	/* The runner's frame is the first that has no SFrame. */
	expect_cut(4, END_NO_INFO);
#else
	expect_cut(1, END_NO_INFO);
#endif
}
