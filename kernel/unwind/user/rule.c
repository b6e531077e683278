// SPDX-License-Identifier: GPL-2.0
/*
 * Choose the rule for a frame: a signal trampoline's, SFrame's, .eh_frame's or
 * the frame pointer's, whichever has one first.
 */
#include <linux/err.h>
#include <linux/minmax.h>
#include <linux/sched.h>

#include "rule.h"
#include "step.h"

static_assert(UNWIND_KEY_METHODS(BIT(UNWIND_USER_FP)) < BIT(UNWIND_CACHE_KEY_BITS));

/* Lets "no table has a rule here" be cached. Applying it gives UNWIND_USER_NO_INFO. */
static const struct unwind_rule no_table = {
	.cfa.reg	= UNWIND_REG_NONE,
	.method		= NR_UNWIND_USER_METHODS,
};

/* The code around a frame's address. What could not be read is zero. */
struct code_window {
	u8	before[UNWIND_USER_CODE_REACH];
	u8	at[UNWIND_USER_CODE_REACH];
} __aligned(sizeof(u32));

/* Make the object at @pc the current one. Return: as unwind_object_find(). */
int unwind_user_enter_object(struct unwind_user_rules *rules,
			     const struct unwind_user_state *state, unsigned long pc)
{
	struct unwind_object *object = &rules->object;
	int err;

	err = unwind_object_find(rules->umm, state->mem, state->abi, pc, object);
	if (err) {
		/* It may be half filled in. Leave one that holds no address or table. */
		*object = (struct unwind_object) {
			.first_key	= UNWIND_KEY_UNCACHED,
			.sframe_err	= -ENOENT,
			.eh_frame_err	= -ENOENT,
		};
	}

	rules->keys.mask = object->first_key >= UNWIND_KEY_FIRST_ELF ? ULONG_MAX : 0;
	rules->keys.bias = UNWIND_KEY_METHODS(rules->methods) + object->first_key -
			   (object->id.start & rules->keys.mask);

	/* One process can run code of both kinds, as Wine does. */
	if (state->abi->word_size != sizeof(long))
		rules->keys.bias += UNWIND_KEY_COMPAT;
	return err;
}

static int read_code(const struct unwind_user_rules *rules,
		     const struct unwind_user_state *state, struct code_window *code)
{
	const struct unwind_mapping_id *id = &rules->object.id;
	unsigned long before, after;
	int err;

	memset(code, 0, sizeof(*code));
	if (!id->readable)
		return 0;

	before = min(state->ip - id->start, sizeof(code->before));
	after = min(id->end - state->ip, sizeof(code->at));

	err = unwind_user_peek(state, (u8 *)code + sizeof(code->before) - before,
			       state->ip - before, before + after);
	if (err)
		memset(code, 0, sizeof(*code));
	return err;
}

static const u8 *code_at(const struct code_window *code)
{
	return (const u8 *)code + sizeof(code->before);
}

static bool is_no_info(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP;
}

/* Return: 0, -ENOENT if no table has a rule for @pc, or an error that ends the trace. */
static int find_row(const struct unwind_user_rules *rules,
		    const struct unwind_user_state *state, unsigned long pc,
		    struct unwind_row *row)
{
	const struct unwind_object *object = &rules->object;
	int err;

	if (IS_ENABLED(CONFIG_UNWIND_USER_SFRAME) &&
	    (rules->methods & BIT(UNWIND_USER_SFRAME))) {
		err = object->sframe_err ?:
		      sframe_find(&object->sframe, state->mem, state->abi, pc, row);
		row->rule.method = UNWIND_USER_SFRAME;
		if (!is_no_info(err))
			return err;
	}

	if (IS_ENABLED(CONFIG_UNWIND_USER_EH_FRAME) &&
	    (rules->methods & BIT(UNWIND_USER_EH_FRAME))) {
		err = object->eh_frame_err ?:
		      eh_frame_find(&object->eh_frame, state->mem, state->abi, pc, row);
		row->rule.method = UNWIND_USER_EH_FRAME;
		if (!is_no_info(err))
			return err;
	}

	return -ENOENT;
}

static int find_fp_rule(const struct unwind_user_rules *rules,
			const struct unwind_user_state *state, const u8 *code,
			struct unwind_rule *rule)
{
	if (!(rules->methods & BIT(UNWIND_USER_FP)))
		return -ENOENT;

	*rule = (struct unwind_rule) {};
	arch_unwind_user_fp_rule(state, code, rule);
	rule->method = UNWIND_USER_FP;
	return 0;
}

/*
 * A return address with no table before it and a function starting at it was not
 * left by a call. makecontext() plants one, and the frame pointer that goes with
 * it is a leftover from another stack.
 */
static int find_planted_rule(const struct unwind_user_rules *rules,
			     const struct unwind_user_state *state, struct unwind_rule *rule)
{
	struct unwind_row row;
	int err;

	err = find_row(rules, state, state->ip, &row);
	if (err)
		return err;
	if (row.func_start != state->ip)
		return -ENOENT;

	*rule = (struct unwind_rule) {
		.flags	= UNWIND_RULE_OUTERMOST,
		.method	= row.rule.method,
	};
	return 0;
}

/* As find_row(), but by way of the cache. */
static int find_table_rule(struct unwind_user_rules *rules, const struct unwind_user_state *state,
			   unsigned long pc, struct unwind_rule *rule)
{
	struct unwind_rule_cache *cache = &rules->umm->cache;
	unsigned long id = unwind_key(rules->keys, pc).id;
	const struct unwind_rule *cached;
	struct unwind_row row;
	int err;

	cached = unwind_cache_lookup_row(cache, id);
	if (!cached) {
		rules->misses++;
		cond_resched();

		err = find_row(rules, state, pc, &row);
		if (err)
			return err;

		/* Or the cache would hold each rule both with the mark and without. */
		unwind_user_classify(state->abi, &row.rule);
		if (rules->keys.mask)
			unwind_cache_insert_row(cache, id, pc - row.start, row.end - pc, &row.rule);
	}

	*rule = cached ? *cached : row.rule;
	rule->flags &= ~UNWIND_RULE_EVERYDAY;
	return 0;
}

static int find_rule(struct unwind_user_rules *rules, const struct unwind_user_state *state,
		     bool interrupted, const u8 *code, struct unwind_rule *rule)
{
	int err;

	/* Before the tables, which say nothing or the wrong thing about these. */
	*rule = (struct unwind_rule) {};
	if (arch_unwind_user_sigreturn_rule(state->abi, code, rule)) {
		rule->method = UNWIND_USER_SIGNAL;
		return 0;
	}

	/* A call can be the last instruction of its function. */
	err = find_table_rule(rules, state, state->ip - !interrupted, rule);
	if (err && err != -ENOENT)
		return err;

	if (arch_unwind_user_mend_rule(state->abi, code, !err, rule))
		return 0;
	if (interrupted)
		return -ENOENT;

	err = find_planted_rule(rules, state, rule);
	if (err != -ENOENT)
		return err;

	return find_fp_rule(rules, state, NULL, rule);
}

/* Work out a rule that has no slot in the cache, and give it one. */
static const struct unwind_rule *make_rule(struct unwind_user_rules *rules,
					   const struct unwind_user_state *state,
					   struct unwind_key key)
{
	bool cacheable = rules->object.first_key != UNWIND_KEY_UNCACHED;
	bool interrupted = key.id & UNWIND_KEY_INTERRUPTED;
	const struct unwind_rule *rule;
	struct code_window code = {};
	int err;

	/* Other code shares one key, so its rule must not depend on the code. */
	if (rules->object.is_elf && read_code(rules, state, &code))
		cacheable = false;

	err = find_rule(rules, state, interrupted, code_at(&code), &rules->decoded);
	if (err && err != -ENOENT)
		return ERR_PTR(err);

	if (!err)
		unwind_user_classify(state->abi, &rules->decoded);

	rule = err ? &no_table : &rules->decoded;
	if (cacheable)
		unwind_cache_insert(&rules->umm->cache, key, rule, !interrupted);
	return rule;
}

/* Return: the rule for a frame that has made a call and has no slot, or an error pointer. */
const struct unwind_rule *unwind_user_caller_rule(struct unwind_user_rules *rules,
						  const struct unwind_user_state *state)
{
	return make_rule(rules, state, unwind_key(rules->keys, state->ip));
}

/* Return: the rule for a frame that can be at any instruction, or an error pointer. */
const struct unwind_rule *unwind_user_interrupted_rule(struct unwind_user_rules *rules,
						       const struct unwind_user_state *state)
{
	struct unwind_key key = unwind_key(rules->keys, state->ip);
	const struct unwind_rule *rule;
	struct code_window code;
	int err;

	key.id |= UNWIND_KEY_INTERRUPTED;
	rule = unwind_cache_lookup(&rules->umm->cache, key) ?: make_rule(rules, state, key);
	if (IS_ERR(rule) || rule->method != no_table.method)
		return rule;

	/* Never cached: JIT code changes, and a uprobe hides an instruction. */
	read_code(rules, state, &code);
	err = find_fp_rule(rules, state, code_at(&code), &rules->decoded);
	if (err)
		return ERR_PTR(err);

	unwind_user_classify(state->abi, &rules->decoded);
	return &rules->decoded;
}

/* Return: 0 if the frame's table or signal frame gave away its SP, or else why not. */
int unwind_user_recover_sp(const struct unwind_user_rules *rules,
			   struct unwind_user_state *state, const struct unwind_rule *rule)
{
	struct unwind_row row = { .rule = *rule };
	unsigned long sp;
	int err = 0;

	if (rule->method == UNWIND_USER_SFRAME || rule->method == UNWIND_USER_EH_FRAME)
		err = find_row(rules, state, state->ip - 1, &row);
	else if (rule->method != UNWIND_USER_SIGNAL)
		return -ENOENT;

	err = err ?: arch_unwind_user_recover_sp(state, &row, &sp);
	if (err)
		return err;
	if (sp < state->sp)
		return -ENOENT;

	state->sp = sp;
	state->sp_lost = false;
	return 0;
}
