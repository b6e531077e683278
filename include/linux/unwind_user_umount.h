/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_USER_UMOUNT_H
#define _LINUX_UNWIND_USER_UMOUNT_H

#include <linux/types.h>

struct super_block;

#ifdef CONFIG_UNWIND_USER
bool unwind_user_release_fs(const struct super_block *fs);
#else
static inline bool unwind_user_release_fs(const struct super_block *fs)
{
	return false;
}
#endif

#endif /* _LINUX_UNWIND_USER_UMOUNT_H */
