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

/**
 * enum unwind_origin - what has put an address where a return address belongs
 * @UNWIND_LEFT_BY_CALL: a call can have, or the delivery of a signal
 * @UNWIND_LEFT_BY_OTHER: neither has. It is junk, or a run time has started a stack with it.
 * @UNWIND_ORIGIN_UNKNOWN: the code cannot be read
 */
enum unwind_origin {
	UNWIND_LEFT_BY_CALL,
	UNWIND_LEFT_BY_OTHER,
	UNWIND_ORIGIN_UNKNOWN,
};

int unwind_find_rule(struct unwind_walk *walk, bool interrupted, struct unwind_rule *rule);
int unwind_find_fp_rule(struct unwind_walk *walk, struct unwind_rule *rule);
enum unwind_origin unwind_origin_of_return(struct unwind_walk *walk);
int unwind_recover_sp(struct unwind_walk *walk, const struct unwind_rule *rule);

#endif /* _KERNEL_UNWIND_USER_RULE_H */
