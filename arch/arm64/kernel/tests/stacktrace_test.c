// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for stack traces across exceptions.
 *
 * They need a machine that can take an interrupt at every instruction. QEMU does
 * so only with -icount.
 */
#include <kunit/test.h>
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/mman.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include <asm/cacheflush.h>

#include "chain.h"
#include "sampler.h"

static const struct chain long_chain = {
	.links = {
		{ chain_framed }, { chain_shrink_wrapped }, { chain_large_frame },
		{ chain_alloca }, { chain_tail_call }, { chain_tail_called },
		{ chain_leaf_with_locals },
	},
};

static const struct chain short_chain = { .links = { { chain_short }, { chain_leaf } } };

static const struct chain from_fp_chain = {
	.links = {
		{ chain_calls_large_frame_from_fp }, { chain_large_frame_from_fp, EITHER },
		{ chain_leaf },
	},
};

static const struct chain borrowed_fp_chain = {
	.links = { { chain_calls_borrows_fp }, { chain_borrows_fp, EITHER } },
};

static void sample_c_chains(struct kunit *test, enum sample_context context)
{
	sample_chain(test, &long_chain, context);
	sample_chain(test, &short_chain, context);
	sample_chain(test, &from_fp_chain, context);
	sample_chain(test, &borrowed_fp_chain, context);
}

static void test_irq(struct kunit *test)
{
	sample_c_chains(test, IRQ_IN_TASK);
}

static void test_nested_irq(struct kunit *test)
{
	sample_c_chains(test, IRQ_IN_SOFTIRQ);
}

static void test_nmi(struct kunit *test)
{
	if (!system_uses_irq_prio_masking())
		kunit_skip(test, "needs irqchip.gicv3_pseudo_nmi=1");

	sample_c_chains(test, NMI_IN_TASK);
}

static unsigned int nr_graph_returns;
static int trace_in_graph_return;

static int graph_entry(struct ftrace_graph_ent *entry, struct fgraph_ops *ops,
		       struct ftrace_regs *fregs)
{
	return 1;
}

static void graph_return(struct ftrace_graph_ret *ret, struct fgraph_ops *ops,
			 struct ftrace_regs *fregs)
{
	unsigned long entries[32];

	if (!nr_graph_returns++)
		trace_in_graph_return = stack_trace_save_tsk_reliable(current, entries,
								      ARRAY_SIZE(entries));
}

static void stop_graph_tracer(void *data)
{
	struct fgraph_ops *graph = data;

	unregister_ftrace_graph(graph);
	ftrace_free_filter(&graph->ops);
}

static void start_graph_tracer(struct kunit *test)
{
	struct fgraph_ops *graph = kunit_kzalloc(test, sizeof(*graph), GFP_KERNEL);
	unsigned char filter[] = "chain_*";

	KUNIT_ASSERT_NOT_NULL(test, graph);
	graph->entryfunc = graph_entry;
	graph->retfunc = graph_return;
	nr_graph_returns = 0;
	KUNIT_ASSERT_EQ(test, ftrace_set_filter(&graph->ops, filter, strlen(filter), 1), 0);
	KUNIT_ASSERT_EQ(test, register_ftrace_graph(graph), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, stop_graph_tracer, graph), 0);
}

static void test_graph_tracer(struct kunit *test)
{
	start_graph_tracer(test);
	sample_c_chains(test, IRQ_IN_TASK);
	KUNIT_EXPECT_GT(test, nr_graph_returns, 0);
}

/* There is no exception on this stack, but the caller of chain_leaf() is missing. */
static void test_inside_graph_return(struct kunit *test)
{
	start_graph_tracer(test);
	chain_leaf();
	KUNIT_ASSERT_EQ(test, nr_graph_returns, 1);
	KUNIT_EXPECT_LT(test, trace_in_graph_return, 0);
}

static unsigned int nr_probed_returns;

static int probed_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	nr_probed_returns++;
	return 0;
}

KUNIT_DEFINE_ACTION_WRAPPER(remove_kretprobe, unregister_kretprobe, struct kretprobe *);

static void add_kretprobe(struct kunit *test, void *func)
{
	struct kretprobe *probe = kunit_kzalloc(test, sizeof(*probe), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, probe);
	probe->kp.addr = func;
	probe->handler = probed_return;
	nr_probed_returns = 0;
	KUNIT_ASSERT_EQ(test, register_kretprobe(probe), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, remove_kretprobe, probe), 0);
}

static const struct chain * const probed_chains[] = {
	&short_chain, &from_fp_chain, &borrowed_fp_chain,
};

static void describe_chain(const struct chain * const *param, char *desc)
{
	snprintf(desc, KUNIT_PARAM_DESC_SIZE, "%ps", (*param)->links[1].func);
}
KUNIT_ARRAY_PARAM(probed_chain, probed_chains, describe_chain);

/* A function and its caller both return to the trampoline. */
static void test_kretprobes(struct kunit *test)
{
	struct chain chain = **(const struct chain * const *)test->param_value;

	/* A probed callee leaves the trampoline's address in x30, which may be refused. */
	chain.caller_verdict = EITHER;
	chain.links[0].verdict = EITHER;

	add_kretprobe(test, chain.links[0].func);
	add_kretprobe(test, chain.links[1].func);
	sample_chain(test, &chain, IRQ_IN_TASK);
	KUNIT_EXPECT_GT(test, nr_probed_returns, 0);
}

/* The graph tracer replaces the return address, then the probe, then the tracer again. */
static void test_kretprobe_after_traced_tail_call(struct kunit *test)
{
	static const struct chain chain = {
		.links = {
			{ chain_tail_call }, { chain_tail_called, EITHER },
			{ chain_leaf_with_locals, UNRELIABLE },
		},
	};

	start_graph_tracer(test);
	add_kretprobe(test, chain_tail_called);
	sample_chain(test, &chain, IRQ_IN_TASK);
}

static const struct odd_cfi {
	void		*func;
	enum verdict	verdict;
	void		*callee;
	enum verdict	callee_verdict;
} odd_cfi[] = {
	{ chain_late_restore,		RELIABLE,	chain_asm_leaf, RELIABLE },
	{ chain_restores_lr_first,	RELIABLE,	chain_asm_leaf, RELIABLE },
	{ chain_restores_fp_first,	EITHER },
	{ chain_saves_fp_only,		EITHER,		chain_asm_leaf, UNRELIABLE },
	{ chain_no_cfi,			UNRELIABLE },
	{ chain_no_cfi_no_record,	UNRELIABLE,	chain_asm_leaf, UNRELIABLE },
	{ chain_cfi_no_record,		EITHER,		chain_asm_leaf, UNRELIABLE },
	{ chain_ra_undefined,		UNRELIABLE,	chain_asm_leaf, UNRELIABLE },
	{ chain_cfi_misses_push,	EITHER },
	{ chain_cfi_misses_pop,		EITHER },
	{ chain_cfi_misses_fp_load,	EITHER,		chain_asm_leaf, RELIABLE },
	{ chain_cfi_pops_early,		EITHER,		chain_asm_leaf, RELIABLE },
	{ chain_cfi_wrong_slot,		EITHER },
};

static void describe_odd_cfi(const struct odd_cfi *param, char *desc)
{
	snprintf(desc, KUNIT_PARAM_DESC_SIZE, "%ps", param->func);
}
KUNIT_ARRAY_PARAM(odd_cfi, odd_cfi, describe_odd_cfi);

static void test_odd_cfi(struct kunit *test)
{
	const struct odd_cfi *param = test->param_value;
	const struct chain chain = {
		.links = {
			{ chain_asm_call },
			{ param->func, param->verdict },
			{ param->callee, param->callee_verdict },
		},
	};

	sample_chain(test, &chain, IRQ_IN_TASK);
}

static const struct no_fp_func {
	const char		*name;
	typeof(chain_asm_call)	*call;
} no_fp_funcs[] = {
	{ "assembly", chain_asm_call_no_fp },
	{ "saves x29 and x30", chain_no_fp_saves_pair },
	{ "saves x30", chain_no_fp_saves_lr },
};
KUNIT_ARRAY_PARAM_DESC(no_fp_func, no_fp_funcs, name);

static void test_no_frame_pointer(struct kunit *test)
{
	const struct no_fp_func *param = test->param_value;
	const struct chain chain = {
		.links = { { param->call, EITHER }, { chain_leaf, UNRELIABLE } },
	};

	sample_chain(test, &chain, IRQ_IN_TASK);
}

static bool own_stack_is_reliable;

static void trace_own_stack(void)
{
	unsigned long entries[32];

	own_stack_is_reliable = stack_trace_save_tsk_reliable(current, entries,
							      ARRAY_SIZE(entries)) > 0;
}

/* As for a task that sleeps, there is no exception on these stacks. */
static void test_call_without_frame_pointer(struct kunit *test)
{
	const struct no_fp_func *param = test->param_value;

	chain_asm_call(0, 0, 0, trace_own_stack);
	KUNIT_EXPECT_TRUE(test, own_stack_is_reliable);
	param->call(0, 0, 0, trace_own_stack);
	KUNIT_EXPECT_FALSE(test, own_stack_is_reliable);
}

/*
 * Two pages that hold the same string, where that ends in the first, a user page, the
 * string's length, and a byte that is not in it.
 */
enum library_arg { NONE, PAGE_A, PAGE_B, END_A, USER_PAGE, LENGTH, BYTE, NR_LIBRARY_ARGS };

#define LIBRARY_FUNC(func, args...)	{ #func, func, { args } }

static const struct library_func {
	const char		*name;
	void			*func;
	enum library_arg	args[3];
} library_funcs[] = {
	LIBRARY_FUNC(memcpy, PAGE_A, PAGE_B, LENGTH),
	LIBRARY_FUNC(memset, PAGE_A, BYTE, LENGTH),
	LIBRARY_FUNC(copy_page, PAGE_A, PAGE_B),
	LIBRARY_FUNC(clear_page, PAGE_A),
	LIBRARY_FUNC(__arch_copy_from_user, PAGE_A, USER_PAGE, LENGTH),
	LIBRARY_FUNC(__arch_copy_to_user, USER_PAGE, PAGE_A, LENGTH),
	LIBRARY_FUNC(__arch_clear_user, USER_PAGE, LENGTH),
	LIBRARY_FUNC(memchr, PAGE_A, BYTE, LENGTH),
	LIBRARY_FUNC(memcmp, PAGE_A, PAGE_B, LENGTH),
	LIBRARY_FUNC(strchr, PAGE_A, BYTE),
	LIBRARY_FUNC(strrchr, PAGE_A, BYTE),
	LIBRARY_FUNC(strcmp, PAGE_A, PAGE_B),
	LIBRARY_FUNC(strncmp, PAGE_A, PAGE_B, LENGTH),
	LIBRARY_FUNC(strlen, PAGE_A),
	LIBRARY_FUNC(strnlen, PAGE_A, LENGTH),
	LIBRARY_FUNC(dcache_clean_poc, PAGE_A, END_A),
	LIBRARY_FUNC(dcache_clean_inval_poc, PAGE_A, END_A),
};
KUNIT_ARRAY_PARAM_DESC(library_func, library_funcs, name);

static unsigned long page_with_string(struct kunit *test, size_t length)
{
	char *page = kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, page);
	memset(page, 'a', length);
	return (unsigned long)page;
}

static void test_library(struct kunit *test)
{
	const struct library_func *param = test->param_value;
	struct chain chain = { .links = { { chain_asm_call } }, .library_func = param->func };
	unsigned long values[NR_LIBRARY_ARGS] = { [LENGTH] = 200, [BYTE] = 'b' };

	if (system_uses_ttbr0_pan() && (param->args[0] == USER_PAGE || param->args[1] == USER_PAGE))
		kunit_skip(test, "calls a uaccess routine directly");

	values[PAGE_A] = page_with_string(test, values[LENGTH]);
	values[PAGE_B] = page_with_string(test, values[LENGTH]);
	values[END_A] = values[PAGE_A] + values[LENGTH];
	values[USER_PAGE] = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
					  MAP_ANONYMOUS | MAP_PRIVATE, 0);
	KUNIT_ASSERT_EQ(test, clear_user((void __user *)values[USER_PAGE], PAGE_SIZE), 0);

	for (int i = 0; i < ARRAY_SIZE(chain.args); i++)
		chain.args[i] = values[param->args[i]];
	sample_chain(test, &chain, IRQ_IN_TASK);
}

/* As perf makes them up, on a stack that an earlier exception has left its marks on. */
static noinline void test_synthetic_regs(struct kunit *test)
{
	struct pt_regs regs = {
		.pc		= (unsigned long)chain_leaf,
		.sp		= current_stack_pointer,
		.regs[29]	= (unsigned long)__builtin_frame_address(0),
		.regs[30]	= (unsigned long)chain_short + AARCH64_INSN_SIZE,
		.stackframe.type = FRAME_META_TYPE_PT_REGS,
	};
	unsigned long entries[2];

	KUNIT_ASSERT_EQ(test, stack_trace_save_regs(&regs, entries, ARRAY_SIZE(entries), 0), 2);
	KUNIT_EXPECT_EQ(test, entries[0], regs.pc);
	KUNIT_EXPECT_EQ(test, entries[1], _RET_IP_);
}

static struct kunit_case stacktrace_cases[] = {
	KUNIT_CASE(test_irq),
	KUNIT_CASE(test_nested_irq),
	KUNIT_CASE(test_graph_tracer),
	KUNIT_CASE(test_inside_graph_return),
	KUNIT_CASE_PARAM(test_kretprobes, probed_chain_gen_params),
	KUNIT_CASE(test_kretprobe_after_traced_tail_call),
	KUNIT_CASE_PARAM(test_odd_cfi, odd_cfi_gen_params),
	KUNIT_CASE_PARAM(test_no_frame_pointer, no_fp_func_gen_params),
	KUNIT_CASE_PARAM(test_call_without_frame_pointer, no_fp_func_gen_params),
	KUNIT_CASE_PARAM(test_library, library_func_gen_params),
	KUNIT_CASE(test_synthetic_regs),
	{}
};

static struct kunit_suite stacktrace_suite = {
	.name		= "arm64_stacktrace",
	.test_cases	= stacktrace_cases,
	.attr.speed	= KUNIT_SPEED_VERY_SLOW,
};

/* Apart, because it depends on the PMU and on perf's throttling. */
static struct kunit_case nmi_cases[] = {
	KUNIT_CASE(test_nmi),
	{}
};

static struct kunit_suite nmi_suite = {
	.name		= "arm64_stacktrace_nmi",
	.test_cases	= nmi_cases,
	.attr.speed	= KUNIT_SPEED_VERY_SLOW,
};

kunit_test_suites(&stacktrace_suite, &nmi_suite);
