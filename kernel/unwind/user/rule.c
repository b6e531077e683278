// SPDX-License-Identifier: GPL-2.0
/*
 * Choose the rule for the current frame: a signal trampoline's, SFrame's, .eh_frame's, one from
 * its code or the frame pointer's, whichever has one first.
 *
 * Other processes will use what is cached here. It must follow from the file's bytes and the
 * key alone, and never from the task's registers, its memory or the bounds of its mappings.
 */
#include <linux/err.h>
#include <linux/minmax.h>

#include "guess.h"
#include "lookup.h"
#include "rule.h"

static_assert(UNWIND_KEY_METHODS(BIT(UNWIND_USER_FP)) < UNWIND_ID_STEP);

/* Lets "neither a table nor the code has a rule here" be cached. */
static const struct unwind_rule no_table = { .method = UNWIND_USER_NONE };

static const u8 *code_at(const struct code_window *code)
{
	return code->bytes + UNWIND_USER_CODE_REACH;
}

/* An ELF file starts with its header and ends with data, so its code is never at either end. */
static int read_file_code(struct unwind_lookup *lookup, unsigned long ip, struct code_window *code)
{
	unsigned long offset = ip - lookup->source.object->origin - UNWIND_USER_CODE_REACH;
	int err = unwind_read(unwind_source_file(&lookup->source), code, offset, sizeof(*code));

	if (err)
		memset(code, 0, sizeof(*code));
	return err == -EINVAL ? 0 : err;
}

static int read_task_code(struct unwind_walk *walk, struct code_window *code)
{
	const struct unwind_object *object = walk->object;
	unsigned long ip = walk->state.ip, before, after;
	int err;

	memset(code, 0, sizeof(*code));
	if (ip - object->start > object->size)
		return -EFAULT;

	before = umin(ip - object->start, UNWIND_USER_CODE_REACH);
	after = umin(object->start + object->size - ip, UNWIND_USER_CODE_REACH);

	err = unwind_task_read(walk, code->bytes + UNWIND_USER_CODE_REACH - before, ip - before,
			       before + after);
	if (err)
		memset(code, 0, sizeof(*code));
	return err;
}

int unwind_user_read_code(const struct unwind_user_state *state, void *dst, unsigned long addr,
			  u32 len)
{
	const struct unwind_object *object = state->walk->object;
	struct unwind_lookup *lookup;
	int err;

	if (unwind_object_is_in_task(object))
		return unwind_user_read(state, dst, addr, len);

	lookup = unwind_lookup_begin(state->walk, object);
	if (IS_ERR(lookup))
		return PTR_ERR(lookup);

	err = unwind_read(unwind_source_file(&lookup->source), dst, addr - object->origin, len);
	unwind_lookup_end(lookup);
	return err;
}

/* For what is not cached. The task's own copy will do if the file's is not to be had. */
static int read_any_code(struct unwind_walk *walk, struct code_window *code)
{
	if (unwind_object_is_in_task(walk->object) ||
	    unwind_user_read_code(&walk->state, code, walk->state.ip - UNWIND_USER_CODE_REACH,
				  sizeof(*code)))
		return read_task_code(walk, code);
	return 0;
}

/* Return: 0, or -ENOENT if the sysctl has turned frame pointers off. */
int unwind_find_fp_rule(struct unwind_walk *walk, struct unwind_rule *rule)
{
	if (!(walk->methods & BIT(UNWIND_USER_FP)))
		return -ENOENT;

	*rule = (struct unwind_rule) {};
	walk->state.in_vdso = walk->object->kind == UNWIND_OBJECT_VDSO;
	arch_unwind_user_fp_rule(&walk->state, rule);
	rule->method = UNWIND_USER_FP;
	return 0;
}

/* Return: how the frame's address has come to be a return address. */
enum unwind_origin unwind_origin_of_return(struct unwind_walk *walk)
{
	struct unwind_key key = unwind_key(unwind_keys_of(walk), walk->state.ip);
	struct unwind_rule unused;
	struct code_window code;

	if (unwind_cache_quick(&walk->shared->rules, key).flags & QUICK_AFTER_CALL)
		return UNWIND_LEFT_BY_CALL;
	if (read_any_code(walk, &code))
		return UNWIND_ORIGIN_UNKNOWN;

	return arch_unwind_user_follows_call(code_at(&code)) ||
	       arch_unwind_user_sigreturn_rule(walk->state.abi, code_at(&code), &unused) ?
	       UNWIND_LEFT_BY_CALL : UNWIND_LEFT_BY_OTHER;
}

static struct unwind_key key_of_row(const struct unwind_walk *walk, unsigned long pc)
{
	return (struct unwind_key) { walk->object->id | walk->key_bits, pc - walk->object->origin };
}

/* This and the next are out of line, so that no key is on the stack while a decoder runs. */
static noinline bool load_row(const struct unwind_walk *walk, unsigned long pc,
			      struct unwind_rule *rule)
{
	return unwind_cache_lookup_row(&walk->shared->rules, key_of_row(walk, pc), rule);
}

static noinline void store_row(const struct unwind_walk *walk, unsigned long pc,
			       const struct unwind_row *row)
{
	unwind_cache_insert_row(&walk->shared->rules, key_of_row(walk, pc), pc - row->start,
				row->end - pc, &row->rule);
}

/* As unwind_lookup_row(), but by way of the cache. */
static int find_table_rule(struct unwind_lookup *lookup, unsigned long pc, struct unwind_rule *rule)
{
	struct unwind_walk *walk = lookup->source.walk;
	const struct unwind_row *row = &lookup->row;
	int err;

	if (load_row(walk, pc, rule))
		return 0;

	err = unwind_lookup_row(lookup, pc);
	if (err)
		return err;

	if (walk->object->id != UNWIND_ID_UNSHARED)
		store_row(walk, pc, row);
	*rule = row->rule;
	return 0;
}

/*
 * A return address with no table before it and a function starting at it was not left by a
 * call. makecontext() puts one at the bottom of a new stack, and the frame pointer that goes
 * with it is a leftover from another stack.
 */
static int find_context_end_rule(struct unwind_lookup *lookup, unsigned long ip,
				 struct unwind_rule *rule)
{
	int err = unwind_lookup_row(lookup, ip);

	if (err)
		return err;
	if (lookup->row.func_start != ip)
		return -ENOENT;

	*rule = (struct unwind_rule) {
		.flags	= UNWIND_RULE_OUTERMOST,
		.method	= lookup->row.rule.method,
	};
	return 0;
}

/* Return: as unwind_lookup_row(). */
static int decode_rule(struct unwind_lookup *lookup, bool interrupted, const u8 *code,
		       struct unwind_rule *rule)
{
	const struct unwind_user_state *state = &lookup->source.walk->state;
	int err;

	/* Before the tables, which say nothing or the wrong thing about these. */
	*rule = (struct unwind_rule) {};
	if (arch_unwind_user_sigreturn_rule(state->abi, code, rule)) {
		rule->method = UNWIND_USER_SIGNAL;
		return 0;
	}

	/* A call can be the last instruction of its function. */
	err = find_table_rule(lookup, state->ip - !interrupted, rule);
	if (err && err != -ENOENT)
		return err;
	if (err)
		*rule = (struct unwind_rule) {};

	if (arch_unwind_user_correct_rule(state->abi, code, !err, rule))
		return 0;

	return interrupted ? -ENOENT : find_context_end_rule(lookup, state->ip, rule);
}

/**
 * struct findings - what comes to light while a rule is made
 * @is_final: the rule follows from the file alone, and will not change
 * @follows_call: the instruction before the address is a call
 */
struct findings {
	bool	is_final;
	bool	follows_call;
};

static int read_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule,
		     struct findings *found)
{
	struct unwind_lookup *lookup;
	int err;

	lookup = unwind_lookup_begin(walk, walk->object);
	if (IS_ERR(lookup))
		return PTR_ERR(lookup);

	if (unwind_object_is_in_task(walk->object) ||
	    read_file_code(lookup, walk->state.ip, &lookup->window)) {
		found->is_final = false;
		read_task_code(walk, &lookup->window);
	}
	found->follows_call = !interrupted &&
			      arch_unwind_user_follows_call(code_at(&lookup->window));

	err = decode_rule(lookup, interrupted, code_at(&lookup->window), rule);
	unwind_lookup_end(lookup);
	return err;
}

/*
 * If the trace cannot afford to read more code, it goes on as if the sysctl had turned that
 * method off. Its further rules are then cached, under other keys, and none is looked up twice.
 */
static int guess_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule,
		      struct findings *found)
{
	int err = unwind_guess_rule(walk, walk->state.abi, interrupted, rule);

	if (err != -E2BIG)
		return err;

	walk->methods &= ~BIT(UNWIND_USER_CODE);
	walk->key_bits &= ~UNWIND_KEY_METHODS(BIT(UNWIND_USER_CODE));
	found->is_final = false;
	return -ENOENT;
}

static __always_inline struct unwind_key key_of_frame(const struct unwind_walk *walk,
						      bool interrupted)
{
	struct unwind_key key = unwind_key(unwind_keys_of(walk), walk->state.ip);

	if (interrupted)
		key.id |= UNWIND_KEY_INTERRUPTED;
	return key;
}

/* Out of line for the same reason as load_row(). */
static noinline bool load_rule(const struct unwind_walk *walk, bool interrupted,
			       struct unwind_rule *rule)
{
	return unwind_cache_lookup(&walk->shared->rules, key_of_frame(walk, interrupted), rule);
}

static noinline void store_rule(const struct unwind_walk *walk, bool interrupted,
				const struct unwind_rule *rule, bool follows_call)
{
	union unwind_quick_rule quick = { .word = 0 };

	if (rule->method)
		quick = unwind_make_quick(walk->state.abi, rule);
	if (follows_call)
		quick.flags |= QUICK_AFTER_CALL;
	unwind_cache_insert(&walk->shared->rules, key_of_frame(walk, interrupted), rule, quick);
}

/* Work out what the cache does not have, which may be @no_table, and put it there. */
static int make_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule)
{
	struct findings found = { .is_final = walk->object->id != UNWIND_ID_UNSHARED };
	int err;

	if (walk->object->kind == UNWIND_OBJECT_BARE) {
		err = walk->object->err ?: -ENOENT;
	} else {
		err = read_rule(walk, interrupted, rule, &found);
		if (err == -ENOENT)
			err = guess_rule(walk, interrupted, rule, &found);
	}
	if (err && err != -ENOENT)
		return err;

	/* A frame pointer's rule can be cached only where it is the same for every frame. */
	if (err && (interrupted || walk->object->kind == UNWIND_OBJECT_VDSO ||
		    unwind_find_fp_rule(walk, rule)))
		*rule = no_table;

	if (found.is_final)
		store_rule(walk, interrupted, rule, found.follows_call);
	return 0;
}

/**
 * unwind_find_rule - find the rule for the current frame, which is in the current object
 * @walk: the trace
 * @interrupted: the frame can be at any instruction, and need not have made a call
 * @rule: the result
 *
 * Return: as unwind_lookup_row().
 */
int unwind_find_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule)
{
	if (!load_rule(walk, interrupted, rule)) {
		int err = make_rule(walk, interrupted, rule);

		if (err)
			return err;
	}
	return rule->method ? 0 : unwind_find_fp_rule(walk, rule);
}

/* Return: 0 if the frame's table or signal frame gave away its SP, or else why not. */
int unwind_recover_sp(struct unwind_walk *walk, const struct unwind_rule *rule)
{
	struct unwind_user_state *state = &walk->state;
	struct unwind_row row = { .rule = *rule };
	unsigned long sp;
	int err = 0;

	if (rule->method == UNWIND_USER_SFRAME || rule->method == UNWIND_USER_EH_FRAME) {
		struct unwind_lookup *lookup = unwind_lookup_begin(walk, walk->object);

		if (IS_ERR(lookup))
			return PTR_ERR(lookup);
		err = unwind_lookup_row(lookup, state->ip - 1);
		row = lookup->row;
		unwind_lookup_end(lookup);
	} else if (rule->method != UNWIND_USER_SIGNAL) {
		return -ENOENT;
	}

	err = err ?: arch_unwind_user_recover_sp(state, &row, &sp);
	if (err)
		return err;
	if (sp < state->sp)
		return -ENOENT;

	state->sp = sp;
	state->sp_lost = false;
	return 0;
}
