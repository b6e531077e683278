// SPDX-License-Identifier: GPL-2.0
/*
 * From an address to the object that is mapped there.
 *
 * Nothing registers objects, and mmap() and munmap() do not know of them. An
 * object is discovered when a trace first enters it, and compared with its VMA
 * again whenever the address space has changed since.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/unwind_user.h>

#include "../decode/elf.h"
#include "object.h"

/* How many VMAs to search for a file's start, below where it would usually be. */
#define MAX_HEADER_DISTANCE	16

/* Odd, which the sequence of an mm is only while nothing about it is certain. */
#define MM_SEQ_UNKNOWN		1

#define KEY_HALF		BIT(UNWIND_OBJECT_KEY_BITS - 1)
#define MAX_TEXT_SIZE		(KEY_HALF / 2)

/* Return: the current process's state, which lives as long as its mm, or NULL. */
struct unwind_user_mm *unwind_user_mm_get(void)
{
	struct mm_struct *mm = current->mm;
	struct unwind_user_mm *umm, *raced;

	/* Pairs with cmpxchg() below. */
	umm = smp_load_acquire(&mm->unwind_user);
	if (likely(umm))
		return umm;

	/* Better no trace than an OOM kill. */
	umm = kvzalloc_obj(*umm, GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!umm)
		return NULL;

	unwind_cache_init(&umm->cache);
	seqlock_init(&umm->lock);
	umm->next_key = UNWIND_KEY_FIRST_ELF;

	raced = cmpxchg(&mm->unwind_user, NULL, umm);
	if (!raced)
		return umm;

	kvfree(umm);
	return raced;
}

void unwind_user_mm_free(struct mm_struct *mm)
{
	kvfree(mm->unwind_user);
}

/* Return: the index of the first object that ends above @addr, or the count. */
static unsigned int first_above(const struct unwind_user_mm *umm, unsigned long addr)
{
	unsigned int low = 0, high = READ_ONCE(umm->nr_objects);

	while (low < high) {
		unsigned int mid = (low + high) / 2;

		if (umm->objects[mid].id.end > addr)
			high = mid;
		else
			low = mid + 1;
	}
	return low;
}

static bool recall(struct unwind_user_mm *umm, unsigned long pc, struct unwind_object *object)
{
	unsigned int seq, index;
	bool found;

	do {
		seq = read_seqbegin(&umm->lock);
		index = first_above(umm, pc);
		found = index < READ_ONCE(umm->nr_objects);
		if (found)
			*object = umm->objects[index];
	} while (read_seqretry(&umm->lock, seq));

	return found && unwind_object_holds(object, pc);
}

static void restamp(struct unwind_user_mm *umm, const struct unwind_object *object)
{
	unsigned int index;

	/* Either stamp is true, so readers need not retry. */
	read_seqlock_excl(&umm->lock);
	index = first_above(umm, object->id.start);
	if (index < umm->nr_objects &&
	    !memcmp(&umm->objects[index].id, &object->id, sizeof(object->id)))
		WRITE_ONCE(umm->objects[index].mm_seq, object->mm_seq);
	read_sequnlock_excl(&umm->lock);
}

/* Replace the objects from @index up to @end with @holes unset ones. */
static void splice(struct unwind_user_mm *umm, unsigned int index, unsigned int end,
		   unsigned int holes)
{
	unsigned int tail = umm->nr_objects - end;

	memmove(umm->objects + index + holes, umm->objects + end, tail * sizeof(*umm->objects));
	WRITE_ONCE(umm->nr_objects, index + holes + tail);
}

/*
 * Each object gets fresh keys, so the rules of one that has gone need no sweep:
 * nothing looks them up again. After 16 TiB of text, start over in the other half
 * of all keys, which traces that are still under way do not use.
 */
static unsigned long allocate_keys(struct unwind_user_mm *umm, unsigned long count)
{
	if (count >= KEY_HALF - umm->next_key % KEY_HALF) {
		unwind_cache_forget_keys(&umm->cache);
		splice(umm, 0, umm->nr_objects, 0);
		umm->next_key = (~umm->next_key & KEY_HALF) + UNWIND_KEY_FIRST_ELF;
	}
	umm->next_key += count;
	return umm->next_key - count;
}

static void remember(struct unwind_user_mm *umm, struct unwind_object *object)
{
	const struct unwind_mapping_id *id = &object->id;
	unsigned int index, end;

	write_seqlock(&umm->lock);

	/* The key after the last byte's is for a call that ends the mapping. */
	if (object->is_elf)
		object->first_key = allocate_keys(umm, id->end - id->start + UNWIND_CACHE_BLOCK);
	else
		object->first_key = UNWIND_KEY_NOT_ELF;

	index = first_above(umm, id->start);
	end = index;
	while (end < umm->nr_objects && umm->objects[end].id.start < id->end)
		end++;

	/* At random, since a stack through more objects than fit would defeat LRU. */
	if (end == index && umm->nr_objects == UNWIND_USER_MAX_OBJECTS) {
		unsigned int victim = get_random_u32_below(UNWIND_USER_MAX_OBJECTS);

		splice(umm, victim, victim + 1, 0);
		index -= victim < index;
		end = index;
	}

	splice(umm, index, end, 1);
	umm->objects[index] = *object;

	write_sequnlock(&umm->lock);
}

static bool identify(const struct vm_area_struct *vma, struct unwind_mapping_id *id)
{
	if (!vma || !(vma->vm_flags & VM_EXEC))
		return false;

	*id = (struct unwind_mapping_id) {
		.start		= vma->vm_start,
		.end		= vma->vm_end,
		.pgoff		= vma->vm_pgoff,
		.readable	= !!(vma->vm_flags & VM_READ),
	};

	if (vma->vm_file) {
		const struct inode *inode = file_inode(vma->vm_file);

		id->ino = inode->i_ino;
		id->dev = inode->i_sb->s_dev;
		id->generation = inode->i_generation;
		/* A library that was rewritten in place keeps all the rest. */
		id->ctime = timespec64_to_ktime(inode_get_ctime(inode));
	}
	return true;
}

/* The common case of a change elsewhere, without waiting for the mmap lock. */
static bool surely_still_mapped(struct mm_struct *mm, const struct unwind_mapping_id *old)
{
	struct vm_area_struct *vma = lock_vma_under_rcu(mm, old->start);
	struct unwind_mapping_id id;
	bool same;

	if (!vma)
		return false;

	same = identify(vma, &id) && !memcmp(&id, old, sizeof(id));
	vma_end_read(vma);
	return same;
}

static bool same_contents(const struct vm_area_struct *a, const struct vm_area_struct *b)
{
	if (a->vm_file && b->vm_file)
		return file_inode(a->vm_file) == file_inode(b->vm_file);

	/* The vDSO has no file, and cannot be split. */
	return a == b;
}

/* Return: a mapping of the start of what @text maps, or an empty span. */
static struct unwind_span find_header(struct vm_area_struct *text)
{
	unsigned long guess = text->vm_start - (text->vm_pgoff << PAGE_SHIFT);
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (vma_is_anonymous(text) || (text->vm_flags & (VM_IO | VM_PFNMAP)) ||
	    text->vm_pgoff > text->vm_start >> PAGE_SHIFT)
		return (struct unwind_span) {};

	vma_iter_init(&vmi, text->vm_mm, guess);
	vma = vma_find(&vmi, text->vm_end);
	for (int i = 0; vma && i < MAX_HEADER_DISTANCE; i++, vma = vma_prev(&vmi)) {
		if (vma->vm_pgoff || !same_contents(vma, text))
			continue;
		/* Execute-only is for good, so do not end every trace on a fault. */
		if ((vma->vm_flags & (VM_READ | VM_EXEC)) == VM_EXEC)
			continue;
		return (struct unwind_span) {
			.addr = vma->vm_start,
			.size = umin(vma->vm_end - vma->vm_start, U32_MAX),
		};
	}
	return (struct unwind_span) {};
}

static int find_mapping(struct mm_struct *mm, unsigned long pc, struct unwind_mapping_id *id,
			struct unwind_span *header)
{
	struct vm_area_struct *vma;
	int err = -ENOENT;

	if (mmap_read_lock_killable(mm))
		return -EFAULT;

	vma = vma_lookup(mm, pc);
	if (identify(vma, id)) {
		*header = find_header(vma);
		err = 0;
	}

	mmap_read_unlock(mm);
	return err;
}

static bool is_read_error(int err)
{
	return err == -EFAULT || err == -E2BIG;
}

static void open_tables(struct unwind_memory *mem, const struct unwind_abi *abi,
			const struct unwind_span *header, unsigned long pc,
			struct unwind_object *object)
{
	const struct unwind_elf_mapping map = {
		.header		= *header,
		.text_start	= object->id.start,
		.text_end	= object->id.end,
		.text_offset	= (u64)object->id.pgoff << PAGE_SHIFT,
	};
	struct unwind_elf_tables tables;
	int err = -EINVAL;

	if (map.text_end - map.text_start <= MAX_TEXT_SIZE)
		err = unwind_elf_find_tables(mem, abi, &map, pc, &tables);

	object->is_elf = !err;
	object->sframe_err = is_read_error(err) ? err : -ENOENT;
	object->eh_frame_err = object->sframe_err;
	if (err)
		return;

	if (IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) && tables.sframe.size)
		object->sframe_err = sframe_open(&object->sframe, mem, abi, &tables.sframe);

	if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) && tables.eh_frame_hdr.size)
		object->eh_frame_err = eh_frame_open(&object->eh_frame, mem, abi, &tables.image,
						     &tables.eh_frame_hdr);
}

/**
 * unwind_object_find - find the object of the current process at an address
 * @umm: the process's state
 * @mem: the trace's budgets
 * @abi: the task's calling convention
 * @pc: the address
 * @object: receives a copy, which needs no lock and no release
 *
 * Return: 0, -ENOENT if @pc is not executable, or -EFAULT if the task was killed.
 */
int unwind_object_find(struct unwind_user_mm *umm, struct unwind_memory *mem,
		       const struct unwind_abi *abi, unsigned long pc,
		       struct unwind_object *object)
{
	struct mm_struct *mm = current->mm;
	struct unwind_mapping_id id;
	struct unwind_span header;
	unsigned int seq;
	bool known;
	int err;

	/* Before looking at a VMA, so that any later change outdates the stamp. */
	if (!mmap_lock_speculate_try_begin(mm, &seq))
		seq = MM_SEQ_UNKNOWN;

	known = recall(umm, pc, object);
	if (known && object->mm_seq == seq && seq != MM_SEQ_UNKNOWN)
		return 0;
	object->mm_seq = seq;

	if (!known || !surely_still_mapped(mm, &object->id)) {
		err = find_mapping(mm, pc, &id, &header);
		if (err)
			return err;
		known = known && !memcmp(&id, &object->id, sizeof(id));
	}
	if (known) {
		restamp(umm, object);
		return 0;
	}

	object->id = id;
	object->first_key = UNWIND_KEY_UNCACHED;
	open_tables(mem, abi, &header, pc, object);

	/* A failed read holds for this trace only. */
	if (!is_read_error(object->sframe_err) && !is_read_error(object->eh_frame_err))
		remember(umm, object);
	return 0;
}
