/* SPDX-License-Identifier: GPL-2.0 */
/* tools/include keeps min() and max() here. */
#include <linux/kernel.h>
