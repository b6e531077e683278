/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_BENCH_HOSTILE_IMAGE_H
#define UNWIND_BENCH_HOSTILE_IMAGE_H

/* More frames than kernel.perf_event_max_stack allows by default. */
#define HOSTILE_DEPTH	128

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>

/* Instructions, of a table or of code, that are repeated to take time. */
struct padding {
	const char	*name;
	size_t		size;
	unsigned char	bytes[24];
};

/* The last has no name. */
extern const struct padding dear_instructions[];

struct image_options {
	const struct padding	*padding;
	size_t			padding_size;
	bool			padding_in_cie;
	bool			rules_fault;
	bool			many_headers;
	bool			no_eh_frame_hdr;
};

/* An ELF file in memory. The functions are on pages of their own, at its end. */
struct image {
	char	*bytes;
	size_t	size;
	size_t	text;
};

/* Each call replaces the bytes of the one before. */
struct image build_image(const struct image_options *options);

#endif /* __ASSEMBLER__ */

#endif /* UNWIND_BENCH_HOSTILE_IMAGE_H */
