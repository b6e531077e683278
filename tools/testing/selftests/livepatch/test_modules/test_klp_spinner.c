// SPDX-License-Identifier: GPL-2.0
/* The kernel's built-in spinner, as a module. */
#include <../arch/arm64/kernel/tests/spinner.c>
