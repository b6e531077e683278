// SPDX-License-Identifier: GPL-2.0
/*
 * A function whose FDE is longer than any in gcc, looked up all over its length.
 * The kernel does not decode such an FDE from its start each time, so it has to
 * get the state right at whatever place it goes in.
 */
#include "late_tables.h"
#include "shape.h"
#include "wait.h"

#define CALLS	4096
#define PLACES	24

#if defined(__x86_64__)
#define PROLOGUE	"push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16; mov %rdi, %rbx\n"
#define GROW(bytes)	"sub $" bytes ", %rsp\n"
#define SHRINK(bytes)	"add $" bytes ", %rsp\n"
#define JUMP		"jmp"
#define CALL		"call *%rbx\n"
#define EPILOGUE	"pop %rbx; .cfi_def_cfa_offset 8; ret\n"
#elif defined(__aarch64__)
#define PROLOGUE	"stp x19, x30, [sp, -16]!; .cfi_def_cfa_offset 16\n"			\
			".cfi_offset 19, -16; .cfi_offset 30, -8; mov x19, x0\n"
#define GROW(bytes)	"sub sp, sp, " bytes "\n"
#define SHRINK(bytes)	"add sp, sp, " bytes "\n"
#define JUMP		"b"
#define CALL		"blr x19\n"
#define EPILOGUE	"ldp x19, x30, [sp], 16; .cfi_def_cfa_offset 0; .cfi_restore 30; ret\n"
#elif defined(__s390x__)
#define PROLOGUE	"stmg %r13,%r15,104(%r15); .cfi_offset 13,-56; .cfi_offset 14,-48\n"	\
			".cfi_offset 15,-40\n"							\
			"aghi %r15,-160; .cfi_def_cfa_offset 320; lgr %r13,%r2\n"
#define GROW(bytes)	"agfi %r15,-" bytes "\n"
#define SHRINK(bytes)	"agfi %r15," bytes "\n"
#define JUMP		"j"
#define CALL		"basr %r14,%r13\n"
#define EPILOGUE	"aghi %r15,160; .cfi_def_cfa_offset 160\n"				\
			"lmg %r13,%r14,104(%r15); .cfi_restore 14; br %r14\n"
#endif

#define TEXT(number)	QUOTE(number)
#define QUOTE(number)	#number

/*
 * Call @function CALLS + 1 times, each time from a frame of another size. Between
 * the calls are rows like those of an early return. The last call needs a state
 * that was remembered before the first.
 */
[[gnu::visibility("hidden")]] void call_from_many_rows(void (*function)(void));

asm(".pushsection .text; .balign 16; call_from_many_rows: .cfi_startproc\n"
	PROLOGUE
	".cfi_remember_state\n"
	".rept " TEXT(CALLS) "\n"
	GROW("16") ".cfi_adjust_cfa_offset 16\n"
	CALL
	JUMP " 1f; .cfi_remember_state; .cfi_def_cfa_offset 8; .skip 4; .cfi_restore_state; 1:\n"
	".endr\n"
	SHRINK("(16 * " TEXT(CALLS) ")") ".cfi_restore_state\n"
	CALL
	EPILOGUE
	".cfi_endproc; .popsection");

static unsigned int calls_left;

static void hit_if_due(void)
{
	if (!calls_left--)
		hit();
	keep_frame();
}

static unsigned int place;

/* The first place is the far end. The others are spread out, and in no order. */
static void hit_at_place(void)
{
	calls_left = (CALLS + place * 1567) % (CALLS + 1);
	call_from_many_rows(hit_if_due);
	keep_frame();
}

/* Only the first trace may need the worker, which reads through all of the FDE. */
static void expect_every_place(void (*expect_first)(void (*subject)(void)))
{
	forget_own_rules();
	expect_first(hit_at_place);

	for (place = 1; place < PLACES; place++) {
		/*
		 * The traces that came before the worker may have spent all of the task's savings.
		 * Without checkpoints, even a whole budget gets through only an eighth of the FDE.
		 */
		if (trap_capture.immediate)
			earn_budget();
		hit_at_place();
		compare_frames(trap_trace(), &trap_stack, trap_stack.nr);
	}
}

CASE(long_fde_deferred)
{
	expect_every_place(expect_deferred_to_wait);
}

CASE(long_fde_immediate)
{
	expect_every_place(expect_immediate_to_catch_up);
}
