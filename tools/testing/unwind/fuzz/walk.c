// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for whole traces, built once with the hooks of each architecture.
 *
 * Every trace must keep to its budget and hold only addresses that perf can take. What a
 * trace finds must not depend on the caches, on the fast loop, on what had to be fetched, or on
 * what has gone wrong in earlier traces of the file.
 */
#include <stdio.h>

#include <linux/unwind_user.h>
#include <linux/unwind_user_tracer.h>

#include "../user/io/wait.h"
#include "../user/object/object.h"
#include "../user/rules/cache.h"
#include "../user/rules/checkpoints.h"
#include "../user/rules/lookup.h"
#include "../user/walk/check.h"
#include "../user/walk/fast.h"
#include "mutate.h"
#include "process.h"

/* After its budget and its overdraft, a trace goes on by frame pointers until it is full. */
#define MAX_IMMEDIATE_WORK(frames) \
	(UNWIND_IMMEDIATE_BUDGET + UNWIND_OVERDRAFT + (frames) * UNWIND_WORK_PER_RULE)

enum mode { DEFERRED, IMMEDIATE };

struct trace {
	unsigned int			nr;
	enum unwind_user_outcome	outcome;
	bool				ran_out;
	bool				has_lost_sp;
	struct unwind_user_stats	stats;
	unsigned long			entries[MAX_FRAMES];
};

/* What the tables have said about an address. */
struct answer {
	unsigned long		pc;
	enum unwind_user_method	table;
	int			err;
	struct unwind_row	row;
};

/* What the stack has shown about the JIT code at an address, such as that it keeps FP. */
struct verdict {
	unsigned long	ip;
	bool		holds;
};

struct machine {
	struct unwind_rule_cache	*rules;
	struct unwind_tables_cache	*tables;
	struct unwind_checkpoints	*checkpoints;
};

/* The first caches nothing that it can do without. */
static struct machine forgetful, ordinary;

static bool has_fast_loop;
static unsigned int room;
static struct trace *running;
static struct answer answers[8 * MAX_FRAMES];
static unsigned int nr_answers;
static struct verdict verdicts[8 * MAX_FRAMES];
static unsigned int nr_verdicts;

/* Memory without a file has been found to be a copy of the file's text, or not to be one. */
static bool has_matched_text, has_mismatched_text;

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
	running->stats = *stats;
	running->has_lost_sp = walk->state.sp_lost;
	running->ran_out |= walk->io.skipped_code || !unwind_can_afford_code(&walk->io);
}

typeof(unwind_decode_row) __real_unwind_decode_row;
typeof(unwind_fp_is_own) __real_unwind_fp_is_own;
typeof(unwind_lacks_saved_sp) __real_unwind_lacks_saved_sp;
typeof(unwind_find_moved_text) __real_unwind_find_moved_text;
typeof(unwind_advance_fast) __real_unwind_advance_fast;

/* The linker puts the __wrap_ functions in front of those that they are named after. */
int __wrap_unwind_decode_row(struct unwind_query *query, const struct unwind_method *table,
			     unsigned long pc)
{
	int err = __real_unwind_decode_row(query, table, pc);

	running->ran_out |= query->handle && query->handle->source.mem.work_left < 0;
	if (unwind_rule_cache == forgetful.rules && err != -EAGAIN &&
	    nr_answers < ARRAY_SIZE(answers))
		answers[nr_answers++] = (struct answer) { pc, table->id, err, query->row };
	return err;
}

static bool note_verdict(struct verdict verdict)
{
	if (nr_verdicts < ARRAY_SIZE(verdicts))
		verdicts[nr_verdicts++] = verdict;
	return verdict.holds;
}

bool __wrap_unwind_fp_is_own(const struct unwind_user_state *state)
{
	return note_verdict((struct verdict) { state->ip, __real_unwind_fp_is_own(state) });
}

/* These have the complement of the address, to be compared only with each other. */
bool __wrap_unwind_lacks_saved_sp(const struct unwind_user_state *state)
{
	return note_verdict((struct verdict) { ~state->ip, __real_unwind_lacks_saved_sp(state) });
}

int __wrap_unwind_find_moved_text(struct unwind_io *io, const struct vma_snapshot *mapping,
				  unsigned long pc, struct unwind_object *object)
{
	int err = __real_unwind_find_moved_text(io, mapping, pc, object);

	if (unwind_rule_cache == forgetful.rules) {
		has_matched_text |= !err;
		has_mismatched_text |= err == -ENOEXEC;
	}
	return err;
}

enum unwind_user_outcome __wrap_unwind_advance_fast(struct unwind_walk *walk)
{
	return has_fast_loop ? __real_unwind_advance_fast(walk) : UNWIND_USER_STEPPED;
}

/* Where functions overlap or the two tables disagree, either cached row is a fair answer. */
static bool tables_contradict_themselves(void)
{
	for (const struct answer *a = answers; a < answers + nr_answers; a++) {
		for (const struct answer *b = answers; b < answers + nr_answers; b++) {
			if (a->err || b->pc - a->row.start >= a->row.end - a->row.start ||
			    (b->err == -ENOENT && b->table != a->table))
				continue;
			if (b->err || memcmp(&a->row.rule, &b->row.rule, sizeof(a->row.rule)))
				return true;
		}
	}
	return false;
}

/* Likewise for a function whose frames differ, or have changed under a trace. */
static bool stack_contradicts_itself(void)
{
	for (const struct verdict *a = verdicts; a < verdicts + nr_verdicts; a++) {
		for (const struct verdict *b = verdicts; b < a; b++) {
			if (a->ip == b->ip && a->holds != b->holds)
				return true;
		}
	}
	return false;
}

/*
 * And for memory that equals the file's text only in places. The code is compared at the address
 * that a trace meets first, and again only if it has had to forget its objects.
 */
static bool text_contradicts_itself(void)
{
	return has_matched_text && has_mismatched_text;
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
	fprintf(stderr, "; frames by method:");
	for (int method = 0; method < NR_UNWIND_USER_METHODS; method++)
		fprintf(stderr, " %u", trace->stats.frames[method]);
	fputc('\n', stderr);
}

/* A cache saves work, so only traces that have kept within their budgets must be equal. */
static void compare(const struct trace *uncached, const struct trace *trace, const char *name)
{
	if (trace->nr == uncached->nr && trace->outcome == uncached->outcome &&
	    !memcmp(trace->entries, uncached->entries, trace->nr * sizeof(*trace->entries)) &&
	    !memcmp(trace->stats.frames, uncached->stats.frames, sizeof(trace->stats.frames)))
		return;
	if (trace->ran_out || uncached->ran_out || tables_contradict_themselves() ||
	    stack_contradicts_itself() || text_contradicts_itself())
		return;

	print_trace("uncached", uncached);
	print_trace(name, trace);
	abort();
}

static void expect_trace(const struct trace *uncached, enum mode mode, const char *name)
{
	struct trace trace;

	take_trace(&trace, mode);
	compare(uncached, &trace, name);
}

/* Where a deferred trace stops for want of SP, an immediate one follows the frame pointer. */
static bool has_gone_on_without_sp(const struct trace *deferred, const struct trace *immediate)
{
	return deferred->has_lost_sp && immediate->nr >= deferred->nr &&
	       !memcmp(immediate->entries, deferred->entries, deferred->nr * sizeof(long));
}

/* Let workers fetch all that an immediate trace needs: the index, checkpoints, a page or two. */
static void settle_after(const struct trace *deferred)
{
	struct trace unused;

	process_settle();
	for (int i = 0; deferred->has_lost_sp && i < FILE_PAGES + 2; i++) {
		take_trace(&unused, IMMEDIATE);
		process_settle();
	}
}

/* An odd count says that a writer is at work, so the entry is never written or believed. */
#define block_entries(sets) do {						\
	for (int set = 0; set < ARRAY_SIZE(sets); set++) {			\
		for (int way = 0; way < ARRAY_SIZE((sets)[0]); way++)		\
			(sets)[set][way].tag.seq = 1;				\
	}									\
} while (0)

static void run_on(const struct machine *machine)
{
	unwind_rule_cache = machine->rules;
	unwind_tables_cache = machine->tables;
	unwind_checkpoints = machine->checkpoints;
}

static struct machine new_machine(void)
{
	run_on(&(struct machine) {});
	unwind_user_is_prepared = false;
	unwind_user_prepare();
	assert(unwind_user_is_prepared);
	return (struct machine) { unwind_rule_cache, unwind_tables_cache, unwind_checkpoints };
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	ordinary = new_machine();
	forgetful = new_machine();
	block_entries(forgetful.rules->slots);
	block_entries(forgetful.rules->rows);
	block_entries(forgetful.tables->sets);
	block_entries(forgetful.checkpoints->sets);
	block_entries(forgetful.checkpoints->pivots);
	return 0;
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	return mutate(data, size, max_size, seed, offsetof(struct process, regs));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct process *process = (const void *)data;
	struct trace uncached, uncached_immediate, troubled;

	if (size < sizeof(*process))
		return -1;
	size -= sizeof(*process);
	room = 1 + process->room % MAX_FRAMES;
	nr_answers = 0;
	nr_verdicts = 0;
	has_matched_text = false;
	has_mismatched_text = false;

	run_on(&forgetful);
	has_fast_loop = false;
	process_start(process, size, false);
	take_trace(&uncached, DEFERRED);
	settle_after(&uncached);
	take_trace(&uncached_immediate, IMMEDIATE);
	if (!has_gone_on_without_sp(&uncached, &uncached_immediate))
		compare(&uncached, &uncached_immediate, "uncached and immediate");
	process_end();

	run_on(&ordinary);
	has_fast_loop = true;
	process_start(process, size, true);
	expect_trace(&uncached, DEFERRED, "cold");
	settle_after(&uncached);
	expect_trace(&uncached, DEFERRED, "warm");
	expect_trace(&uncached_immediate, IMMEDIATE, "warm and immediate");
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
