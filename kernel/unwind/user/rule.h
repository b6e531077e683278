/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_USER_RULE_H
#define _KERNEL_UNWIND_USER_RULE_H

#include "walk.h"

/* A bit for each enum unwind_user_method that the sysctl allows. */
extern unsigned int unwind_user_methods;

/* How the addresses of an object become keys. One key serves for all bare objects. */
struct unwind_keys {
	u64	id;
	u64	factor;
	u64	bias;
};

static __always_inline struct unwind_keys unwind_keys_of(const struct unwind_walk *walk)
{
	const struct unwind_object *object = walk->object;
	bool is_bare = object->kind == UNWIND_OBJECT_BARE;
	u64 id = object->id | walk->key_bits;

	return (struct unwind_keys) {
		.id	= id,
		.factor	= is_bare ? 0 : GOLDEN_RATIO_64,
		.bias	= unwind_key_spread(id, is_bare ? 0 : -object->origin),
	};
}

static __always_inline struct unwind_key unwind_key(struct unwind_keys keys, unsigned long ip)
{
	return (struct unwind_key) { .id = keys.id, .pos = ip * keys.factor + keys.bias };
}

int unwind_find_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule);
int unwind_find_fp_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule);
bool unwind_follows_call(struct unwind_walk *walk);
int unwind_recover_sp(struct unwind_walk *walk, const struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_USER_RULE_H */
