/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TOOLS_VMA_LINUX_SMP_H
#define _TOOLS_VMA_LINUX_SMP_H

static inline void kick_all_cpus_sync(void)
{
}

#endif /* _TOOLS_VMA_LINUX_SMP_H */
