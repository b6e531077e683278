// SPDX-License-Identifier: GPL-2.0
/*
 * Take the fuzzer's input for instructions.
 */
#include "code.h"
#include "decoders.h"

/* A scan looks at its budget only now and then. */
#define MAX_OVERRUN	6000

static int find(unsigned long ip, bool interrupted, u8 dirt, struct unwind_rule *rule)
{
	static struct unwind_code_scratch scratch;
	long budget = mem.work_left;
	int err;

	memset(&scratch, dirt, sizeof(scratch));
	scratch.epilogues = NULL;
	memset(rule, dirt, sizeof(*rule));
	err = unwind_code_find(&mem, abi, ip,
			       interrupted |
			       (input->func & (UNWIND_CODE_GENERATED | UNWIND_CODE_NO_SAVED_SP)),
			       rule, &scratch);
	assert(mem.work_left >= -MAX_OVERRUN);
	assert(budget - mem.work_left <= UNWIND_CODE_MAX_WORK + MAX_OVERRUN);
	return err;
}

static void check_code_rule(struct unwind_rule rule, bool interrupted)
{
	assert(interrupted || rule.flags == UNWIND_RULE_OUTERMOST || rule.cfa.reg == abi->sp ||
	       rule.cfa.reg == abi->fp || rule.cfa.reg == abi->aux);
	if (interrupted)
		rule.flags &= ~UNWIND_RULE_AFTER_CLONE;
	if (!memcmp(&rule, &abi->fp_rule, sizeof(rule)))
		return;
	check_rule(&rule);
}

void fuzz_code(void)
{
	unsigned long ip = span.addr + input->offset;
	bool interrupted = input->func & 1;
	struct unwind_rule rule, again;
	int err;

	reset_memory(NULL, HOSTILE);
	err = find(ip, interrupted, 0, &rule);
	assert(!err || err == -ENOENT || err == -E2BIG || err == -EFAULT);
	if (!err)
		check_code_rule(rule, interrupted);

	/* Other processes will use the rule, so it must not depend on what an earlier scan left. */
	reset_memory(NULL, CALM);
	err = find(ip, interrupted, 0, &rule);
	assert(find(ip, interrupted, 0xff, &again) == err);
	assert(err ? err == -ENOENT : !memcmp(&rule, &again, sizeof(rule)));
}
