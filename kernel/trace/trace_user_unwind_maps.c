// SPDX-License-Identifier: GPL-2.0
/*
 * The userstacktrace_maps option: with each stack, the mappings that it passes
 * through, so that its frames can be named after the process has exited.
 */
#include <linux/buildid.h>
#include <linux/dcache.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <linux/unwind_user_types.h>

#include "trace_user_unwind.h"
#include "trace_user_unwind_entries.h"

/* No path starts like these, and perf has the same names for the same cases. */
#define PATH_TOO_LONG	"//toolong"
#define PATH_NO_MEMORY	"//enomem"

/* Less than the room in any ring buffer, and in a line of text. */
#define ESCAPED_PATH_MAX	3900

/*
 * The traced process chooses its file names, so they are stored in a form that
 * is one word of ASCII to every reader. Return: the length, as snprintf() does.
 */
static int escape_path(const char *path, char *dst, size_t size)
{
	return string_escape_str(path, dst, size, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static const char *mapping_name(struct vm_area_struct *vma, char *path_buf)
{
	const char *name = NULL;

	if (vma->vm_file && !path_buf)
		name = PATH_NO_MEMORY;
	else if (vma->vm_file)
		name = d_path(file_user_path(vma->vm_file), path_buf, PATH_MAX);
	else if (vma->vm_ops && vma->vm_ops->name)
		name = vma->vm_ops->name(vma);

	if (!name)
		return "[anon]";
	if (IS_ERR(name) || escape_path(name, NULL, 0) > ESCAPED_PATH_MAX)
		return PATH_TOO_LONG;
	return name;
}

static void write_map(struct trace_array *tr, struct vm_area_struct *vma, u64 cookie,
		      char *path_buf)
{
	struct trace_buffer *buffer = tr->array_buffer.buffer;
	const char *name = mapping_name(vma, path_buf);
	int path_len = escape_path(name, NULL, 0);
	struct user_unwind_map_entry *entry;
	struct ring_buffer_event *event;
	u8 build_id[BUILD_ID_SIZE_MAX];
	u32 build_id_size;
	char *path;

	/* No I/O: a slow file system would hold up whoever clears the option. */
	if (build_id_parse_nofault(vma, build_id, &build_id_size))
		build_id_size = 0;

	event = trace_buffer_lock_reserve(buffer, TRACE_USER_UNWIND_MAP,
					  struct_size(entry, data, build_id_size + path_len + 1),
					  tracing_gen_ctx());
	if (!event)
		return;

	entry = ring_buffer_event_data(event);
	entry->cookie = cookie;
	entry->start = vma->vm_start;
	entry->end = vma->vm_end;
	entry->offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0;

	memcpy(entry->data, build_id, build_id_size);
	entry->build_id_loc = user_unwind_data_loc(entry, entry->data, build_id_size);

	path = entry->data + build_id_size;
	escape_path(name, path, path_len);
	path[path_len] = '\0';
	entry->path_loc = user_unwind_data_loc(entry, path, path_len + 1);

	trace_buffer_unlock_commit_nostack(buffer, event);
}

/* Never waits for a lock, which the process could keep for as long as it likes. */
static struct vm_area_struct *try_lock_vma(unsigned long ip, bool *has_mmap_lock)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma = lock_vma_under_rcu(mm, ip);

	*has_mmap_lock = !vma && mmap_read_trylock(mm);
	return *has_mmap_lock ? vma_lookup(mm, ip) : vma;
}

static bool holds_any(const struct vm_area_struct *vma, const unsigned long *ips, unsigned int nr)
{
	while (nr--) {
		if (ips[nr] >= vma->vm_start && ips[nr] < vma->vm_end)
			return true;
	}
	return false;
}

/* Write one entry for each mapping of the current process that has a frame of @trace. */
void trace_user_unwind_maps(struct trace_array *tr, const struct unwind_stacktrace *trace,
			    u64 cookie)
{
	/* The traced task must not enter reclaim. The build ID can stand in for a path. */
	char *path_buf __free(kfree) = kmalloc(PATH_MAX, GFP_NOWAIT);
	unsigned long start = 0, end = 0;

	for (unsigned int i = 0; i < trace->nr; i++) {
		struct vm_area_struct *vma;
		bool has_mmap_lock;

		if (trace->entries[i] >= start && trace->entries[i] < end)
			continue;

		vma = try_lock_vma(trace->entries[i], &has_mmap_lock);
		if (vma) {
			start = vma->vm_start;
			end = vma->vm_end;
			if (!holds_any(vma, trace->entries, i))
				write_map(tr, vma, cookie, path_buf);
		}

		if (has_mmap_lock)
			mmap_read_unlock(current->mm);
		else if (vma)
			vma_end_read(vma);
	}
}
