/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TEST_KLP_CALLER_H
#define _TEST_KLP_CALLER_H

void test_klp_caller_check(int version);

#endif /* _TEST_KLP_CALLER_H */
