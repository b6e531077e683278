// SPDX-License-Identifier: GPL-2.0
/*
 * Remember which mappings have JIT code, and give each address space an ID for its cached rules.
 */
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/mm.h>

#include "jit.h"

struct unwind_jit_mappings *unwind_jit_mappings __read_mostly;

static atomic64_t next_id = ATOMIC64_INIT(UNWIND_ID_FIRST_MM);

/* Return: an ID that no other address space ever has. fork() and execve() make new ones. */
u64 unwind_mm_id(struct mm_struct *mm)
{
	u64 id = READ_ONCE(mm->unwind_id);

	if (likely(id))
		return id;

	id = atomic64_fetch_add(UNWIND_ID_STEP, &next_id);
	return cmpxchg(&mm->unwind_id, 0, id) ?: id;
}

/*
 * A page that an immediate trace could not read may have had an ELF header. But JIT code often has
 * such pages, so its verdict is cached too: briefly, and not for a trace that can wait for them.
 */
static bool verdict_holds(const struct unwind_io *io, struct unwind_jit_verdict verdict,
			  unsigned int mm_seq)
{
	u32 remaining = verdict.expires - (u32)jiffies;

	return verdict.mm_seq == mm_seq &&
	       (!verdict.expires || (!io->waiter && remaining <= HZ + 1));
}

/*
 * As unwind_find_moved_text(). It takes a dozen lookups to find that a mapping has no ELF file, so
 * that is remembered for as long as no mapping of the process changes.
 */
int unwind_identify_unbacked(struct unwind_io *io, const struct vma_snapshot *mapping,
			     unsigned long pc, struct unwind_object *object)
{
	const struct set_cache_key key = { unwind_mm_key(io), mapping->start };
	const u32 hash = hash_64(key.id * GOLDEN_RATIO_64 + key.pos, UNWIND_JIT_MAPPING_SET_BITS);
	const struct set_cache_set set = SET_CACHE_SET(unwind_jit_mappings->sets[hash]);
	unsigned int mm_seq;
	bool is_stable = mmap_lock_speculate_try_begin(io->mm, &mm_seq);
	struct unwind_jit_mapping *entry;
	u32 seq;
	int err;

	entry = (void *)set_cache_find(set, key, false, &seq);
	if (is_stable && entry && verdict_holds(io, set_cache_read(entry->verdict), mm_seq) &&
	    set_cache_validate(&entry->tag, seq))
		return -ENOENT;

	err = unwind_find_moved_text(io, mapping, pc, object);
	if (err == -ENOENT && is_stable && !(io->retry && io->waiter)) {
		struct unwind_jit_verdict verdict = { mm_seq, io->retry ? (jiffies + HZ) | 1 : 0 };

		set_cache_store(entry ? &entry->tag : set_cache_victim(set), key, 0, &verdict,
				sizeof(verdict));
	}
	return err;
}
