/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SUBJECT_H
#define SUBJECT_H

/* The only function that the library exports. */
void exported(void);

#endif
