// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <sys/stat.h>

#include "files.h"
#include "image.h"
#include "runner.h"

struct image read_image(const char *build)
{
	struct hop_lib original = load_hop(build);
	struct image image = { .hop = (unsigned long)original.fn - original.object.dlpi_addr };
	int fd = open_hop(build);
	struct stat status;

	require(!dlclose(original.handle) && !fstat(fd, &status));
	image.size = status.st_size;
	image.bytes = calloc(1, image.size + IMAGE_ROOM);
	require(image.bytes && read(fd, image.bytes, image.size) == image.size);
	close(fd);
	return image;
}

Elf64_Phdr *image_phdrs(const struct image *image)
{
	return (void *)(image->bytes + image->header->e_phoff);
}

static struct dl_phdr_info as_object(const struct image *image)
{
	return (struct dl_phdr_info) {
		.dlpi_phdr	= image_phdrs(image),
		.dlpi_phnum	= image->header->e_phnum,
	};
}

Elf64_Phdr *image_phdr(const struct image *image, unsigned int type)
{
	struct dl_phdr_info object = as_object(image);
	const Elf64_Phdr *phdr = find_phdr(&object, type);

	require(phdr);
	return (Elf64_Phdr *)phdr;
}

void *image_table(const struct image *image, unsigned int type)
{
	return image->bytes + image_phdr(image, type)->p_offset;
}

Elf64_Phdr *image_text(const struct image *image)
{
	struct dl_phdr_info object = as_object(image);

	return (Elf64_Phdr *)find_segment(&object, image->hop);
}

int write_image(const struct image *image, int fd, off_t offset)
{
	require(pwrite(fd, image->bytes, image->size, offset) == image->size);
	return fd;
}

struct hop_lib load_image(const struct image *image)
{
	return load_hop_fd(write_image(image, temp_file(), 0));
}
