// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for whole traces, with the x86 hooks.
 *
 * Every trace must keep to its budget and hold only addresses that perf can take. What a
 * trace finds must not depend on the caches, on what had to be fetched, or on what has gone
 * wrong in earlier traces of the file.
 */
#include <stdio.h>

#include <linux/unwind_user.h>
#include <linux/unwind_user_tracer.h>

#include "../user/guess.h"
#include "../user/lookup.h"
#include "../user/wait.h"
#include "mutate.h"
#include "process.h"

/* After its budget and its overdraft, a trace goes on by frame pointers until it is full. */
#define MAX_IMMEDIATE_WORK(frames) \
	(UNWIND_IMMEDIATE_BUDGET + UNWIND_OVERDRAFT + (frames) * UNWIND_WORK_PER_SLOW_STEP)

enum mode { DEFERRED, IMMEDIATE };

struct trace {
	unsigned int			nr;
	enum unwind_user_outcome	outcome;
	bool				ran_out;
	unsigned long			entries[MAX_FRAMES];
};

/* What the tables have said about an address. */
struct answer {
	unsigned long		pc;
	int			err;
	struct unwind_row	row;
};

/* Two machines. The first caches nothing that it can do without. */
static struct unwind_shared *forgetful, *ordinary;

static unsigned int room;
static struct trace *running;
static struct answer answers[4 * MAX_FRAMES];
static unsigned int nr_answers;

void trace_unwind_user_end(const struct unwind_stacktrace *trace,
			   const struct unwind_user_stats *stats, enum unwind_user_outcome reason,
			   bool immediate)
{
	const struct unwind_walk *walk = container_of(stats, struct unwind_walk, stats);
	unsigned int counted = 0;

	for (int method = 0; method < NR_UNWIND_USER_METHODS; method++)
		counted += stats->frames[method];
	assert(counted == trace->nr);

	running->outcome = reason;
	running->ran_out |= walk->spared_code || !unwind_can_afford_guess(walk);
}

int __real_unwind_lookup_row(struct unwind_lookup *lookup, unsigned long pc);

/* The linker puts this in front of unwind_lookup_row(). */
int __wrap_unwind_lookup_row(struct unwind_lookup *lookup, unsigned long pc)
{
	int err = __real_unwind_lookup_row(lookup, pc);

	running->ran_out |= lookup->source.mem.work_left < 0;
	if (unwind_shared == forgetful && err != -EAGAIN && nr_answers < ARRAY_SIZE(answers))
		answers[nr_answers++] = (struct answer) { pc, err, lookup->row };
	return err;
}

/* Where functions overlap or the two tables disagree, either cached row is a fair answer. */
static bool tables_contradict_themselves(void)
{
	for (const struct answer *a = answers; a < answers + nr_answers; a++) {
		for (const struct answer *b = answers; b < answers + nr_answers; b++) {
			if (!a->err && b->pc - a->row.start < a->row.end - a->row.start &&
			    (b->err || memcmp(&a->row.rule, &b->row.rule, sizeof(a->row.rule))))
				return true;
		}
	}
	return false;
}

u64 *__llvm_profile_begin_counters(void);
u64 *__llvm_profile_end_counters(void);

/*
 * The coverage counters of the kernel's files measure work without asking the walker. Each
 * count is a branch or a call, and so stands for an instruction or more.
 */
__attribute__((no_sanitize("address", "undefined")))
static u64 work_done(void)
{
	const u64 *end = __llvm_profile_end_counters();
	u64 sum = 0;

	for (const u64 *counter = __llvm_profile_begin_counters(); counter < end; counter++)
		sum += *counter;
	return sum;
}

static void take_trace(struct trace *trace, enum mode mode)
{
	struct unwind_stacktrace result = { .entries = trace->entries + MAX_FRAMES - room };
	unsigned long start = jiffies;

	running = trace;
	trace->outcome = UNWIND_USER_STEPPED;
	trace->ran_out = false;

	if (mode == IMMEDIATE) {
		u64 before = work_done();

		assert(unwind_user_immediate(&current->regs, &result, room));
		assert(work_done() - before <= MAX_IMMEDIATE_WORK(result.nr));
	} else {
		assert(!unwind_user(&result, room));
	}
	assert(jiffies - start <= (current->is_realtime ? 0 : UNWIND_MAX_WAIT));
	might_sleep();

	assert(trace->outcome < UNWIND_USER_STEPPED && result.nr <= room);
	for (int i = 0; i < result.nr; i++)
		assert(result.entries[i] && !IS_ERR_VALUE(result.entries[i]));

	trace->nr = result.nr;
	memmove(trace->entries, result.entries, result.nr * sizeof(*result.entries));
}

static void print_trace(const char *name, const struct trace *trace)
{
	fprintf(stderr, "%s: outcome %d after", name, trace->outcome);
	for (int i = 0; i < trace->nr; i++)
		fprintf(stderr, " %lx", trace->entries[i]);
	fputc('\n', stderr);
}

/* A cache saves work, so only traces that have kept within their budgets must be equal. */
static void expect_trace(const struct trace *uncached, enum mode mode, const char *name)
{
	struct trace trace;

	take_trace(&trace, mode);
	if (trace.nr == uncached->nr && trace.outcome == uncached->outcome &&
	    !memcmp(trace.entries, uncached->entries, trace.nr * sizeof(*trace.entries)))
		return;
	if (trace.ran_out || uncached->ran_out || tables_contradict_themselves())
		return;

	print_trace("uncached", uncached);
	print_trace(name, &trace);
	abort();
}

/* An odd count says that a writer is at work, so the entry is never written or believed. */
#define block_entries(sets) do {						\
	for (int set = 0; set < ARRAY_SIZE(sets); set++) {			\
		for (int way = 0; way < ARRAY_SIZE((sets)[0]); way++)		\
			(sets)[set][way].seq.count = 1;				\
	}									\
} while (0)

static struct unwind_shared *new_machine(void)
{
	unwind_shared = NULL;
	unwind_user_prepare();
	assert(unwind_shared);
	return unwind_shared;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	ordinary = new_machine();
	forgetful = new_machine();
	block_entries(forgetful->rules.slots);
	block_entries(forgetful->rules.rows);
	block_entries(forgetful->tables.sets);
	block_entries(forgetful->checkpoints.sets);
	return 0;
}

/* The ID of a vDSO is its address, and a real one never changes. Here it does. */
static void forget_vdso(const struct process *process)
{
	if (process->mappings[0].backing % NR_BACKINGS != BACKED_BY_VDSO)
		return;

	memset(&ordinary->rules, 0, sizeof(ordinary->rules));
	memset(&ordinary->tables, 0, sizeof(ordinary->tables));
	for (int i = 0; i < UNWIND_NESTED_LOOKUPS; i++) {
		ordinary->lookups->nested[i].tables_key = 0;
		forgetful->lookups->nested[i].tables_key = 0;
	}
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	return mutate(data, size, max_size, seed, offsetof(struct process, regs));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct process *process = (const void *)data;
	struct trace uncached, troubled;

	if (size < sizeof(*process))
		return -1;
	size -= sizeof(*process);
	room = 1 + process->room % MAX_FRAMES;
	nr_answers = 0;
	forget_vdso(process);

	unwind_shared = forgetful;
	process_start(process, size, false);
	take_trace(&uncached, DEFERRED);
	process_settle();
	expect_trace(&uncached, IMMEDIATE, "uncached and immediate");
	process_end();

	unwind_shared = ordinary;
	process_start(process, size, true);
	expect_trace(&uncached, DEFERRED, "cold");
	process_settle();
	expect_trace(&uncached, DEFERRED, "warm");
	expect_trace(&uncached, IMMEDIATE, "warm and immediate");
	process_end();

	process_start(process, size, true);
	trouble_start();
	take_trace(&troubled, IMMEDIATE);
	take_trace(&troubled, DEFERRED);
	trouble_end();
	process_settle();
	expect_trace(&uncached, DEFERRED, "after trouble");
	process_end();
	return 0;
}
