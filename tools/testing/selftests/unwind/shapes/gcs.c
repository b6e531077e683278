// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a program run all its shapes with a Guarded Control Stack, and adds what only that has.
 */
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "files.h"
#include "shape.h"

#define TUNABLE	"glibc.cpu.aarch64_gcs=3"

/* Before any other constructor, and so before the program runs itself from a copy. */
static void __attribute__((__constructor__(101))) turn_gcs_on(int argc, char **argv)
{
	if (!(getauxval(AT_HWCAP) & HWCAP_GCS))
		ksft_exit_skip("This processor or kernel has no GCS\n");
	if (getenv("GLIBC_TUNABLES"))
		return;

	setenv("GLIBC_TUNABLES", TUNABLE, 1);
	execv("/proc/self/exe", argv);
	ksft_exit_fail_perror("execv");
}

static void expect_all_from_gcs(void)
{
	const struct trace *trace = expect_complete();

	require(trace->end.shadow_stack == trace->nr - 1);
}

CASE(gcs_gives_every_frame)
{
	trap_watch();
	descend(20);
	expect_all_from_gcs();
}

static void *descend_in_thread(void *unused)
{
	trap_watch();
	descend(3);
	expect_all_from_gcs();
	return NULL;
}

CASE(gcs_of_a_thread)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, descend_in_thread, NULL));
	require(!pthread_join(thread, NULL));
}

static int expect_no_frames_of_parent(void *unused)
{
	trap_watch();
	descend(3);
	expect_complete();
	return 0;
}

/* As container run times start a process: it has a new stack, but a copy of this GCS. */
CASE(gcs_of_a_clone_is_its_parents)
{
	_Alignas(16) char stack[256 * 1024];

	require_child_passed(clone(expect_no_frames_of_parent, stack + sizeof(stack), SIGCHLD,
				   NULL));
}

CASE(gcs_deeper_than_the_sysctl_allows)
{
	set_sysctl(SYSCTL_MAX_STACK, "20");
	trap_versus_old = false;
	trap_watch();
	descend(50);
	compare_frames(trap_trace(), &trap_stack, 20);
}

static void hit_in_handler(int signal)
{
	descend(2);
	keep_frame();
}

CASE(gcs_goes_on_beyond_a_signal)
{
	const struct trace *trace;

	signal(SIGUSR1, hit_in_handler);
	trap_watch();
	raise_usr1();
	trace = expect_complete();
	require(trace->end.shadow_stack && trace->end.steps[SIGNAL] == 1);
}

CASE(gcs_can_be_turned_off)
{
	set_methods("sframe,eh_frame,code,fp");
	trap_watch();
	descend(3);
	require(!expect_complete()->end.shadow_stack);
}

/*
 * Calls x0 with SP moved by x1, and with x29 spoilt and x30 disguised in another register. The CFI
 * is for the other tracer; the kernel evaluates no such expression.
 */
void call_in_disguise(void (*fn)(void), unsigned long size);
asm(".text\n"
"call_in_disguise:\n"
"	.cfi_startproc\n"
"	stp	x19, x20, [sp, -32]!\n"
"	.cfi_def_cfa_offset 32\n"
"	str	x29, [sp, 16]\n"
"	.cfi_offset x19, -32\n"
"	.cfi_offset x20, -24\n"
"	.cfi_offset x29, -16\n"
"	mov	x19, sp\n"
"	.cfi_def_cfa_register x19\n"
"	mvn	x20, x30\n"
	/* DW_CFA_val_expression x30: DW_OP_breg20 0, DW_OP_not */
"	.cfi_escape 0x16, 30, 3, 0x84, 0, 0x20\n"
"	sub	sp, sp, x1\n"
"	mov	x29, 1\n"
"	blr	x0\n"
"	mov	sp, x19\n"
"	mvn	x30, x20\n"
"	ldr	x29, [sp, 16]\n"
"	ldp	x19, x20, [sp], 32\n"
"	ret\n"
"	.cfi_endproc\n");

CASE(gcs_is_whole_where_no_other_method_is)
{
	trap_watch();
	call_in_disguise(hit, 4096);
	expect_all_from_gcs();

	set_methods("sframe,eh_frame,code,fp");
	call_in_disguise(hit, 4096);
	require(trap_trace()->nr == 2);
}

static __opaque void descend_far(void)
{
	descend(550);
	keep_frame();
}

CASE(gcs_of_several_pages)
{
	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch_immediate();
	call_in_disguise(descend_far, 4096);
	compare_frames(trap_trace(), &trap_stack, trap_stack.nr);
}

/* An ordinary store would fault, and glibc has locked the mode that allows GCSSTR. */
static void write_gcs(unsigned long *entry, unsigned long value)
{
	pid_t parent = getpid(), child = fork();

	require(child >= 0);
	if (!child)
		_exit(ptrace(PTRACE_ATTACH, parent, NULL, NULL) ||
		      waitpid(parent, NULL, 0) != parent ||
		      ptrace(PTRACE_POKEDATA, parent, entry, value) ||
		      ptrace(PTRACE_DETACH, parent, NULL, NULL));
	require_child_passed(child);
}

CASE(gcs_with_garbage_is_left_to_other_methods)
{
	static const unsigned long garbage[] = { -1, -4095, 1, 0xffff800080000000, 0x7f0000001005 };
	unsigned long *entry, own;

	/* GCSPR_EL0 */
	asm volatile("mrs %0, S3_3_C2_C5_1" : "=r"(entry));
	own = *entry;

	trap_watch();
	for (int i = 0; i < ARRAY_SIZE(garbage); i++) {
		write_gcs(entry, garbage[i]);
		descend(3);
		write_gcs(entry, own);
		require(!expect_complete()->end.shadow_stack);
	}
}
