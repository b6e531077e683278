/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of a libhop library, which a case changes and then loads.
 */
#ifndef UNWIND_IMAGE_H
#define UNWIND_IMAGE_H

#include "hop_lib.h"

struct image {
	union {
		char		*bytes;
		Elf64_Ehdr	*header;
	};
	size_t		size;
	unsigned long	hop;	/* The function's address, counted from where the library is. */
};

/* Read libhop_@build.so. The image can grow by IMAGE_ROOM. */
struct image read_image(const char *build);

#define IMAGE_ROOM	(256 * 1024)

/* Return: the program headers. */
Elf64_Phdr *image_phdrs(const struct image *image);

/* Return: the first program header of @type, which must be there. */
Elf64_Phdr *image_phdr(const struct image *image, unsigned int type);

/* Return: the table that this header is for. */
void *image_table(const struct image *image, unsigned int type);

/* Return: the program header of the segment with the function. */
Elf64_Phdr *image_text(const struct image *image);

/* Write the image to the file @fd, at @offset. Return: @fd. */
int write_image(const struct image *image, int fd, off_t offset);

/* Write the image to a new file, and have the dynamic linker load that. */
struct hop_lib load_image(const struct image *image);

#endif /* UNWIND_IMAGE_H */
