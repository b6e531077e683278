// SPDX-License-Identifier: GPL-2.0
/*
 * Answer a query from the cache, or ask its methods and cache what they say.
 *
 * All functions here return errors as a &struct unwind_method does.
 */
#include <linux/unaligned.h>

#include "cache.h"
#include "lookup.h"
#include "witness.h"

static u64 id_of(const struct unwind_query *query, bool interrupted)
{
	return unwind_rule_id(query->object->id, query->abi, query->enabled, interrupted);
}

/* Return: whether the frame's rule can be cached, under what is then in @key. */
static bool get_key(struct unwind_query *query, struct set_cache_key *key)
{
	u64 offset = query->ip - query->object->backing.origin;

	if (!unwind_query_may_use_cache(query))
		return false;

	if (query->object->kind == UNWIND_OBJECT_JIT) {
		const u64 *code = (const u64 *)unwind_query_code(query);

		offset = query->ip + unwind_witness(get_unaligned(code - 1), get_unaligned(code));
	}

	*key = unwind_slot_key(id_of(query, query->interrupted), offset);
	return !query->code_err;
}

/* Return: the anchor for the instruction at @addr, or 0 if there can be none. */
static u32 read_anchor(struct unwind_query *query, unsigned long addr)
{
	s16 distance = addr - query->ip;
	u64 bytes;

	if (query->ip + distance != addr ||
	    unwind_query_read_code(query, &bytes, addr, sizeof(bytes)))
		return 0;
	return unwind_anchor(distance, bytes);
}

static bool load(struct unwind_query *query, struct unwind_cached_rule *value)
{
	struct set_cache_key key;
	u32 anchor;

	return get_key(query, &key) &&
	       unwind_cache_lookup(unwind_rule_cache, key, value, &anchor) &&
	       (!anchor ||
		read_anchor(query, query->ip + unwind_anchor_distance(anchor)) == anchor);
}

/* A cached row is that of the first table which had one, so it serves whichever is asked. */
static int ask_table(struct unwind_query *query, const struct unwind_method *table,
		     struct unwind_rule *rule)
{
	const unsigned long pc = unwind_query_pc(query);
	const struct set_cache_key key = {
		id_of(query, false), pc - query->object->backing.origin
	};
	const struct unwind_row *row = &query->row;
	int err;

	if (!unwind_query_may_use_cache(query) ||
	    !unwind_cache_lookup_row(unwind_rule_cache, key, rule, sizeof(*rule))) {
		err = unwind_decode_row(query, table, pc);
		if (err)
			return err;

		*rule = row->rule;
		if (unwind_query_may_use_cache(query))
			unwind_cache_insert_row(unwind_rule_cache, key, pc - row->start,
						row->end - pc, rule, sizeof(*rule));
	}

	arch_unwind_user_correct_rule(query->abi, unwind_query_code(query), rule);
	return 0;
}

/* Ask one method. Even after an error, &unwind_rule.method tells which it was. */
static int ask_method(struct unwind_query *query, const struct unwind_method *method,
		      struct unwind_rule *rule)
{
	int err = -ENOENT;

	*rule = (struct unwind_rule) {};
	if (unwind_is_enabled(query, method) && !method->find_callers)
		err = method->find_row ? ask_table(query, method, rule) :
					 method->find_rule(query, rule);

	if (err || !method->find_row)
		rule->method = err == -ENOENT ? UNWIND_USER_NONE : method->id;
	return err;
}

/* Ask the query's methods in turn, until one has something to say. */
int unwind_ask_methods(struct unwind_query *query, struct unwind_rule *rule)
{
	const struct unwind_method *method;

	*rule = (struct unwind_rule) {};
	for_each_unwind_method(method, query->methods) {
		int err = ask_method(query, method, rule);

		if (err != -ENOENT)
			return err;
	}
	return -ENOENT;
}

/*
 * A signal trampoline and the bottom of a context are "returned" to, though no call precedes them.
 * So is HotSpot's interpreter, which pushes the address of the code that takes a method's result.
 */
static bool is_return_address(struct unwind_query *query, const struct unwind_rule *rule)
{
	if (query->object->kind == UNWIND_OBJECT_JIT && rule->method == UNWIND_USER_CODE &&
	    (rule->flags & UNWIND_RULE_CFA_LOADED) && rule->cfa.reg == query->abi->fp &&
	    rule->ra.how == UNWIND_AT_REG)
		return true;

	return (rule->flags & (UNWIND_RULE_SIGNAL | UNWIND_RULE_SIGCONTEXT)) ||
	       ((rule->flags & UNWIND_RULE_OUTERMOST) && !query->may_be_pointer) ||
	       arch_unwind_user_follows_call(unwind_query_code(query));
}

/* Cache @rule as the answer to @query, unless that is provisional. */
noinline void unwind_store_rule(struct unwind_query *query, const struct unwind_rule *rule)
{
	const struct unwind_fast_rule fast = unwind_make_fast(query->abi, rule);
	struct unwind_cached_rule value = {
		*rule, unwind_convert_fast(struct unwind_packed_rule, fast)
	};
	struct set_cache_key key;
	u32 anchor = 0;

	/* There, arch_unwind_user_adjust_fp_rule() has the last word. */
	if (rule->method == UNWIND_USER_FP &&
	    (query->interrupted || query->object->kind == UNWIND_OBJECT_VDSO))
		value.fast.flags = 0;

	if (!query->interrupted && is_return_address(query, rule))
		value.fast.flags |= FAST_IS_RETURN;

	if (query->anchor && query->object->kind == UNWIND_OBJECT_JIT)
		anchor = read_anchor(query, query->anchor);

	if (get_key(query, &key) && !query->is_provisional)
		unwind_cache_insert(unwind_rule_cache, key, &value, anchor);
}

/* Return: whether the answer is cached. If that is "no rule", the method in @rule is none. */
bool unwind_load_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	struct unwind_cached_rule value;

	if (!load(query, &value))
		return false;

	*rule = value.rule;
	return true;
}

static __always_inline int make_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	int err = unwind_ask_methods(query, rule);

	/* With an exit, it is for the walk to find a better answer and to cache that. */
	if ((!err || err == -ENOENT) && unwind_query_may_use_cache(query) && !query->exit)
		unwind_store_rule(query, rule);
	return err;
}

/* As unwind_ask_methods(), and cache the answer. */
int unwind_make_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	return make_rule(query, rule);
}

/* Return: how the query's address has come to be a return address. */
enum unwind_origin unwind_find_origin(struct unwind_query *query)
{
	struct unwind_cached_rule value;

	if (load(query, &value))
		return value.fast.flags & FAST_IS_RETURN ?
		       UNWIND_LEFT_BY_CALL : UNWIND_LEFT_BY_OTHER;

	if (arch_unwind_user_follows_call(unwind_query_code(query))) {
		/* The next step needs this rule, and the file is open now. */
		if (query->object->kind == UNWIND_OBJECT_FILE && unwind_query_may_use_cache(query))
			make_rule(query, &value.rule);
		return UNWIND_LEFT_BY_CALL;
	}
	if (query->code_err)
		return UNWIND_ORIGIN_UNKNOWN;

	/* In a file, this is rare or junk, so it is not worth a search of the code. */
	if (query->object->kind != UNWIND_OBJECT_JIT)
		query->enabled &= ~BIT(UNWIND_USER_CODE);

	switch (make_rule(query, &value.rule)) {
	case 0:
	case -ENOENT:
		return is_return_address(query, &value.rule) ? UNWIND_LEFT_BY_CALL :
							       UNWIND_LEFT_BY_OTHER;
	default:
		return UNWIND_ORIGIN_UNKNOWN;
	}
}
