// SPDX-License-Identifier: GPL-2.0
/*
 * The stack helpers of a BPF program on an event with deferred callchains.
 */
#include <linux/filter.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tracer.h"

#define MAX_FRAMES	64

struct result {
	int64_t		size, id;
	uint64_t	ip[MAX_FRAMES];
};

static int bpf(int command, union bpf_attr *attr)
{
	int ret = syscall(SYS_bpf, command, attr, sizeof(*attr));

	require(ret >= 0);
	return ret;
}

static int create_map(int type, unsigned int value_size, unsigned int entries, int flags)
{
	static union bpf_attr attr;

	attr.map_type = type;
	attr.key_size = sizeof(uint32_t);
	attr.value_size = value_size;
	attr.max_entries = entries;
	attr.map_flags = flags;
	return bpf(BPF_MAP_CREATE, &attr);
}

/* At each page fault, put what both helpers say into a struct result. */
static const struct result *watch_faults(int flags)
{
	int out = create_map(BPF_MAP_TYPE_ARRAY, sizeof(struct result), 1, BPF_F_MMAPABLE);
	int stacks = create_map(BPF_MAP_TYPE_STACK_TRACE, MAX_FRAMES * 8, 1024, 0);
	struct bpf_insn program[] = {
		BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		BPF_LD_MAP_VALUE(BPF_REG_2, out, offsetof(struct result, ip)),
		BPF_MOV64_IMM(BPF_REG_3, MAX_FRAMES * 8),
		BPF_MOV64_IMM(BPF_REG_4, flags),
		BPF_EMIT_CALL(BPF_FUNC_get_stack),
		BPF_LD_MAP_VALUE(BPF_REG_7, out, 0),
		BPF_STX_MEM(BPF_DW, BPF_REG_7, BPF_REG_0, offsetof(struct result, size)),

		BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
		BPF_LD_MAP_FD(BPF_REG_2, stacks),
		BPF_MOV64_IMM(BPF_REG_3, flags | BPF_F_REUSE_STACKID),
		BPF_EMIT_CALL(BPF_FUNC_get_stackid),
		BPF_STX_MEM(BPF_DW, BPF_REG_7, BPF_REG_0, offsetof(struct result, id)),

		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	static union bpf_attr attr;
	struct result *result;
	int event;

	result = mmap(NULL, sizeof(*result), PROT_READ, MAP_SHARED | MAP_POPULATE, out, 0);
	require(result != MAP_FAILED);

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (uintptr_t)"GPL";

	event = try_open_event((struct perf_event_attr) {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_PAGE_FAULTS_MIN,
		.sample_type	= PERF_SAMPLE_CALLCHAIN,
		.exclude_user	= 1,
		.defer_callchain = 1,
	}, 0);
	require(event >= 0);
	require(!ioctl(event, PERF_EVENT_IOC_SET_BPF, bpf(BPF_PROG_LOAD, &attr)));
	return result;
}

static void fault_in_kernel(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(page != MAP_FAILED && getcwd(page, getpagesize()));
}

CASE(bpf_kernel_stack)
{
	const struct result *result = watch_faults(0);
	struct result first;

	/* Taking the first trace faults too. */
	fault_in_kernel();
	fault_in_kernel();
	first = *result;
	require(first.size > 0 && first.id >= 0);
	for (unsigned int i = 0; i < MAX_FRAMES; i++)
		require(first.ip[i] != PERF_CONTEXT_USER_DEFERRED);

	fault_in_kernel();
	require(!memcmp(result, &first, sizeof(first)));
}

CASE(bpf_user_stack)
{
	const struct result *result = watch_faults(BPF_F_USER_STACK);

	fault_in_kernel();
	require(!result->size && result->id == -EFAULT);
}
