// SPDX-License-Identifier: GPL-2.0
/* A second livepatch of the same function. */
#define CALLEE_VERSION	2
#include "test_klp_callee_v1.c"
