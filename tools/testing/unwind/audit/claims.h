/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AUDIT_CLAIMS_H
#define AUDIT_CLAIMS_H

#include <sys/types.h>

/* Sample thread @tid for a while, and print where the stacks end that claim to be complete. */
void sample_claims(pid_t tid, unsigned int microseconds);

#endif /* AUDIT_CLAIMS_H */
