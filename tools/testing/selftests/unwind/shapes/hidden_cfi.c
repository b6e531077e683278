// SPDX-License-Identifier: GPL-2.0
/*
 * In a frame-pointer build the kernel must find no table, yet backtrace(3) needs
 * one. So rules.mk renames each .eh_frame to hidden_cfi, which the linker
 * does not index, and this file, linked last, hands it to libgcc.
 */
#include "hidden_cfi.h"

[[gnu::section("hidden_cfi"), gnu::used]] static const int terminator;

static void __attribute__((__constructor__)) register_cfi(void)
{
	__register_frame(__start_hidden_cfi);
}

static void __attribute__((__destructor__)) deregister_cfi(void)
{
	__deregister_frame(__start_hidden_cfi);
}
