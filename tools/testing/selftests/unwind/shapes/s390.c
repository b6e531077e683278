// SPDX-License-Identifier: GPL-2.0
/*
 * Leaves that keep their caller's registers in other registers, as gcc's do, and
 * epilogues without CFI, as LLVM's are.
 */
#include <alloca.h>
#include <signal.h>

#include "shape.h"
#include "stepper.h"

/* A function that stores to its argument while register @gpr is zero. */
#define LEAF(name, gpr, save, cfi, restore)					\
	void name(char *to) __attribute__((__visibility__("hidden")));		\
	asm(".pushsection .text; .balign 8;" #name ": .cfi_startproc\n"		\
	    save ";" cfi "\n"							\
	    "lghi %r" #gpr ",0; mvi 0(%r2),1\n"					\
	    restore "; .cfi_restore " #gpr "\n"					\
	    "br %r14; .cfi_endproc; .popsection")

/* DWARF numbers the floating-point registers 0, 2, 4, 6, 1, 3 and so on, from 16. */
LEAF(ra_in_fpr, 14, "ldgr %f1,%r14", ".cfi_register 14,20", "lgdr %r14,%f1");
LEAF(fp_in_fpr, 11, "ldgr %f2,%r11", ".cfi_register 11,17", "lgdr %r11,%f2");
LEAF(ra_in_gpr, 14, "lgr %r1,%r14", ".cfi_register 14,1", "lgr %r14,%r1");
LEAF(fp_in_gpr, 11, "lgr %r3,%r11", ".cfi_register 11,3", "lgr %r11,%r3");
LEAF(fp_saved_without_ra, 11, "stg %r11,88(%r15)", ".cfi_offset 11,-72", "lg %r11,88(%r15)");

/* Its CFA is counted from %r11. */
static __opaque void call_leaf(void (*leaf)(char *), char *to, size_t size)
{
	escape(alloca(size));
	leaf(to);
	keep_frame();
}

SHAPE(ra_in_fpr, 3)
{
	call_leaf(ra_in_fpr, trap_page, 100);
	keep_frame();
}

SHAPE(fp_in_fpr, 3)
{
	call_leaf(fp_in_fpr, trap_page, 100);
	keep_frame();
}

SHAPE(ra_in_gpr, 3)
{
	call_leaf(ra_in_gpr, trap_page, 100);
	keep_frame();
}

SHAPE(fp_in_gpr, 3)
{
	call_leaf(fp_in_gpr, trap_page, 100);
	keep_frame();
}

SHAPE(fp_saved_without_ra, 3)
{
	call_leaf(fp_saved_without_ra, trap_page, 100);
	keep_frame();
}

/* Now the register is in the signal frame, and no longer in the CPU. */
static void clobber_and_hit(void)
{
	asm volatile("lzdr %%f1; lzdr %%f2" : : : "f1", "f2");
	hit();
	keep_frame();
}

static void interrupt_leaf(void (*leaf)(char *), int flags)
{
	trap_watch();
	call_leaf(leaf, interrupting_page(clobber_and_hit, flags), 100);
	require(expect_own(5)->end.steps[SIGNAL] == 1);
}

CASE(ra_in_fpr_under_signal)
{
	interrupt_leaf(ra_in_fpr, SA_SIGINFO);
}

CASE(fp_in_fpr_under_signal)
{
	interrupt_leaf(fp_in_fpr, 0);
}

void without_epilogue_cfi(void) __attribute__((__visibility__("hidden")));
asm(".pushsection .text; .balign 8; without_epilogue_cfi: .cfi_startproc\n"
	"stmg %r14,%r15,112(%r15); .cfi_offset 14,-48; .cfi_offset 15,-40\n"
	"aghi %r15,-160; .cfi_def_cfa_offset 320\n"
	"lmg %r14,%r15,272(%r15); br %r14; .cfi_endproc; .popsection");

static void check_step(const struct trace *trace, const struct stack *stack, unsigned int depth)
{
	compare_trace(trace, stack, stack->nr, END_OUTERMOST);
}

CASE(step_epilogue_without_cfi)
{
	require(step_through(without_epilogue_cfi, check_step) == 4);
}
