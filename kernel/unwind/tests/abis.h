/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every ABI, whatever the architecture: the decoders depend on none.
 */
#ifndef _KERNEL_UNWIND_TESTS_ABIS_H
#define _KERNEL_UNWIND_TESTS_ABIS_H

#include "../../../arch/arm64/include/asm/unwind_abi.h"
#include "../../../arch/s390/include/asm/unwind_abi.h"
#include "../../../arch/x86/include/asm/unwind_abi.h"

static const struct unwind_abi *const test_abis[] __maybe_unused = {
	&unwind_abi_x86_64, &unwind_abi_arm64, &unwind_abi_s390x, &unwind_abi_i386,
};

#endif /* _KERNEL_UNWIND_TESTS_ABIS_H */
