/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_FAULTY_CFI_H
#define UNWIND_FAULTY_CFI_H

#include "object.h"

bool cfi_contradicts_insn(struct object *object, const struct eh_frame_table *table,
			  unsigned long ip, const u8 *code, unsigned int length,
			  unsigned long target);

#endif /* UNWIND_FAULTY_CFI_H */
