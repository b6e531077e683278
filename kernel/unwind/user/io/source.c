// SPDX-License-Identifier: GPL-2.0
/*
 * All reads of headers, tables and code.
 *
 * A file is read from its page cache, and not through the task's mappings. That finds pages
 * which the task has never touched, and parts of the file which it does not map at all. It
 * adds nothing to the task's RSS, and nothing that the task writes is seen.
 */
#include <linux/pagemap.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "source.h"
#include "task_memory.h"

/* How much of a table to fetch at once. A search of its index jumps all over it. */
#define FETCH_WINDOW	SZ_512K

/* Reclaim can take a page back before the worker that has fetched it can use it. */
#define MAX_WAITS_PER_PAGE	4

/* The bytes at @data are those of the file from @offset on. */
struct piece {
	const void	*data;
	unsigned long	offset;
	unsigned long	size;
};

/* Return: the page at @offset, and those around it that are likely to be needed next. */
static struct unwind_job_range pages_around(const struct unwind_file *file, unsigned long offset,
					    const struct unwind_elf_segment *segment)
{
	const pgoff_t start = file->start >> PAGE_SHIFT;
	unsigned long first = offset, last = offset;

	if (segment) {
		first = ALIGN_DOWN(offset, FETCH_WINDOW);
		last = max(offset, min(first + FETCH_WINDOW, segment->offset + segment->size) - 1);
		first = max(first, segment->offset);
	}

	return (struct unwind_job_range) {
		.wanted	= start + (offset >> PAGE_SHIFT),
		.first	= start + (first >> PAGE_SHIFT),
		.last	= start + (last >> PAGE_SHIFT),
	};
}

/* Return: 0, -ENOENT if the page is absent, -EBUSY if it is changing, or as a read. */
static int peek_folio(struct unwind_source *source, unsigned long offset, struct piece *piece)
{
	const struct unwind_file *file = &source->backing->file;
	struct folio *folio;
	unsigned long before;
	int err;

	if (offset + file->start < offset)
		return -EINVAL;
	if (unwind_spend(&source->mem, UNWIND_WORK_PER_FOLIO))
		return -E2BIG;

	folio = filemap_peek(&source->peek, file->contents, (offset + file->start) >> PAGE_SHIFT);

	/* A worker has a reference to the file. A trace has none, so it may be another by now. */
	if (source->io && unlikely(vma_seq_retry(source->io->mm, &file->seq)))
		return -EBUSY;

	err = PTR_ERR_OR_ZERO(folio);
	if (err == -ENOENT || err == -EBUSY)
		return err;
	if (err)
		return err == -ENODATA ? -EINVAL : -EFAULT;

	/* A large folio can begin before a member does. */
	before = file->start - umin(file->start, folio_pos(folio));
	*piece = (struct piece) {
		.data	= folio_address(folio) + before,
		.offset	= folio_pos(folio) + before - file->start,
		.size	= folio_size(folio) - before,
	};
	return 0;
}

static noinline int wait_for_piece(struct unwind_source *source, unsigned long offset,
				   const struct unwind_elf_segment *segment, struct piece *piece)
{
	const struct unwind_job_range pages = pages_around(&source->backing->file, offset, segment);
	const long work = (pages.last - pages.first + 1) * UNWIND_WORK_PER_FETCHED_PAGE;

	for (int waits = 0; waits <= MAX_WAITS_PER_PAGE; waits++) {
		int err;

		cond_resched();
		err = peek_folio(source, offset, piece);
		if (err != -ENOENT && err != -EBUSY)
			return err;

		filemap_peek_end(&source->peek);
		if (err == -EBUSY)
			schedule_timeout_idle(1);
		else if (unwind_spend(&source->mem, work))
			return -E2BIG;
		else if (filemap_fetch(source->backing->file.file, pages.wanted, pages.first,
				       pages.last))
			return -EFAULT;
	}
	return -EAGAIN;
}

static int find_piece(struct unwind_source *source, unsigned long offset,
		      const struct unwind_elf_segment *segment, struct piece *piece)
{
	const struct unwind_backing *backing = source->backing;
	struct unwind_job *job;
	int err;

	if (backing->image) {
		*piece = (struct piece) { .data = backing->image, .size = backing->image_size };
		return offset < piece->size ? 0 : -EINVAL;
	}
	if (!source->io)
		return wait_for_piece(source, offset, segment, piece);

	err = peek_folio(source, offset, piece);
	if (err == -EBUSY) {
		unwind_note_retry(source->io, UNWIND_RETRY_BUSY);
		return -EAGAIN;
	}
	if (err != -ENOENT)
		return err;

	job = unwind_request_job(source->io, true);
	if (job) {
		job->type = &unwind_read_pages_job;
		job->file = backing->file;
		job->range = pages_around(&backing->file, offset, segment);
	}
	return -EAGAIN;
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

/* Like a mapping of the file, a read may go on past the end of the segment that it starts in. */
static int read_file(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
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
		unsigned long at;
		u32 chunk;
		int err;

		/* The folio that it is in is about to be let go. */
		mem->window_size = 0;
		err = find_piece(source, offset, segment, &piece);
		if (err)
			return err;
		set_window(mem, &piece, segment, distance);

		chunk = umin(len, piece.offset + piece.size - offset);
		at = offset - piece.offset;
		memcpy(dst, piece.data + (at & unwind_range_mask(at, chunk, piece.size)), chunk);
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
	return read_file(mem, dst, addr, len);
}

/* The cost moves to the decoder's budget, or a run of faults would not stop the decoder. */
static int read_task(struct unwind_source *source, void *dst, unsigned long addr, u32 len)
{
	struct unwind_io *io = source->io;
	long before = io->work_left;
	int err = __unwind_task_read(io, dst, addr, len);
	long cost = before - io->work_left;

	io->work_left = before;
	return unwind_spend(&source->mem, cost) ?: err;
}

static int read_task_image(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	const struct unwind_elf *elf = source->elf;

	if (elf) {
		if (!unwind_elf_segment_at(elf, addr))
			return -EINVAL;
		/* The origin is the ELF header, which the first segment starts with. */
		addr -= elf->segments->addr - elf->segments->offset;
	}
	return read_task(source, dst, source->backing->origin + addr, len);
}

static int read_task_text(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	struct unwind_source *source = container_of(mem, struct unwind_source, mem);
	unsigned long offset = addr - source->text_start;

	if (offset >= source->text_size || len > source->text_size - offset)
		return -EINVAL;
	return read_task(source, dst, addr, len);
}

static struct unwind_memory *set_view(struct unwind_source *source, const struct unwind_elf *elf,
				      typeof(read_file) *read)
{
	source->elf = elf;
	source->mem.read = read;
	source->mem.window_size = 0;
	return &source->mem;
}

/* View the file as the linker laid it out, which is how tables refer to it. */
struct unwind_memory *unwind_source_image(struct unwind_source *source,
					  const struct unwind_elf *elf)
{
	bool is_in_task = !source->backing->file.contents && !source->backing->image;

	return set_view(source, elf, is_in_task ? read_task_image : read_file);
}

/* View only the instructions of a file or of a kernel's image, at the linker's addresses. */
struct unwind_memory *unwind_source_file_text(struct unwind_source *source,
					      const struct unwind_elf *elf)
{
	return set_view(source, elf, read_file_text);
}

/* View a range of the task's memory, at the task's addresses. */
struct unwind_memory *unwind_source_task_text(struct unwind_source *source, unsigned long start,
					      unsigned long size)
{
	source->text_start = start;
	source->text_size = size;
	return set_view(source, NULL, read_task_text);
}

void unwind_source_init(struct unwind_source *source)
{
	filemap_peek_init(&source->peek);
}

/* With an @io, preemption must be off until unwind_source_close(). */
void unwind_source_open(struct unwind_source *source, struct unwind_io *io,
			const struct unwind_backing *backing, long budget)
{
	source->io = io;
	source->backing = backing;
	source->mem.work_left = budget;
}

void unwind_source_close(struct unwind_source *source)
{
	filemap_peek_end(&source->peek);
	peek_anon_user_flush();
}
