/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which method has to give a step, going by what the loaded files offer.
 */
#ifndef UNWIND_TABLES_H
#define UNWIND_TABLES_H

#include "capture.h"
#include "objects.h"

/* Write the sysctl, for the rest of the case. */
void set_methods(const char *list);

bool method_is_on(enum method method);

/* Turn rules from code off, which would otherwise take over from a bad frame pointer. */
void use_no_code(void);

/* Turn frame pointers off too, which would otherwise take over where a table fails. */
void use_only_tables(void);

/* Expect the kernel to decline this object's SFrame table. */
void ignore_sframe_of(const struct dl_phdr_info *object);

/* Return: FP where no table has a rule, even if the code gives one. */
enum method method_at(unsigned long pc);

#ifndef PT_GNU_SFRAME
#define PT_GNU_SFRAME	0x6474e554
#endif

#define SFRAME_F_SORTED	0x1
#define SFRAME_F_PCREL	0x4

struct sframe_header {
	uint16_t	magic;
	uint8_t		version, flags, abi;
	int8_t		fixed_fp, fixed_ra;
	uint8_t		aux_size;
	uint32_t	nr_fdes, nr_fres, fres_size, fdes_offset, fres_offset;
};

/* As all linkers write it: 32-bit offsets from the header's start. */
struct eh_frame_hdr {
	uint8_t		version, encodings[3];
	int32_t		eh_frame;
	uint32_t	count;
	struct {
		int32_t	start, fde;
	} index[];
};

#endif /* UNWIND_TABLES_H */
