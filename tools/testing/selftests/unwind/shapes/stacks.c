// SPDX-License-Identifier: GPL-2.0
/*
 * Calls on other stacks, as fiber libraries and Rust's stacker make them. Each has
 * a frame pointer and right CFI, and the other stack can be above or below.
 */
#include <sys/mman.h>

#include "files.h"
#include "shape.h"
#include "wait.h"

#define STACK_SIZE		(128 * 1024)
/* Each call starts this much further down, so that one stack can be entered again. */
#define CALLBACK_GAP		1024

/* How often the kernel lets a walk go on to a lower stack. */
#define MAX_LOWER_STACKS	64
#define NR_STACKS		(MAX_LOWER_STACKS + 2)

[[gnu::visibility("hidden")]] void call_on_stack(void (*function)(void), char *top);

asm(".pushsection .text; .balign 16; call_on_stack: .cfi_startproc\n"
#if defined(__x86_64__)
	"push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
	"mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
	"mov %rsi, %rsp; call *%rdi\n"
	"leave; .cfi_def_cfa %rsp, 8; ret\n"
#elif defined(__i386__)
	"push %ebp; .cfi_def_cfa_offset 8; .cfi_offset %ebp, -8\n"
	"mov %esp, %ebp; .cfi_def_cfa_register %ebp\n"
	"mov 12(%ebp), %esp; call *8(%ebp)\n"
	"leave; .cfi_def_cfa %esp, 4; ret\n"
#elif defined(__aarch64__)
	"stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16\n"
	".cfi_offset 29, -16; .cfi_offset 30, -8\n"
	"mov x29, sp; .cfi_def_cfa_register 29\n"
	"mov sp, x1; blr x0; mov sp, x29\n"
	"ldp x29, x30, [sp], 16; .cfi_def_cfa 31, 0; .cfi_restore 29; .cfi_restore 30; ret\n"
#elif defined(__s390x__)
	"stmg %r11,%r15,88(%r15); .cfi_offset 11,-72; .cfi_offset 14,-48; .cfi_offset 15,-40\n"
	"lgr %r11,%r15; .cfi_def_cfa_register 11\n"
	"lay %r15,-160(%r3); stg %r11,0(%r15); basr %r14,%r2\n"
	"lmg %r11,%r15,88(%r11); .cfi_def_cfa 15,160\n"
	".cfi_restore 11; .cfi_restore 14; .cfi_restore 15; br %r14\n"
#endif
	".cfi_endproc; .popsection");

/* The tops of the stacks that are still to be entered, ended by NULL. */
static char **next_top;

static __opaque void enter_next_stack(void)
{
	if (*next_top)
		call_on_stack(enter_next_stack, *next_top++);
	else
		hit();
	keep_frame();
}

/* Hit below @count stacks, of which the one entered as the i-th is the @place(i)-th lowest. */
static __opaque void hit_below_stacks(unsigned int count, unsigned int (*place)(unsigned int i))
{
	static char *memory, *tops[NR_STACKS + 1];

	if (!memory)
		memory = mmap(NULL, NR_STACKS * STACK_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(memory != MAP_FAILED && memory < (char *)&count);

	for (unsigned int i = 0; i < count; i++)
		tops[i] = memory + (place(i) + 1) * STACK_SIZE - i * CALLBACK_GAP;
	tops[count] = NULL;

	/* No change of stacks is a fast step. */
	earn_budget();
	next_top = tops;
	enter_next_stack();
	keep_frame();
}

static unsigned int upwards(unsigned int i)
{
	return i;
}

static unsigned int downwards(unsigned int i)
{
	return NR_STACKS - 1 - i;
}

static unsigned int to_and_fro(unsigned int i)
{
	return i % 2 ? downwards(i / 2) : upwards(i / 2);
}

static unsigned int low_and_high(unsigned int i)
{
	return i % 2;
}

static unsigned int high_and_low(unsigned int i)
{
	return !low_and_high(i);
}

/*
 * As many as fit into the 127 frames that perf allows by default. Steps in a 32-bit task are
 * dearer, and that many would not fit into the budget of an immediate trace with no rule cached.
 */
#define MANY	(sizeof(long) == 8 ? 56 : 40)

SHAPE(calls_on_higher_stacks, 2 * MANY)
{
	hit_below_stacks(MANY, upwards);
}

SHAPE(calls_on_lower_stacks, 2 * MANY)
{
	hit_below_stacks(MANY, downwards);
}

SHAPE(calls_on_stacks_to_and_fro, 2 * MANY)
{
	hit_below_stacks(MANY, to_and_fro);
}

/* Go's callbacks from C go back to a stack that has frames already, which is no loop. */
SHAPE(callback_on_the_lower_stack, 2 * 3)
{
	hit_below_stacks(3, low_and_high);
}

SHAPE(callback_on_the_higher_stack, 2 * 3)
{
	hit_below_stacks(3, high_and_low);
}

SHAPE(callbacks_within_callbacks, 2 * MANY)
{
	hit_below_stacks(MANY, low_and_high);
}

/* The walk goes the other way than the calls. Its last change is up, to the main stack. */
CASE(too_many_lower_stacks)
{
	const struct trace *trace;

	set_sysctl(SYSCTL_MAX_STACK, "1000");
	trap_watch();
	hit_below_stacks(MAX_LOWER_STACKS + 1, upwards);
	expect_own(2 * MAX_LOWER_STACKS);

	/* x86's own walker has no such limit. */
	trap_versus_old = false;
	hit_below_stacks(MAX_LOWER_STACKS + 2, upwards);
	trace = trap_trace();
	compare_trace(trace, &trap_stack, trace->nr,
		      trace->end.shadow_stack ? END_OUTERMOST : END_BAD_FRAME | END_LIMIT);
	require(trace->nr > 2 * MAX_LOWER_STACKS);
}
