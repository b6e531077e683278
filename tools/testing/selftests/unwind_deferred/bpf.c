// SPDX-License-Identifier: GPL-2.0
/*
 * The stack helpers of a BPF program on an event with deferred callchains.
 */
#include <linux/bpf.h>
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

#define INSN(op, dst, src, offset, value)	{ op, dst, src, offset, value }
#define MOV(dst, src)		INSN(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0)
#define SET(dst, value)		INSN(BPF_ALU64 | BPF_MOV | BPF_K, dst, 0, 0, value)
#define CALL(helper)		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define STORE(base, src)	INSN(BPF_STX | BPF_MEM | BPF_DW, base, src, 0, 0)

/* These loads take two instructions, the second of which is an offset. */
#define LOAD_MAP(dst, fd)	INSN(BPF_LD | BPF_DW | BPF_IMM, dst, BPF_PSEUDO_MAP_FD, 0, fd)
#define LOAD_VALUE(dst, fd)	INSN(BPF_LD | BPF_DW | BPF_IMM, dst, BPF_PSEUDO_MAP_VALUE, 0, fd)
#define OFFSET(bytes)		INSN(0, 0, 0, 0, bytes)
#define FIELD(name)		OFFSET(offsetof(struct result, name))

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
		MOV(6, 1),
		LOAD_VALUE(2, out), FIELD(ip), SET(3, MAX_FRAMES * 8), SET(4, flags),
		CALL(get_stack),
		LOAD_VALUE(1, out), FIELD(size), STORE(1, 0),
		MOV(1, 6),
		LOAD_MAP(2, stacks), OFFSET(0), SET(3, flags | BPF_F_REUSE_STACKID),
		CALL(get_stackid),
		LOAD_VALUE(1, out), FIELD(id), STORE(1, 0),
		SET(0, 0), INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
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

	event = open_perf_event((struct perf_event_attr) {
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
