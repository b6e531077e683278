// SPDX-License-Identifier: GPL-2.0
/*
 * Answer a query from the cache, or ask its methods and cache what they say.
 *
 * All functions here return errors as a &struct unwind_method does.
 */
#include "cache.h"
#include "lookup.h"

static bool may_use_cache(const struct unwind_query *query)
{
	return query->object->id != UNWIND_ID_UNSHARED && !unwind_query_has_other_aux(query);
}

static u64 id_of(const struct unwind_query *query, bool interrupted)
{
	return unwind_rule_id(query->object->id, query->abi, query->enabled, interrupted);
}

static struct set_cache_key key_of_frame(const struct unwind_query *query)
{
	return unwind_slot_key(id_of(query, query->interrupted),
			       query->ip - query->object->backing.origin);
}

/* A cached row is that of the first table which had one, so it serves whichever is asked. */
static int ask_table(struct unwind_query *query, const struct unwind_method *table,
		     struct unwind_rule *rule)
{
	const unsigned long pc = unwind_query_pc(query);
	const struct set_cache_key key = { id_of(query, false), pc - query->object->backing.origin };
	struct unwind_row row;
	int err;

	if (!may_use_cache(query) || !unwind_cache_lookup_row(unwind_rule_cache, key, rule)) {
		err = unwind_decode_row(query, table, pc, &row);
		if (err)
			return err;

		*rule = row.rule;
		if (may_use_cache(query))
			unwind_cache_insert_row(unwind_rule_cache, key, pc - row.start, row.end - pc,
						rule);
	}

	arch_unwind_user_correct_rule(query->abi, unwind_query_code(query), rule);
	return 0;
}

/* Ask one method. Even after an error, &unwind_rule.method tells which it was. */
int unwind_ask_method(struct unwind_query *query, const struct unwind_method *method,
		      struct unwind_rule *rule)
{
	int err = -ENOENT;

	*rule = (struct unwind_rule) {};
	if (unwind_is_enabled(query, method))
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
		int err = unwind_ask_method(query, method, rule);

		if (err != -ENOENT)
			return err;
	}
	return -ENOENT;
}

static void cache_rule(struct unwind_query *query, const struct unwind_rule *rule)
{
	union unwind_fast_rule fast = unwind_make_fast(query->abi, rule);

	/* There, arch_unwind_user_adjust_fp_rule() has the last word. */
	if (rule->method == UNWIND_USER_FP &&
	    (query->interrupted || query->object->kind == UNWIND_OBJECT_VDSO))
		fast.word = 0;

	if (!query->interrupted && arch_unwind_user_follows_call(unwind_query_code(query)))
		fast.flags |= FAST_AFTER_CALL;

	if (!query->is_provisional)
		unwind_cache_insert(unwind_rule_cache, key_of_frame(query), rule, fast);
}

/* As unwind_ask_methods(), by way of the cache. That no method has a rule is cached too. */
int unwind_find_rule(struct unwind_query *query, struct unwind_rule *rule)
{
	int err;

	if (!may_use_cache(query))
		return unwind_ask_methods(query, rule);
	if (unwind_cache_lookup(unwind_rule_cache, key_of_frame(query), rule))
		return rule->method ? 0 : -ENOENT;

	err = unwind_ask_methods(query, rule);
	if (!err || err == -ENOENT)
		cache_rule(query, rule);
	return err;
}

/* Return: how the query's address has come to be a return address. */
enum unwind_origin unwind_find_origin(struct unwind_query *query)
{
	struct unwind_rule unused;
	const u8 *code;

	if (may_use_cache(query) &&
	    (unwind_cache_fast_rule(unwind_rule_cache, key_of_frame(query)).flags & FAST_AFTER_CALL))
		return UNWIND_LEFT_BY_CALL;

	code = unwind_query_code(query);
	if (query->code_err)
		return UNWIND_ORIGIN_UNKNOWN;

	return arch_unwind_user_follows_call(code) ||
	       arch_unwind_user_sigreturn_rule(query->abi, code, &unused) ?
	       UNWIND_LEFT_BY_CALL : UNWIND_LEFT_BY_OTHER;
}
