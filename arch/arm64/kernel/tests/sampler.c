// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupt a call chain until each of its instructions has been hit, and compare
 * every stack trace with the one that the chain's machine code implies.
 */
#include <kunit/test.h>
#include <linux/bitmap.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/kallsyms.h>
#include <linux/perf_event.h>
#include <linux/prandom.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include <asm/insn.h>
#include <asm/irq_regs.h>

#include "sampler.h"

#define MAX_DEPTH		48
#define MAX_INSNS		64
#define MAX_SAMPLES		200000
#define LIBRARY_SAMPLES		100
#define ROUNDS_PER_BURST	256
#define MIN_PERIOD		80000	/* nanoseconds or cycles */

/* ldr x30, [x18, #-8]! */
#define SHADOW_STACK_POP	0xf85f8e5e

struct function {
	unsigned long	start;
	unsigned int	nr_insns;
	/* The address after its last call; 0 if it makes none, or only a tail call. */
	unsigned long	return_address;
	/* Where it loads x29 on its own, and x30 from the shadow call stack; or 0. */
	unsigned long	fp_load, shadow_pop;
	DECLARE_BITMAP(hit, MAX_INSNS);
};

struct trace {
	unsigned long	entries[MAX_DEPTH];
	int		len;
};

struct sampler {
	const struct chain	*chain;
	struct function		funcs[CHAIN_MAX_LINKS];
	unsigned int		nr_funcs;
	struct function		driver;
	/* The stack from drive() outwards. */
	struct trace		base;
	bool			armed;

	struct hrtimer		timer;
	struct rnd_state	random;
	struct hrtimer		softirq_timer;
	struct task_struct	*task;
	bool			waiting;

	struct trace		expected, actual;
	unsigned int		nr_samples, nr_refused, nr_in_library;
	const char		*failure;
	unsigned long		failure_pc;
};

static bool loads_only_fp(u32 insn)
{
	return (aarch64_insn_is_load_imm(insn) || aarch64_insn_is_load_post(insn)) &&
	       aarch64_insn_decode_register(AARCH64_INSN_REGTYPE_RT, insn) == AARCH64_INSN_REG_FP;
}

static void measure_function(struct function *func, void *start)
{
	const __le32 *code = start;
	unsigned long size = 0, offset;

	func->start = (unsigned long)start;
	kallsyms_lookup_size_offset(func->start, &size, &offset);

	/* The last jump ends the function. After it comes padding. */
	for (unsigned int i = 0; i < size / AARCH64_INSN_SIZE; i++) {
		u32 insn = le32_to_cpu(code[i]);

		if (aarch64_insn_is_ret(insn) || aarch64_insn_is_b(insn))
			func->nr_insns = i + 1;
		if ((aarch64_insn_is_bl(insn) || aarch64_insn_is_blr(insn)) &&
		    !ftrace_location((unsigned long)&code[i]))
			func->return_address = (unsigned long)&code[i + 1];
		if (loads_only_fp(insn))
			func->fp_load = (unsigned long)&code[i];
		if (insn == SHADOW_STACK_POP)
			func->shadow_pop = (unsigned long)&code[i];
	}
}

static bool contains(const struct function *func, unsigned long pc)
{
	return pc - func->start < func->nr_insns * AARCH64_INSN_SIZE;
}

/*
 * GCC can give up a frame record before it takes the return address from the shadow
 * call stack. In between, the unwinder may refuse.
 */
static bool return_is_only_in_shadow(const struct function *func, unsigned long pc)
{
	return func->fp_load && pc > func->fp_load && pc <= func->shadow_pop;
}

/* The call of the chain has to be the last one here: see measure_function(). */
static noinline void drive(struct sampler *s)
{
	void (*first)(unsigned long x0, unsigned long x1, unsigned long x2, void *next);
	const struct chain *chain = s->chain;
	void *second = chain->links[1].func ?: chain->library_func;

	s->base.len = stack_trace_save(s->base.entries, MAX_DEPTH - CHAIN_MAX_LINKS - 2, 0);

	first = chain->links[0].func;
	WRITE_ONCE(s->armed, true);
	for (unsigned long round = 0; round < ROUNDS_PER_BURST; round++)
		first(chain->args[0] ?: round, chain->args[1], chain->args[2], second);
	WRITE_ONCE(s->armed, false);
}

/* @nr_callers: how many links lie between drive() and @pc; -1 in drive() itself. */
static void expect_trace(struct sampler *s, unsigned long pc, int nr_callers)
{
	struct trace *trace = &s->expected;

	trace->len = 0;
	trace->entries[trace->len++] = pc;
	for (int i = nr_callers - 1; i >= 0; i--) {
		if (s->funcs[i].return_address)
			trace->entries[trace->len++] = s->funcs[i].return_address;
	}
	if (nr_callers >= 0)
		trace->entries[trace->len++] = s->driver.return_address;
	for (int i = 1; i < s->base.len; i++)
		trace->entries[trace->len++] = s->base.entries[i];
}

/* A trace from the handler has the handler's own frames in front. */
static bool ends_as_expected(const struct sampler *s)
{
	int skip = s->actual.len - s->expected.len;

	return skip >= 0 && !memcmp(s->actual.entries + skip, s->expected.entries,
				    s->expected.len * sizeof(long));
}

static const char *check_traces(struct sampler *s, struct pt_regs *regs, enum verdict verdict)
{
	s->actual.len = stack_trace_save_tsk_reliable(current, s->actual.entries, MAX_DEPTH);
	if (s->actual.len < 0) {
		s->nr_refused++;
		return verdict == RELIABLE ? "called unreliable" : NULL;
	}
	if (verdict == UNRELIABLE)
		return "called reliable";
	if (!ends_as_expected(s))
		return "wrong reliable trace";

	s->actual.len = stack_trace_save_regs(regs, s->actual.entries, MAX_DEPTH, 0);
	if (s->actual.len != s->expected.len || !ends_as_expected(s))
		return "wrong ordinary trace";

	return NULL;
}

static void take_sample(struct sampler *s, struct pt_regs *regs)
{
	unsigned long pc = regs->pc;
	enum verdict verdict;
	int link = 0;

	if (!READ_ONCE(s->armed) || s->failure)
		return;

	while (link < s->nr_funcs && !contains(&s->funcs[link], pc))
		link++;

	if (link < s->nr_funcs) {
		__set_bit((pc - s->funcs[link].start) / AARCH64_INSN_SIZE, s->funcs[link].hit);
		verdict = s->chain->links[link].verdict;
		if (return_is_only_in_shadow(&s->funcs[link], pc))
			verdict = EITHER;
	} else if (contains(&s->driver, pc)) {
		link = -1;
		verdict = s->chain->caller_verdict;
	} else if (s->chain->library_func) {
		s->nr_in_library++;
		verdict = RELIABLE;
	} else {
		/* This is a tracer's trampoline, or something that it calls. */
		verdict = UNRELIABLE;
	}

	s->nr_samples++;
	expect_trace(s, pc, link);
	s->failure = check_traces(s, regs, verdict);
	s->failure_pc = pc;
}

static u32 next_period(struct sampler *s)
{
	return MIN_PERIOD + prandom_u32_state(&s->random) % MIN_PERIOD;
}

static enum hrtimer_restart sample_from_timer(struct hrtimer *timer)
{
	struct sampler *s = container_of(timer, struct sampler, timer);

	take_sample(s, get_irq_regs());
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), next_period(s)));
	return HRTIMER_RESTART;
}

static void sample_from_nmi(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	struct sampler *s = event->overflow_handler_context;

	take_sample(s, regs);
	event->hw.sample_period = next_period(s);
}

static noinline void wait_in_leaf(struct sampler *s)
{
	WRITE_ONCE(s->waiting, true);
	while (READ_ONCE(s->waiting))
		barrier();
}

static enum hrtimer_restart drive_from_softirq(struct hrtimer *timer)
{
	struct sampler *s = container_of(timer, struct sampler, softirq_timer);

	/* Too early, or ksoftirqd has got here first. */
	if (current != s->task || !READ_ONCE(s->waiting)) {
		hrtimer_forward_now(timer, NSEC_PER_MSEC);
		return HRTIMER_RESTART;
	}

	drive(s);
	WRITE_ONCE(s->waiting, false);
	return HRTIMER_NORESTART;
}

static noinline void drive_in_softirq(struct sampler *s)
{
	hrtimer_start(&s->softirq_timer, 100 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_SOFT);
	wait_in_leaf(s);
	barrier();
}

/* The base comes from the unwinder too, so check its step out of the exception. */
static bool base_has_leaf_and_caller(const struct sampler *s)
{
	struct function leaf = {}, caller = {};

	measure_function(&leaf, wait_in_leaf);
	measure_function(&caller, drive_in_softirq);
	for (int i = 1; i < s->base.len; i++) {
		if (contains(&leaf, s->base.entries[i - 1]))
			return s->base.entries[i] == caller.return_address;
	}
	return false;
}

/* Nothing but the chain and the sampler may run on this CPU during a burst. */
static void run_burst(struct sampler *s, enum sample_context context)
{
	switch (context) {
	case IRQ_IN_TASK:
		preempt_disable();
		local_bh_disable();
		drive(s);
		local_bh_enable();
		preempt_enable();
		break;
	case IRQ_IN_SOFTIRQ:
		drive_in_softirq(s);
		break;
	case NMI_IN_TASK:
		local_irq_disable();
		drive(s);
		local_irq_enable();
		break;
	}
}

/* Return: the address of an instruction that is still to be hit, or 0. */
static unsigned long first_missed(const struct sampler *s)
{
	for (const struct function *func = s->funcs; func < s->funcs + s->nr_funcs; func++) {
		unsigned int insn = find_first_zero_bit(func->hit, func->nr_insns);

		if (insn < func->nr_insns)
			return func->start + insn * AARCH64_INSN_SIZE;
	}
	return 0;
}

static bool is_done(const struct sampler *s)
{
	if (s->failure || s->nr_samples >= MAX_SAMPLES)
		return true;

	return s->chain->library_func ? s->nr_in_library >= LIBRARY_SAMPLES : !first_missed(s);
}

static int run_sampled(struct sampler *s, enum sample_context context)
{
	struct perf_event_attr cycles = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_CPU_CYCLES,
		.size		= sizeof(cycles),
		.sample_period	= MIN_PERIOD,
	};
	struct perf_event *event = NULL;

	if (context == NMI_IN_TASK)
		event = perf_event_create_kernel_counter(&cycles, smp_processor_id(), NULL,
							 sample_from_nmi, s);
	else
		hrtimer_start(&s->timer, MIN_PERIOD, HRTIMER_MODE_REL_PINNED_HARD);
	if (IS_ERR(event))
		return PTR_ERR(event);

	/* Bursts are counted too, in case no interrupt ever comes. */
	for (int i = 0; i < MAX_SAMPLES && !is_done(s); i++)
		run_burst(s, context);

	if (event)
		perf_event_release_kernel(event);
	hrtimer_cancel(&s->timer);
	hrtimer_cancel(&s->softirq_timer);
	return 0;
}

static void print_trace(struct kunit *test, const char *name, const struct trace *trace)
{
	for (int i = 0; i < trace->len; i++)
		kunit_info(test, "%s: %pS\n", name, (void *)trace->entries[i]);
}

void sample_chain(struct kunit *test, const struct chain *chain, enum sample_context context)
{
	struct sampler *s = kunit_kzalloc(test, sizeof(*s), GFP_KERNEL);
	unsigned int nr_insns = 0;
	int err;

	KUNIT_ASSERT_NOT_NULL(test, s);
	s->chain = chain;
	s->task = current;
	prandom_seed_state(&s->random, 1);
	hrtimer_setup(&s->timer, sample_from_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_setup(&s->softirq_timer, drive_from_softirq, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_SOFT);

	measure_function(&s->driver, drive);
	for (; s->nr_funcs < CHAIN_MAX_LINKS && chain->links[s->nr_funcs].func; s->nr_funcs++) {
		struct function *func = &s->funcs[s->nr_funcs];

		measure_function(func, chain->links[s->nr_funcs].func);
		KUNIT_ASSERT_TRUE(test, func->nr_insns && func->nr_insns <= MAX_INSNS);
		nr_insns += func->nr_insns;
	}

	migrate_disable();
	err = run_sampled(s, context);
	migrate_enable();
	KUNIT_ASSERT_EQ(test, err, 0);

	if (s->failure) {
		print_trace(test, "expected", &s->expected);
		print_trace(test, "actual", &s->actual);
		KUNIT_FAIL(test, "%s at %pS", s->failure, (void *)s->failure_pc);
	} else if (chain->library_func) {
		KUNIT_EXPECT_GE(test, s->nr_in_library, LIBRARY_SAMPLES);
	} else {
		KUNIT_EXPECT_FALSE_MSG(test, first_missed(s), "never interrupted %pS",
				       (void *)first_missed(s));
		kunit_info(test, "%u instructions, %u samples, %u unreliable\n",
			   nr_insns, s->nr_samples, s->nr_refused);
	}

	if (context == IRQ_IN_SOFTIRQ)
		KUNIT_EXPECT_TRUE(test, base_has_leaf_and_caller(s));
}
