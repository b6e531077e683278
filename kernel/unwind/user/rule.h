/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_RULE_H
#define _KERNEL_UNWIND_USER_RULE_H

#include <linux/unwind_user_arch.h>

#include "object.h"

/* A bit for each enum unwind_user_method that the sysctl allows. */
extern unsigned int unwind_user_methods;

/* The mask is all ones, or zero if one key serves for a whole object. */
struct unwind_keys {
	unsigned long	mask;
	unsigned long	bias;
};

static __always_inline struct unwind_key unwind_key(struct unwind_keys keys, unsigned long ip)
{
	return (struct unwind_key) { .addr = ip & keys.mask, .id = (ip & keys.mask) + keys.bias };
}

/**
 * struct unwind_user_rules - how one trace comes by its rules
 * @object: the object that the current frame is in
 * @keys: how addresses in it become cache keys
 * @umm: the process's objects and cache
 * @methods: the sysctl's value for this trace
 * @misses: how many addresses had to be looked up in tables
 * @decoded: the last rule that had no slot in the cache
 */
struct unwind_user_rules {
	struct unwind_object	object;
	struct unwind_keys	keys;
	struct unwind_user_mm	*umm;
	unsigned int		methods;
	unsigned int		misses;
	struct unwind_rule	decoded;
};

/*
 * Above the object's own bits, a key has all else that a rule depends on. With
 * the methods among them, a change of the sysctl needs no flush. No method has
 * bit 0.
 */
#define UNWIND_KEY_COMPAT		BIT(UNWIND_OBJECT_KEY_BITS)
#define UNWIND_KEY_INTERRUPTED		BIT(UNWIND_OBJECT_KEY_BITS + 1)
#define UNWIND_KEY_METHODS(methods)	((methods) * UNWIND_KEY_INTERRUPTED)

/* unwind_user_enter_object() sets up the rest. */
static inline void unwind_user_rules_init(struct unwind_user_rules *rules)
{
	rules->umm = unwind_user_mm_get();
	rules->methods = READ_ONCE(unwind_user_methods);
	rules->misses = 0;
}

int unwind_user_enter_object(struct unwind_user_rules *rules,
			     const struct unwind_user_state *state, unsigned long pc);
const struct unwind_rule *unwind_user_caller_rule(struct unwind_user_rules *rules,
						  const struct unwind_user_state *state);
const struct unwind_rule *unwind_user_interrupted_rule(struct unwind_user_rules *rules,
						       const struct unwind_user_state *state);
int unwind_user_recover_sp(const struct unwind_user_rules *rules,
			   struct unwind_user_state *state, const struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_USER_RULE_H */
