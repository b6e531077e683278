// SPDX-License-Identifier: GPL-2.0
/*
 * All reads of headers, tables and code.
 *
 * A file is read from its page cache, and not through the task's mappings. That finds pages
 * which the task has never touched, and parts of the file which it does not map at all. It
 * adds nothing to the task's RSS, and nothing that the task writes is seen.
 */
#include <linux/pagemap.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "source.h"
#include "task_memory.h"
#include "walk.h"

/* How much of a table to fetch at once. A search of its index jumps all over it. */
#define FETCH_WINDOW	SZ_512K

/* A read can take two pages, and reclaim can take each back before it is used. */
#define MAX_WAITS_PER_READ	8

/* The bytes at @data are those of the file from @offset on. */
struct piece {
	const void	*data;
	unsigned long	offset;
	unsigned long	size;
};

static void note_absent(struct unwind_source *source, unsigned long offset,
			const struct unwind_elf_segment *segment)
{
	unsigned long first = offset, last = offset;

	if (segment) {
		first = ALIGN_DOWN(offset, FETCH_WINDOW);
		last = max(offset, min(first + FETCH_WINDOW, segment->offset + segment->size) - 1);
		first = max(first, segment->offset);
	}

	source->has_absent = true;
	source->absent = (struct unwind_page_range) {
		.wanted	= offset >> PAGE_SHIFT,
		.first	= first >> PAGE_SHIFT,
		.last	= last >> PAGE_SHIFT,
	};
}

static int find_piece(struct unwind_source *source, unsigned long offset,
		      const struct unwind_elf_segment *segment, struct piece *piece)
{
	const struct unwind_object *object = source->object;
	struct folio *folio;

	if (object->kind == UNWIND_OBJECT_VDSO) {
		*piece = (struct piece) { .data = object->image, .size = object->image_size };
		return offset < piece->size ? 0 : -EINVAL;
	}

	if (unwind_spend(&source->mem, UNWIND_WORK_PER_FOLIO))
		return -E2BIG;

	folio = filemap_peek(&source->peek, object->contents, offset >> PAGE_SHIFT);
	switch (PTR_ERR_OR_ZERO(folio)) {
	case 0:
		piece->data = folio_address(folio);
		piece->offset = folio_pos(folio);
		piece->size = folio_size(folio);
		return 0;
	case -ENODATA:
		return -EINVAL;
	case -EBUSY:
		if (source->walk)
			unwind_note_lack(source->walk, UNWIND_LACKS_TIME);
		return -EAGAIN;
	case -ENOENT:
		if (!source->has_absent)
			note_absent(source, offset, segment);
		return -EAGAIN;
	default:
		return -EFAULT;
	}
}

/* Let the next reads from @piece do without a call. @distance is address less offset. */
static void set_window(struct unwind_memory *mem, const struct piece *piece,
		       const struct unwind_elf_segment *segment, unsigned long distance)
{
	unsigned long from = piece->offset, to = piece->offset + piece->size;

	if (segment) {
		from = max(from, segment->offset);
		to = min(to, segment->offset + segment->size);
	}

	mem->window_start = from + distance;
	mem->window_size = to > from ? to - from : 0;
	mem->window_bias = (unsigned long)piece->data - piece->offset - distance;
}

static int read_task_image(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	const struct unwind_elf *elf = source->elf;

	if (elf) {
		if (!unwind_elf_segment_at(elf, addr))
			return -EINVAL;
		/* The object's origin is its ELF header, which the first segment starts with. */
		addr -= elf->segments->addr - elf->segments->offset;
	}

	return unwind_spend(mem, UNWIND_WORK_PER_TASK_READ + len) ?:
	       __unwind_task_read(source->walk, dst, source->object->origin + addr, len);
}

/* Like a mapping of the file, a read may go on past the end of the segment that it starts in. */
static int read_source(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	const struct unwind_elf_segment *segment = NULL;
	unsigned long distance = 0, offset;

	if (source->elf) {
		segment = unwind_elf_segment_at(source->elf, addr);
		if (!segment)
			return -EINVAL;
		distance = segment->addr - segment->offset;
	}

	for (offset = addr - distance; len;) {
		struct piece piece;
		u32 chunk;
		int err;

		/* The folio that it is in is about to be let go. */
		mem->window_size = 0;
		err = find_piece(source, offset, segment, &piece);
		if (err)
			return err;
		set_window(mem, &piece, segment, distance);

		chunk = umin(len, piece.offset + piece.size - offset);
		memcpy(dst, piece.data + (offset - piece.offset), chunk);
		dst += chunk;
		offset += chunk;
		len -= chunk;
	}
	return 0;
}

/* What a file has outside its executable segments is no code, wherever a jump may lead. */
static int read_file_text(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	const struct unwind_elf_segment *segment = unwind_elf_segment_at(source->elf, addr);

	if (!segment || !segment->is_text || len > segment->size - (addr - segment->addr))
		return -EINVAL;
	return read_source(mem, dst, addr, len);
}

static int read_task_text(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	const struct unwind_object *object = source->object;
	struct unwind_walk *walk = source->walk;
	long cost = source->walk_work_left - walk->work_left;

	if (!unwind_object_holds(object, addr) || len > object->size - (addr - object->start))
		return -EINVAL;

	/*
	 * It is the reader's budget that must pay, or a run of faults would not stop it. Each read
	 * settles the cost of the one before, so that it can end in a tail call.
	 */
	walk->work_left += cost;
	return unwind_spend(mem, cost) ?: __unwind_task_read(walk, dst, addr, len);
}

/**
 * unwind_source_text - view only the instructions of an object, until the source is closed
 * @source: the object
 * @elf: its segments, to read at the linker's addresses; or NULL to read the task's memory
 *
 * Return: what to give the decoder.
 */
struct unwind_memory *unwind_source_text(struct unwind_source *source, const struct unwind_elf *elf)
{
	source->walk_work_left = source->walk->work_left;
	source->mem.read = elf ? read_file_text : read_task_text;
	return unwind_source_image(source, elf);
}

static int fetch_absent(struct unwind_source *source)
{
	const struct unwind_page_range *pages = &source->absent;

	source->has_absent = false;
	if (unwind_spend(&source->mem,
			 (pages->last - pages->first + 1) * UNWIND_WORK_PER_FETCHED_PAGE))
		return -E2BIG;

	return filemap_fetch(source->object->file, pages->wanted, pages->first, pages->last) ?
	       -EFAULT : 0;
}

/* A worker's reads wait for what is absent or busy. */
static int read_source_waiting(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	int err;

	for (int waits = 0; ; waits++) {
		cond_resched();

		err = read_source(mem, dst, addr, len);
		if (err != -EAGAIN || waits == MAX_WAITS_PER_READ)
			return err;

		filemap_peek_end(&source->peek);
		if (!source->has_absent) {
			schedule_timeout_idle(1);
			continue;
		}
		err = fetch_absent(source);
		if (err)
			return err;
	}
}

void unwind_source_init(struct unwind_source *source)
{
	filemap_peek_init(&source->peek);
}

/* @walk is NULL in a worker, which holds its file. */
void unwind_source_open(struct unwind_source *source, struct unwind_walk *walk,
			const struct unwind_object *object, long budget)
{
	source->walk = walk;
	source->object = object;
	source->mem.read = walk ? read_source : read_source_waiting;
	if (object->kind == UNWIND_OBJECT_IN_TASK)
		source->mem.read = read_task_image;
	source->mem.work_left = budget;
	source->has_absent = false;
}

void unwind_source_close(struct unwind_source *source)
{
	filemap_peek_end(&source->peek);
	peek_anon_user_flush();
}
