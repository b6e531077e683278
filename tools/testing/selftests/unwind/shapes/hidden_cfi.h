/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the linker and libgcc provide, without a header of their own.
 */
#ifndef UNWIND_HIDDEN_CFI_H
#define UNWIND_HIDDEN_CFI_H

extern char __start_hidden_cfi[] __attribute__((__visibility__("hidden")));

void __register_frame(void *eh_frame);
void __deregister_frame(void *eh_frame);

#endif /* UNWIND_HIDDEN_CFI_H */
