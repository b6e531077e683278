// SPDX-License-Identifier: GPL-2.0
/*
 * Cache what a search of the code has found for a whole run of instructions.
 *
 * An unrolled loop can be longer than one search, and a timer interrupts it anywhere. So a run
 * is kept among the rows of the tables, with its rule, or with the place at which the next search
 * is to go on. For JIT code, all bytes of the run's block are a part of the key.
 *
 * The epilogue of a long method of HotSpot's is kept in the same way, for a whole block.
 */
#include <linux/minmax.h>
#include <linux/unaligned.h>

#include "cache.h"
#include "code_run.h"
#include "witness.h"

/* A row's value. @distance leads from the block to the anchor, or with no rule to the resume. */
struct cached_run {
	struct unwind_rule	rule;
	s32			distance;
	union {
		u32		anchor_hash;
		u32		changed;
	};
};

static_assert(sizeof(struct cached_run) <= sizeof(struct unwind_cached_rule));
static_assert(UNWIND_CACHE_BLOCK <= UNWIND_CODE_MAX_PEEK);

/* Return: whether the code at @ip can be cached, under what is then in @key. */
static bool get_key(struct unwind_query *query, unsigned long ip, struct set_cache_key *key)
{
	const struct unwind_object *object = query->object;
	u8 *block = unwind_code_work(query)->decoder.peeked;
	u64 hash = 0;

	/* No table's row has the ID of an interrupted frame. */
	key->id = unwind_rule_id(object->id, query->abi, BIT(UNWIND_USER_CODE), true);
	key->pos = ip - object->backing.origin;

	if (!unwind_query_may_use_cache(query) || !unwind_object_holds(object, ip))
		return false;
	if (object->kind != UNWIND_OBJECT_JIT)
		return true;

	unwind_charge(query->io, UNWIND_WORK_PER_BLOCK_HASH);
	if (unwind_query_read_code(query, block, round_down(ip, UNWIND_CACHE_BLOCK),
				   UNWIND_CACHE_BLOCK))
		return false;

	for (int i = 0; i < UNWIND_CACHE_BLOCK; i += sizeof(u64))
		hash = hash * GOLDEN_RATIO_64 + get_unaligned((u64 *)(block + i));
	key->pos = ip + unwind_witness(hash, 0) * UNWIND_CACHE_BLOCK;
	return true;
}

/* Return: the hash of the instruction at @addr, or 0 if it cannot be read. */
static u32 hash_anchor(struct unwind_query *query, unsigned long addr)
{
	u64 bytes;

	if (unwind_query_read_code(query, &bytes, addr, sizeof(bytes)))
		return 0;
	return unwind_anchor(0, bytes);
}

/* Return: whether @ip is in a cached run, which is then in &unwind_code_work.run. */
bool unwind_run_load(struct unwind_query *query, unsigned long ip)
{
	struct unwind_run *run = &unwind_code_work(query)->run;
	struct set_cache_key key;
	struct cached_run cached;
	unsigned long addr;

	if (!get_key(query, ip, &key) ||
	    !unwind_cache_lookup_row(unwind_rule_cache, key, &cached, sizeof(cached)))
		return false;

	addr = round_down(ip, UNWIND_CACHE_BLOCK) + cached.distance;
	if (!cached.rule.method) {
		*run = (struct unwind_run) { .resume = addr, .changed = cached.changed };
		return addr > ip;
	}

	*run = (struct unwind_run) { .rule = cached.rule, .anchor = cached.anchor_hash ? addr : 0 };
	return !run->anchor || hash_anchor(query, addr) == cached.anchor_hash;
}

/* Cache &unwind_code_work.run for the instruction at @start, and the next up to @end. */
void unwind_run_store(struct unwind_query *query, unsigned long start, unsigned long end)
{
	const struct unwind_run *run = &unwind_code_work(query)->run;
	struct cached_run cached = {};
	struct set_cache_key key;

	if (run->resume) {
		cached.changed = run->changed;
		end = min(end, run->resume);
	} else {
		cached.rule = run->rule;
		cached.rule.method = UNWIND_USER_CODE;
		if (run->anchor && query->object->kind == UNWIND_OBJECT_JIT)
			cached.anchor_hash = hash_anchor(query, run->anchor);
	}

	end = max(end, start + 1);
	while (start < end && !query->is_provisional && get_key(query, start, &key)) {
		unsigned long block = round_down(start, UNWIND_CACHE_BLOCK);

		cached.distance = (run->resume ?: run->anchor) - block;
		unwind_cache_insert_row(unwind_rule_cache, key, 0, end - start, &cached,
					sizeof(cached));
		start = block + UNWIND_CACHE_BLOCK;
	}
}

static unsigned long load_epilogue(struct unwind_code_scratch *scan, unsigned long addr)
{
	struct unwind_code_work *work = container_of(scan, struct unwind_code_work, decoder);
	struct set_cache_key *key = &work->epilogue_key;
	unsigned long epilogue;

	work->may_save_epilogue = false;
	if (!get_key(work->query, addr, key))
		return 0;

	/* No run has this ID, and JIT code has no table whose rows could. */
	key->id &= ~UNWIND_KEY_INTERRUPTED;
	if (unwind_cache_lookup_row(unwind_rule_cache, *key, &epilogue, sizeof(epilogue))) {
		work->may_save_epilogue = true;
		return epilogue;
	}

	/*
	 * A word of zeroes may be the header of another method. If it is only a constant, the block
	 * just goes without. get_key() has left the bytes.
	 */
	for (int i = 0; i < UNWIND_CACHE_BLOCK; i += sizeof(u64)) {
		if (!get_unaligned((u64 *)(scan->peeked + i)))
			return 0;
	}
	work->may_save_epilogue = true;
	return 0;
}

static void save_epilogue(struct unwind_code_scratch *scan, unsigned long epilogue)
{
	struct unwind_code_work *work = container_of(scan, struct unwind_code_work, decoder);

	if (work->may_save_epilogue)
		unwind_cache_insert_row(unwind_rule_cache, work->epilogue_key, UNWIND_CACHE_BLOCK,
					UNWIND_CACHE_BLOCK, &epilogue, sizeof(epilogue));
}

const struct unwind_epilogue_store unwind_jit_epilogues = {
	.load	= load_epilogue,
	.save	= save_epilogue,
};
