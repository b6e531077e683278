// SPDX-License-Identifier: GPL-2.0
/*
 * A stack map that holds build IDs and file offsets, as continuous profilers use it.
 */
#include <linux/filter.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "build_id.h"
#include "objects.h"
#include "runner.h"
#include "stack.h"

#define DEPTHS		100
#define MAX_FRAMES	127

static int map;

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* The map has one slot, which holds the stack of the last getpgid() call. */
static void create_map(void)
{
	static union bpf_attr attr = {
		.map_type	= BPF_MAP_TYPE_STACK_TRACE,
		.map_flags	= BPF_F_STACK_BUILD_ID,
		.key_size	= sizeof(uint32_t),
		.value_size	= MAX_FRAMES * sizeof(struct bpf_stack_build_id),
		.max_entries	= 1,
	};

	map = bpf(BPF_MAP_CREATE, &attr);
	require(map >= 0);
}

static void attach_program(void)
{
	const struct bpf_insn program[] = {
		BPF_LD_MAP_FD(BPF_REG_2, map),
		BPF_MOV64_IMM(BPF_REG_3, BPF_F_USER_STACK),
		BPF_EMIT_CALL(BPF_FUNC_get_stackid),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	int event = open_event(tracepoint_event("syscalls/sys_enter_getpgid"), 0);
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_TRACEPOINT;
	attr.insns = (unsigned long)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (unsigned long)"GPL";
	require(!ioctl(event, PERF_EVENT_IOC_SET_BPF, bpf(BPF_PROG_LOAD, &attr)));
}

static void take_stack(struct bpf_stack_build_id *frames)
{
	static union bpf_attr attr;
	uint32_t slot = 0;

	attr.map_fd = map;
	attr.key = (unsigned long)&slot;
	attr.value = (unsigned long)frames;
	require(!bpf(BPF_MAP_LOOKUP_ELEM, &attr));
	attr.value = 0;
	require(!bpf(BPF_MAP_DELETE_ELEM, &attr));
}

/* Return: whether one of the object's notes holds @id. */
static bool has_build_id(const struct dl_phdr_info *object, const unsigned char *id)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const elf_phdr_t *phdr = &object->dlpi_phdr[i];
		const void *notes = (void *)(object->dlpi_addr + phdr->p_vaddr);

		if (phdr->p_type == PT_NOTE && memmem(notes, phdr->p_filesz, id, BPF_BUILD_ID_SIZE))
			return true;
	}
	return false;
}

bool is_frame(const struct bpf_stack_build_id *frame, unsigned long ip)
{
	struct dl_phdr_info object;
	const elf_phdr_t *segment;

	require(find_object(ip, &object));
	segment = find_segment(&object, ip);
	return frame->status == BPF_STACK_BUILD_ID_VALID &&
	       has_build_id(&object, frame->build_id) &&
	       frame->offset == ip - object.dlpi_addr - segment->p_vaddr + segment->p_offset;
}

static __opaque void check_stack(void)
{
	static struct bpf_stack_build_id frames[MAX_FRAMES];
	/* The two innermost frames are the system call's and this function's. */
	struct stack stack = { .nr = 2 };

	stack_add_callers(&stack);
	syscall(SYS_getpgid, 0);
	take_stack(frames);

	for (unsigned int i = 2; i < stack.nr; i++) {
		if (!is_frame(&frames[i], stack.frames[i].ip))
			fail("frame %u of %u is wrong or missing", i, stack.nr);
	}
	require(frames[stack.nr].status == BPF_STACK_BUILD_ID_EMPTY);
}

static __opaque void check_below(unsigned int levels)
{
	if (levels)
		check_below(levels - 1);
	else
		check_stack();
	keep_frame();
}

CASE(build_id_stack_map)
{
	create_map();
	attach_program();
	for (int depth = 0; depth < DEPTHS; depth++)
		check_below(depth);
}
