// SPDX-License-Identifier: GPL-2.0
/*
 * A page cache, in place of mm/filemap_peek.c. Each page is an allocation of its own, and
 * is poisoned unless it is held, so ASan catches a read beyond a folio or after its release.
 */
#include <linux/filemap_watch.h>
#include <linux/peek.h>
#include <sanitizer/asan_interface.h>

static pgoff_t nr_pages(const struct address_space *mapping)
{
	return DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE);
}

/* Return: a new file, of which nothing is in the page cache. @data has to outlast it. */
struct file *file_create(const void *data, size_t size)
{
	static struct super_block fs;
	static u64 last_ino;
	struct file *file = malloc(sizeof(*file));

	assert(file);
	*file = (struct file) {
		.f_mapping	= &file->mapping,
		.mapping	= { .host = &file->inode, .disk = data },
		.inode		= { .i_sb = &fs, .i_ino = ++last_ino, .size = size },
	};
	file->mapping.folios = calloc(nr_pages(&file->mapping), sizeof(struct folio));
	assert(file->mapping.folios);
	return file;
}

void file_destroy(struct file *file)
{
	struct folio *folios = file->mapping.folios;

	assert(!file->f_ref);
	for (pgoff_t i = 0; i < nr_pages(&file->mapping); i++) {
		assert(!folios[i].refs);
		free(folios[i].data);
	}
	free(folios);
	free(file);
}

/* Nothing writes to a file here. */
void filemap_enable_watches(void)
{
}

bool filemap_can_peek(struct address_space *mapping)
{
	return true;
}

void filemap_peek_init(struct filemap_peek *peek)
{
	peek->folio = NULL;
}

void filemap_peek_destroy(struct filemap_peek *peek)
{
	might_sleep();
	assert(!peek->folio);
}

void filemap_peek_end(struct filemap_peek *peek)
{
	if (peek->folio && !--peek->folio->refs)
		ASAN_POISON_MEMORY_REGION(peek->folio->data, PAGE_SIZE);
	peek->folio = NULL;
}

struct folio *filemap_peek(struct filemap_peek *peek, struct address_space *mapping, pgoff_t index)
{
	static const int errors[] = { -ENOENT, -EBUSY, -EHWPOISON };
	unsigned int trouble = mishap();

	filemap_peek_end(peek);

	if (index >= nr_pages(mapping))
		return ERR_PTR(-ENODATA);
	if (trouble)
		return ERR_PTR(errors[trouble % ARRAY_SIZE(errors)]);
	if (!mapping->folios[index].data)
		return ERR_PTR(-ENOENT);

	peek->folio = &mapping->folios[index];
	peek->folio->refs++;
	ASAN_UNPOISON_MEMORY_REGION(peek->folio->data, PAGE_SIZE);
	return peek->folio;
}

static void read_folio(struct address_space *mapping, pgoff_t index)
{
	struct folio *folio = &mapping->folios[index];

	mapping->nrpages++;
	folio->pos = index * PAGE_SIZE;
	folio->data = calloc(1, PAGE_SIZE);
	assert(folio->data);
	memcpy(folio->data, mapping->disk + folio->pos,
	       min(i_size_read(mapping->host) - folio->pos, PAGE_SIZE));
	ASAN_POISON_MEMORY_REGION(folio->data, PAGE_SIZE);
}

int filemap_fetch(struct file *file, pgoff_t index, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = file->f_mapping;

	might_sleep();
	assert(first <= index && index <= last);
	if (mishap())
		return -EIO;

	for (index = first; index <= last && index < nr_pages(mapping); index++) {
		if (!mapping->folios[index].data)
			read_folio(mapping, index);
	}
	return 0;
}
