// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_get_task_stack() with BPF_F_USER_STACK, from an iterator over another task.
 */
#include <fcntl.h>
#include <linux/btf.h>
#include <linux/filter.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../server/fuse.h"
#include "../server/subject.h"
#include "build_id.h"
#include "sleeper.h"

#define MAX_FRAMES	64
#define POISON		0x5a

struct result {
	int64_t		size;
	union {
		uint64_t			ip[MAX_FRAMES];
		struct bpf_stack_build_id	with_id[MAX_FRAMES];
	};
};

static int bpf(int command, union bpf_attr *attr)
{
	int ret = syscall(SYS_bpf, command, attr, sizeof(*attr));

	require(ret >= 0);
	memset(attr, 0, sizeof(*attr));
	return ret;
}

/* Return: how many bytes follow a type's header. */
static size_t btf_tail(const struct btf_type *type)
{
	static const struct {
		size_t	once, for_each;
	} tails[NR_BTF_KINDS] = {
		[BTF_KIND_INT]		= { sizeof(uint32_t) },
		[BTF_KIND_ARRAY]	= { sizeof(struct btf_array) },
		[BTF_KIND_VAR]		= { sizeof(struct btf_var) },
		[BTF_KIND_DECL_TAG]	= { sizeof(struct btf_decl_tag) },
		[BTF_KIND_STRUCT]	= { 0, sizeof(struct btf_member) },
		[BTF_KIND_UNION]	= { 0, sizeof(struct btf_member) },
		[BTF_KIND_ENUM]		= { 0, sizeof(struct btf_enum) },
		[BTF_KIND_ENUM64]	= { 0, sizeof(struct btf_enum64) },
		[BTF_KIND_FUNC_PROTO]	= { 0, sizeof(struct btf_param) },
		[BTF_KIND_DATASEC]	= { 0, sizeof(struct btf_var_secinfo) },
	};
	unsigned int kind = BTF_INFO_KIND(type->info);

	require(kind < NR_BTF_KINDS);
	return tails[kind].once + tails[kind].for_each * BTF_INFO_VLEN(type->info);
}

static unsigned int find_kernel_function(const char *name)
{
	int fd = open("/sys/kernel/btf/vmlinux", O_RDONLY);
	const struct btf_header *header;
	const char *next, *end, *names;

	require(fd >= 0);
	header = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
	require(header != MAP_FAILED);
	names = (const char *)header + header->hdr_len + header->str_off;
	next = (const char *)header + header->hdr_len + header->type_off;
	end = next + header->type_len;

	for (unsigned int id = 1; next < end; id++) {
		const struct btf_type *type = (const void *)next;

		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC &&
		    !strcmp(names + type->name_off, name))
			return id;
		next += sizeof(*type) + btf_tail(type);
	}
	fail("the kernel has no function %s", name);
}

static int load_program(int map, int prog_flags, int size, int flags)
{
	const struct bpf_insn program[] = {
		/* The context's second pointer is the task, or NULL after the last one. */
		BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_1, sizeof(uint64_t)),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_1, 0, 2),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),

		BPF_LD_MAP_VALUE(BPF_REG_2, map, offsetof(struct result, ip)),
		BPF_MOV64_IMM(BPF_REG_3, size),
		BPF_MOV64_IMM(BPF_REG_4, BPF_F_USER_STACK | flags),
		BPF_EMIT_CALL(BPF_FUNC_get_task_stack),
		BPF_LD_MAP_VALUE(BPF_REG_1, map, 0),
		BPF_STX_MEM(BPF_DW, BPF_REG_1, BPF_REG_0, offsetof(struct result, size)),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_TRACING;
	attr.expected_attach_type = BPF_TRACE_ITER;
	attr.attach_btf_id = find_kernel_function("bpf_iter_task");
	attr.prog_flags = prog_flags;
	attr.insns = (unsigned long)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (unsigned long)"GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

/* Return: what the helper gives for the thread @tid, with a buffer of @size bytes. */
static const struct result *iterate(pid_t tid, int prog_flags, int size, int flags)
{
	union bpf_iter_link_info only = { .task.tid = tid };
	static union bpf_attr attr;
	struct result *result;
	int map, link;
	char byte;

	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(uint32_t);
	attr.value_size = sizeof(*result);
	attr.max_entries = 1;
	attr.map_flags = BPF_F_MMAPABLE;
	map = bpf(BPF_MAP_CREATE, &attr);
	result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	require(result != MAP_FAILED);
	memset(result, POISON, sizeof(*result));

	attr.link_create.prog_fd = load_program(map, prog_flags, size, flags);
	attr.link_create.attach_type = BPF_TRACE_ITER;
	attr.link_create.iter_info = (unsigned long)&only;
	attr.link_create.iter_info_len = sizeof(only);
	link = bpf(BPF_LINK_CREATE, &attr);

	attr.iter_create.link_fd = link;
	require(!read(bpf(BPF_ITER_CREATE, &attr), &byte, 1));

	/* The rest of the buffer is cleared, and nothing beyond it is touched. */
	for (int i = result->size > 0 ? result->size : 0; i < sizeof(result->with_id); i++)
		require(((char *)result->ip)[i] == (i < size ? 0 : POISON));
	return result;
}

static const struct result *get_frames(pid_t tid, int frames, int skip)
{
	return iterate(tid, BPF_F_SLEEPABLE, frames * sizeof(uint64_t), skip);
}

static void doze_deep(void)
{
	doze_below(10);
}

CASE(task_iterator)
{
	struct sleeper *sleeper = sleeper_start(doze_deep);
	const struct result *result = get_frames(sleeper->pid, MAX_FRAMES, 0);

	require(result->size == (NAP_FRAMES + sleeper->callers.nr) * sizeof(uint64_t));
	for (unsigned int i = 0; i < sleeper->callers.nr; i++)
		require(result->ip[NAP_FRAMES + i] == sleeper->callers.frames[i].ip);

	sleeper_wake(sleeper);
	require_child_passed(sleeper->pid);
}

CASE(task_iterator_skips_and_cuts)
{
	struct sleeper *sleeper = sleeper_start(doze_deep);
	const struct result *result = get_frames(sleeper->pid, 3, NAP_FRAMES);

	require(result->size == 3 * sizeof(uint64_t));
	for (unsigned int i = 0; i < 3; i++)
		require(result->ip[i] == sleeper->callers.frames[i].ip);

	require(!get_frames(sleeper->pid, 0, 0)->size);
	require(get_frames(sleeper->pid, 3, 100)->size == -EFAULT);
}

/* Once the sleeper has its copy of the memory, the reader's own code is in no file. */
CASE(task_iterator_with_build_ids)
{
	struct sleeper *sleeper = sleeper_start(doze_deep);
	const struct result *result;

	make_anonymous(doze_below);
	result = iterate(sleeper->pid, BPF_F_SLEEPABLE, sizeof(result->with_id),
			 BPF_F_USER_BUILD_ID | NAP_FRAMES);
	require(result->size == sleeper->callers.nr * sizeof(result->with_id[0]));
	for (unsigned int i = 0; i < sleeper->callers.nr; i++)
		require(is_frame(&result->with_id[i], sleeper->callers.frames[i].ip));
}

/* Return: how many frames have the build ID that the Makefile gives libhop. */
static unsigned int count_library_frames(const struct subject *subject)
{
	static const char id[BPF_BUILD_ID_SIZE] = "build-id";
	const struct result *result;
	unsigned int count = 0;

	wait_for_syscall(subject->pid, SYS_futex);
	result = iterate(subject->pid, BPF_F_SLEEPABLE, sizeof(result->with_id),
			 BPF_F_USER_BUILD_ID);
	require(result->size > 0 && result->with_id[0].status == BPF_STACK_BUILD_ID_VALID);

	for (int i = 0; i < result->size / sizeof(result->with_id[0]); i++) {
		count += result->with_id[i].status == BPF_STACK_BUILD_ID_VALID &&
			 !memcmp(result->with_id[i].build_id, id, sizeof(id));
	}
	return count;
}

CASE(task_iterator_with_build_ids_on_dead_fs)
{
	struct subject *subject;
	struct fuse *fuse;
	pid_t reader;
	int status;

	scratch_create();
	fuse = fuse_mount("small", hop_path("small"), false);
	subject = subject_start(FUSE_FILE, 0);
	wait_until(count_library_frames(subject) == 2);

	/* The rules are cached now, so it is for the ID that the file is read. */
	subject_run(subject, evict_library);
	fuse->reads = 0;
	fuse->stalled = true;
	reader = fork_helper();
	if (!reader)
		_exit(count_library_frames(subject));
	wait_until(waitpid(reader, &status, WNOHANG) == reader);
	require(!status && fuse->reads);

	fuse->stalled = false;
	wait_until(count_library_frames(subject) == 2);
}

static void spin(void)
{
	for (;;)
		__atomic_store_n(&me->callers.nr, 1, __ATOMIC_RELAXED);
}

CASE(task_iterator_errors)
{
	struct sleeper *spinner = sleeper_fork(spin);

	wait_until(__atomic_load_n(&spinner->callers.nr, __ATOMIC_RELAXED));
	require(get_frames(spinner->pid, MAX_FRAMES, 0)->size == -EBUSY);
	require(iterate(sleeper_start(doze)->pid, 0, sizeof(uint64_t), 0)->size == -EOPNOTSUPP);
}
