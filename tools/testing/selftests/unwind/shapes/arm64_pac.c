// SPDX-License-Identifier: GPL-2.0
/*
 * Make sure that the other shapes of a pointer authentication build test it.
 */
#include <sys/auxv.h>

#include "shape.h"

#ifndef __ARM_FEATURE_PAC_DEFAULT
#error "This build does not sign return addresses"
#endif

static __opaque bool hit_if_signed(unsigned int levels)
{
	void **record = __builtin_frame_address(0);
	bool is_signed = record[1] != __builtin_return_address(0);

	/* A signature can be all zeros. It changes with SP. */
	if (is_signed)
		hit();
	else if (levels)
		is_signed = hit_if_signed(levels - 1);
	keep_frame();
	return is_signed;
}

SHAPE(signed_return_address, 2)
{
	if (!(getauxval(AT_HWCAP) & HWCAP_PACA))
		skip("the CPU has no pointer authentication");
	require(hit_if_signed(32));
}
