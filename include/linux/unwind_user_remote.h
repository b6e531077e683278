/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User stack traces of a task that is asleep. See Documentation/unwind/sleeping.rst.
 */
#ifndef _LINUX_UNWIND_USER_REMOTE_H
#define _LINUX_UNWIND_USER_REMOTE_H

#include <linux/unwind_user_stats.h>
#include <linux/unwind_user_types.h>

struct file;
struct mm_struct;
struct task_struct;

/**
 * struct unwind_user_place - a cursor over the mappings that the frames of a trace are in
 * @mm: the process, of which the caller is a user
 * @time_left: how many more jiffies all uses of the cursor may sleep
 * @start: the first address of the current mapping
 * @end: the address after it, or 0 if nothing is mapped or the mapping keeps changing
 * @offset: the offset in @file, or in the vDSO, that @start maps
 * @file: the file, with a reference, or NULL
 * @is_vdso: the mapping is the vDSO
 */
struct unwind_user_place {
	struct mm_struct	*mm;
	long			time_left;
	unsigned long		start;
	unsigned long		end;
	unsigned long		offset;
	struct file		*file;
	bool			is_vdso;
};

/* What stands for a path that does not fit. No path starts like this. */
#define UNWIND_USER_LONG_PATH	"//toolong"

int unwind_user_remote(struct task_struct *task, struct mm_struct *mm,
		       struct unwind_stacktrace *trace, unsigned int max_entries);
const char *unwind_user_outcome_name(enum unwind_user_outcome outcome);

void unwind_user_place_init(struct unwind_user_place *place, struct mm_struct *mm);
bool unwind_user_place_seek(struct unwind_user_place *place, unsigned long addr);
void unwind_user_place_release(struct unwind_user_place *place);
size_t unwind_user_place_name(const struct unwind_user_place *place, char *path_buf,
			      char *name, size_t size);
unsigned int unwind_user_place_build_id(struct unwind_user_place *place, u8 *id,
					unsigned int max_size);

/* Return: the offset in the file, or in the vDSO, of an address in the current mapping. */
static inline unsigned long unwind_user_place_offset(const struct unwind_user_place *place,
						     unsigned long addr)
{
	return addr - place->start + place->offset;
}

/* As uprobe_get_trampoline_vaddr(), for any process. */
unsigned long uprobe_trampoline_vaddr_of(struct mm_struct *mm);

#endif /* _LINUX_UNWIND_USER_REMOTE_H */
