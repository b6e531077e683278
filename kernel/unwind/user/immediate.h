/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_IMMEDIATE_H
#define _KERNEL_UNWIND_USER_IMMEDIATE_H

int unwind_immediate_init(void);

#endif /* _KERNEL_UNWIND_USER_IMMEDIATE_H */
