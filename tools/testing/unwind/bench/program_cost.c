// SPDX-License-Identifier: GPL-2.0
/*
 * Count the instructions of bpf_get_stack() in a timer's samples of a real program.
 *
 * Usage: program_cost HERTZ WARM-UP PAUSE SAMPLES COMMAND...
 *
 * The command must print a line when it has started up, and then stay busy in one process.
 * WARM-UP samples are dropped, and SAMPLES are measured. Unless PAUSE is 0, that many are dropped
 * and SAMPLES measured again, for the steady state. Fewer follow with the unwind_user_end event on,
 * and with the architecture's own walker. It prints "name value" lines, in which "end:FILE:OFFSET"
 * counts a stack whose last frame is there.
 */
#include <err.h>
#include <limits.h>
#include <linux/bpf.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler.h"

#define MAX_SAMPLES	4096
#define MAX_FRAMES	127

/* These depend little on the rate, so they are taken at a high one. */
#define SHORT_PHASE	200
#define SHORT_HERTZ	4000

#define IMMEDIATE	"/proc/sys/kernel/unwind_user_immediate"
#define END_EVENT	"/sys/kernel/tracing/events/unwind/unwind_user_end/enable"

struct stack {
	int64_t		cost, size;
	uint64_t	ip[MAX_FRAMES];
};

/* The BPF program fills @stacks for as long as @taken is below @wanted. */
static struct results {
	uint64_t	taken, wanted;
	struct stack	stacks[MAX_SAMPLES];
} *results;

static pid_t child;
static int program;

#define INSN(op, dst, src, offset, value) \
	{ .code = op, .dst_reg = dst, .src_reg = src, .off = offset, .imm = value }
#define ALU(op, dst, src)	INSN(BPF_ALU64 | (op) | BPF_X, dst, src, 0, 0)
#define ALU_IMM(op, dst, value)	INSN(BPF_ALU64 | (op) | BPF_K, dst, 0, 0, value)
#define LOAD(dst, src, offset)	INSN(BPF_LDX | BPF_MEM | BPF_DW, dst, src, offset, 0)
#define STORE(dst, offset, src)	INSN(BPF_STX | BPF_MEM | BPF_DW, dst, src, offset, 0)
#define CALL(helper)		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define EXIT			INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)
#define SKIP_TWO_IF(test, dst, src, value)	INSN(BPF_JMP | (test), dst, src, 2, value)

static int bpf(int command, union bpf_attr *attr)
{
	int fd = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (fd < 0)
		err(1, "%s(%d)", __func__, command);
	return fd;
}

static void load_program(void)
{
	static union bpf_attr load, create = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(uint32_t),
		.value_size = sizeof(*results),
		.max_entries = 1,
		.map_flags = BPF_F_MMAPABLE,
	};
	const int array = bpf(BPF_MAP_CREATE, &create);
	const struct bpf_insn insns[] = {
		ALU(BPF_MOV, 6, 1),
		CALL(get_current_pid_tgid),
		ALU_IMM(BPF_RSH, 0, 32),
		SKIP_TWO_IF(BPF_JEQ, 0, 0, child),
		ALU_IMM(BPF_MOV, 0, 0), EXIT,

		/* r7 = &results->stacks[results->taken++] */
		INSN(BPF_LD | BPF_IMM | BPF_DW, 7, BPF_PSEUDO_MAP_VALUE, 0, array), {},
		LOAD(1, 7, offsetof(struct results, taken)),
		LOAD(2, 7, offsetof(struct results, wanted)),
		SKIP_TWO_IF(BPF_JLT | BPF_X, 1, 2, 0),
		ALU_IMM(BPF_MOV, 0, 0), EXIT,
		SKIP_TWO_IF(BPF_JLT, 1, 0, MAX_SAMPLES),
		ALU_IMM(BPF_MOV, 0, 0), EXIT,
		ALU(BPF_MOV, 2, 1),
		ALU_IMM(BPF_ADD, 2, 1),
		STORE(7, offsetof(struct results, taken), 2),
		ALU_IMM(BPF_MUL, 1, sizeof(struct stack)),
		ALU(BPF_ADD, 7, 1),
		ALU_IMM(BPF_ADD, 7, offsetof(struct results, stacks)),

		CALL(ktime_get_ns),
		ALU(BPF_MOV, 8, 0),
		ALU(BPF_MOV, 1, 6),
		ALU(BPF_MOV, 2, 7),
		ALU_IMM(BPF_ADD, 2, offsetof(struct stack, ip)),
		ALU_IMM(BPF_MOV, 3, MAX_FRAMES * sizeof(uint64_t)),
		ALU_IMM(BPF_MOV, 4, BPF_F_USER_STACK),
		CALL(get_stack),
		STORE(7, offsetof(struct stack, size), 0),
		CALL(ktime_get_ns),
		ALU(BPF_SUB, 0, 8),
		STORE(7, offsetof(struct stack, cost), 0),
		ALU_IMM(BPF_MOV, 0, 0), EXIT,
	};

	load.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	load.insns = (uintptr_t)insns;
	load.insn_cnt = sizeof(insns) / sizeof(*insns);
	load.license = (uintptr_t)"GPL";
	program = bpf(BPF_PROG_LOAD, &load);
	results = map(NULL, sizeof(*results), PROT_READ | PROT_WRITE, MAP_SHARED, array);
}

static void start(char **command)
{
	int out[2];
	char byte;

	if (pipe(out))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		setpgid(0, 0);
		dup2(out[1], STDOUT_FILENO);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	close(out[1]);
	if (read(out[0], &byte, 1) != 1)
		errx(1, "%s has not started up", command[0]);
}

static void stop(void)
{
	kill(-child, SIGKILL);
	waitpid(child, NULL, 0);
}

static void take_samples(long hertz, int count)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000000 / hertz,
	};
	int event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	results->taken = 0;
	results->wanted = count;
	if (event < 0 || ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
		err(1, "perf_event_open");

	while (__atomic_load_n(&results->taken, __ATOMIC_ACQUIRE) < count) {
		if (waitpid(child, NULL, WNOHANG))
			errx(1, "the command has ended too early");
		usleep(10000);
	}
	close(event);
}

static void print_end(FILE *maps, uint64_t ip, const char *walker)
{
	char line[PATH_MAX + 128], path[PATH_MAX];
	unsigned long start, end, offset;

	for (rewind(maps); fgets(line, sizeof(line), maps);) {
		if (sscanf(line, "%lx-%lx %*s %lx %*s %*s %s", &start, &end, &offset, path) == 4 &&
		    ip - start < end - start) {
			printf("%s.end:%s:%lu 1\n", walker, path, ip - start + offset);
			return;
		}
	}
}

static int by_cost(const void *a, const void *b)
{
	int64_t first = ((const struct stack *)a)->cost, second = ((const struct stack *)b)->cost;

	return (first > second) - (first < second);
}

static void report(const char *walker)
{
	long total = 0, worst = 0, frames = 0;
	char path[32];
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", child);
	maps = fopen(path, "r");
	if (!maps)
		err(1, "%s", path);

	for (struct stack *stack = results->stacks; stack < results->stacks + results->taken;
	     stack++) {
		int depth = stack->size > 0 ? stack->size / sizeof(*stack->ip) : 0;

		total += stack->cost;
		worst = stack->cost > worst ? stack->cost : worst;
		frames += depth;
		if (depth == MAX_FRAMES)
			printf("%s.full 1\n", walker);
		else if (depth)
			print_end(maps, stack->ip[depth - 1], walker);
	}
	printf("%s.samples %ld\n", walker, (long)results->taken);
	printf("%s.mean %.0f\n", walker, (double)total / results->taken);
	qsort(results->stacks, results->taken, sizeof(struct stack), by_cost);
	printf("%s.median %ld\n", walker, (long)results->stacks[results->taken / 2].cost);
	printf("%s.worst %ld\n", walker, worst);
	printf("%s.depth %.1f\n", walker, (double)frames / results->taken);
	fclose(maps);
}

static void measure(const char *name, long hertz, int warm_up, int samples)
{
	for (; warm_up > 0; warm_up -= MAX_SAMPLES)
		take_samples(hertz, warm_up < MAX_SAMPLES ? warm_up : MAX_SAMPLES);
	take_samples(hertz, samples);
	report(name);
}

static void set_switch(const char *path, int value)
{
	FILE *file = fopen(path, "w");

	if (!file || fprintf(file, "%d\n", value) < 0 || fclose(file))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	int hertz = argc > 5 ? atoi(argv[1]) : 0, warm_up, dropped, samples;

	if (hertz <= 0)
		errx(2, "usage: program_cost HERTZ WARM-UP PAUSE SAMPLES COMMAND...");
	warm_up = atoi(argv[2]);
	dropped = atoi(argv[3]);
	samples = atoi(argv[4]);
	if (warm_up < 0 || samples < 1 || samples > MAX_SAMPLES)
		errx(2, "there is room for 1 to %d samples", MAX_SAMPLES);

	start(argv + 5);
	atexit(stop);
	load_program();

	set_switch(IMMEDIATE, 1);
	measure("ours", hertz, warm_up, samples);
	if (dropped)
		measure("steady", hertz, dropped, samples);

	set_switch(END_EVENT, 1);
	take_samples(SHORT_HERTZ, SHORT_PHASE);
	set_switch(END_EVENT, 0);

	set_switch(IMMEDIATE, 0);
	take_samples(SHORT_HERTZ, SHORT_PHASE);
	set_switch(IMMEDIATE, 1);
	report("old");
	return 0;
}
