// SPDX-License-Identifier: GPL-2.0
/*
 * In a frame-pointer build the kernel must find no table, yet backtrace(3) needs
 * one. So the Makefile renames each .eh_frame to hidden_cfi, which the linker
 * does not index, and this file, linked last, hands it to libgcc.
 */
extern char __start_hidden_cfi[] __attribute__((__visibility__("hidden")));

void __register_frame(void *eh_frame);
void __deregister_frame(void *eh_frame);

static const int terminator __attribute__((__section__("hidden_cfi"), __used__));

static void __attribute__((__constructor__)) register_cfi(void)
{
	__register_frame(__start_hidden_cfi);
}

static void __attribute__((__destructor__)) deregister_cfi(void)
{
	__deregister_frame(__start_hidden_cfi);
}
