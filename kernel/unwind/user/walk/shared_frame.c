// SPDX-License-Identifier: GPL-2.0
/*
 * Find the rule of JIT code that runs in the frame of a function in a file.
 *
 * LuaJIT's interpreter jumps into a trace, which extends the interpreter's frame and never returns.
 * It jumps back to a handler that takes SP from the VM's data, so no code gives the frame's size.
 * But the handler's table gives the least that it can be, and the layout at its top. And the top
 * is where the first return address is, which must be that of a call of the handler's function.
 */
#include "shared_frame.h"

/* How many words larger than its table says the frame may be. */
#define MAX_EXTRA_WORDS		128

unsigned long __weak arch_unwind_user_callee(const u8 *code, unsigned long ip)
{
	return 0;
}

/* Return: the trace's query, now about the code at @pc, or an error as unwind_object_at(). */
static __always_inline struct unwind_query *
query_at(struct unwind_walk *walk, const struct unwind_user_state *state, unsigned long pc)
{
	const struct unwind_object *object;
	struct unwind_query *query;

	if (pc < PAGE_SIZE)
		return ERR_PTR(-ENOENT);

	object = unwind_object_at(&walk->io, &walk->objects, pc);
	if (IS_ERR(object))
		return ERR_CAST(object);

	query = unwind_query_begin(walk, state, object);
	query->ip = pc;
	return query;
}

/* Put the table's row for @pc in the trace's query. Return: as a method. */
static __always_inline int find_row(struct unwind_walk *walk, const struct unwind_user_state *state,
				    unsigned long pc)
{
	struct unwind_query *query = query_at(walk, state, pc);
	int err;

	if (IS_ERR(query))
		return PTR_ERR(query);

	err = query->object->kind == UNWIND_OBJECT_PENDING ? -EAGAIN : unwind_find_row(query, pc);
	unwind_query_end(query);
	return err;
}

/*
 * Return: 0 if @word is no return address; or else where its call goes, which is 1 if unknown.
 * If the code at @word cannot be read now, that is 0 too, and @unread is set.
 */
static unsigned long callee_of(struct unwind_walk *walk, const struct unwind_user_state *state,
			       unsigned long word, bool *unread)
{
	struct unwind_query *query = query_at(walk, state, word);
	unsigned long callee = 0;

	if (IS_ERR(query)) {
		*unread |= PTR_ERR(query) == -EAGAIN;
		return 0;
	}

	if (arch_unwind_user_follows_call(unwind_query_code(query)))
		callee = arch_unwind_user_callee(unwind_query_code(query), word) ?: 1;
	*unread |= query->code_err != 0;
	unwind_query_end(query);
	return callee;
}

/* Return: as a method. @rule is written in any case, and @unread as by callee_of(). */
static int measure_frame(struct unwind_walk *walk, const struct unwind_user_state *state,
			 struct unwind_rule *rule, bool *unread)
{
	const struct unwind_row *row = &walk->query.row;
	const struct unwind_abi *abi = state->abi;
	const s32 exit_sp = walk->query.exit_sp;
	unsigned long function, word, callee = 0;
	int err;

	err = find_row(walk, state, walk->query.exit);
	if (err)
		return err;

	function = row->func_start;
	*rule = row->rule;
	rule->method = UNWIND_USER_CODE;
	if (rule->flags || rule->cfa.reg != abi->sp || rule->ra.how != UNWIND_AT_CFA ||
	    rule->fp.how > UNWIND_AT_CFA)
		return -ENOENT;

	rule->cfa.offset += exit_sp - abi->word_size;
	for (int i = 0; i <= MAX_EXTRA_WORDS && !callee; i++) {
		rule->cfa.offset += abi->word_size;
		if (unwind_is_over_budget(state->io))
			return -E2BIG;
		if (unwind_user_read_word(state, state->sp + rule->cfa.offset + rule->ra.offset,
					  &word))
			return -EAGAIN;
		callee = callee_of(walk, state, word, unread);
	}

	return find_row(walk, state, callee) ?:
	       row->func_start == function && rule->cfa.offset > 0 ? 0 : -ENOENT;
}

/**
 * unwind_find_shared_frame - answer the trace's query, which has found an exit to another object
 * @walk: the trace, whose query has been ended
 * @state: the frame
 * @rule: what the other methods have given. It is replaced if the frame can be measured.
 *
 * The answer is cached either way, if it is final. It is not if a word on the stack points to code
 * that cannot be read now, because that word may be the return address.
 *
 * Return: 0, or -ENOENT if there is no rule at all.
 */
noinline int unwind_find_shared_frame(struct unwind_walk *walk,
				      const struct unwind_user_state *state,
				      struct unwind_rule *rule)
{
	const u16 enabled = walk->query.enabled;
	const struct unwind_object *object;
	struct unwind_query *query;
	struct unwind_rule found;
	bool unread = false;
	int err;

	err = state->sp_lost ? -ENOENT : measure_frame(walk, state, &found, &unread);
	if (!err)
		*rule = found;

	object = unwind_object_of(walk, state);
	if (err == -EAGAIN || err == -EFAULT || err == -E2BIG || IS_ERR(object) ||
	    unwind_is_over_budget(state->io)) {
		state->io->skipped_code = true;
	} else if (object->kind == UNWIND_OBJECT_JIT && !unread) {
		query = unwind_query_begin(walk, state, object);
		query->enabled = enabled;
		unwind_store_rule(query, rule);
		unwind_query_end(query);
	}
	return rule->method ? 0 : -ENOENT;
}
