/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an architecture provides for user stack traces.
 * See Documentation/unwind/porting.rst.
 */
#ifndef _LINUX_UNWIND_USER_ARCH_H
#define _LINUX_UNWIND_USER_ARCH_H

#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/stddef.h>
#include <linux/string.h>
#include <linux/unwind_rule.h>
#include <linux/unwind_user_stats.h>

struct mm_struct;
struct pt_regs;
struct task_struct;
struct unwind_io;
struct vm_special_mapping;

/* The value of a frame pointer that no rule could restore. */
#define UNWIND_USER_FP_LOST	ULONG_MAX

/* Set in &unwind_user_state.aux_slot if no rule could restore that register. */
#define UNWIND_USER_AUX_LOST	1

/* Hooks that take @code may look this many bytes before and after it. */
#define UNWIND_USER_CODE_REACH	16

/**
 * struct unwind_user_state - a cursor: one frame, and how the trace has come to it
 * @ip: its return address or, if it was interrupted, its next instruction
 * @sp: its stack pointer
 * @fp: its frame pointer, or %UNWIND_USER_FP_LOST
 * @aux_slot: where its &unwind_abi.aux register is saved, 0 if that is still @aux, or a
 *	      value with %UNWIND_USER_AUX_LOST
 * @sp_lost: @sp is only a lower bound
 * @method: what found this frame
 * @switches: how often the trace has gone on to a lower stack
 * @depth: how many steps lead to it from the last interrupted frame, or 0 if it is that
 * @stack_low: the SP at which the trace came to the stack that it is on
 * @aux: the value that the register had in the last interrupted frame
 * @regs: all registers of that frame, if it is the top one
 * @signal_regs: the user address of all its registers, if a signal saved them
 * @abi: the task's calling convention
 * @io: the trace's access to memory
 */
struct unwind_user_state {
	struct_group_tagged(unwind_user_frame, frame,
		unsigned long	ip;
		unsigned long	sp;
		unsigned long	fp;
		unsigned long	aux_slot;
		bool		sp_lost;
		unsigned int	method;
	);
	u8			switches;
	unsigned int		depth;
	unsigned long		stack_low;
	unsigned long		aux;
	struct pt_regs		*regs;
	unsigned long		signal_regs;
	const struct unwind_abi	*abi;
	struct unwind_io	*io;
};

static inline bool unwind_user_has_regs(const struct unwind_user_state *state)
{
	return !state->depth && (state->regs || state->signal_regs);
}

/*
 * Return: the traced task. Hooks never use "current": the task can be another one, which
 * was off its CPU when the trace began.
 */
struct task_struct *unwind_user_task(const struct unwind_user_state *state);

/*
 * Hooks run in any context, and read the task's memory only through these. The last is for
 * the code of the frame's own function, and finds it even if the task has not mapped it yet.
 * Return: 0, or an error that the hook passes on.
 */
int unwind_user_read(const struct unwind_user_state *state, void *dst, unsigned long addr, u32 len);
int unwind_user_read_word(const struct unwind_user_state *state, unsigned long addr,
			  unsigned long *word);
int unwind_user_read_code(const struct unwind_user_state *state, void *dst, unsigned long addr,
			  u32 len);

#define UNWIND_USER_MAX_LOCALS	64
bool unwind_user_record_is_own(const struct unwind_user_state *state);

#ifdef CONFIG_UPROBES
/* Return: the special mapping at @addr, or NULL. Only for comparing. */
const struct vm_special_mapping *unwind_user_special_mapping(const struct unwind_user_state *state,
							     unsigned long addr);
/* Return: uprobe_get_trampoline_vaddr() of the traced task. */
unsigned long unwind_user_uretprobe_trampoline(const struct unwind_user_state *state);
#endif

/**
 * arch_unwind_user_reg - read a register of an interrupted frame
 * @state: has its registers, unless @reg is &unwind_abi.vg
 * @reg: a DWARF number, straight from a table
 * @value: the result
 *
 * Return: 0, -ENOENT if there is no such register, or an error from reading.
 */
int arch_unwind_user_reg(const struct unwind_user_state *state, unsigned int reg,
			 unsigned long *value);

/**
 * arch_unwind_user_sigreturn_rule - recognise a signal trampoline
 * @abi: the task's calling convention
 * @code: a copy of the code at the frame's address; the answer is cached for it
 * @rule: zeroed; receives a %UNWIND_RULE_SIGCONTEXT rule
 *
 * Return: whether @code is at an instruction of a trampoline.
 */
bool arch_unwind_user_sigreturn_rule(const struct unwind_abi *abi, const u8 *code,
				     struct unwind_rule *rule);

/**
 * arch_unwind_user_in_sigreturn - is the task in a sigreturn system call?
 * @task: the task
 * @regs: its user registers
 *
 * Its address then lies beyond the trampoline, perhaps in the next function.
 *
 * Return: the size of the system call instruction if so, and otherwise 0.
 */
unsigned int arch_unwind_user_in_sigreturn(struct task_struct *task, struct pt_regs *regs);

/**
 * arch_unwind_user_follows_call - could a call have left this return address?
 * @code: a copy of the code at the address
 *
 * Return: whether the bytes before @code are those of a call instruction.
 */
bool arch_unwind_user_follows_call(const u8 *code);

/**
 * arch_unwind_user_callee - where does a call go?
 * @code: a copy of the code at a return address
 * @ip: that address
 *
 * It is optional, and only needed where the code's hooks find exits as LuaJIT's on x86-64.
 *
 * Return: the target of the call before @code, or 0 if it is not in the instruction.
 */
unsigned long arch_unwind_user_callee(const u8 *code, unsigned long ip);

/**
 * arch_unwind_user_syscall_follows - is a system call about to be made?
 * @code: a copy of the code at a return address
 *
 * The function that starts a thread calls its entry point, and exits as soon as that returns.
 *
 * Return: whether the next %UNWIND_USER_CODE_REACH bytes have a system call instruction.
 */
bool arch_unwind_user_syscall_follows(const u8 *code);

/**
 * arch_unwind_user_vdso - find the kernel's own copy of a process's vDSO
 * @mm: the process
 * @start: the first address of one of its special mappings
 * @size: receives the size of the image
 *
 * Return: the image, which is page aligned, or NULL if the vDSO does not start at @start.
 */
const void *arch_unwind_user_vdso(const struct mm_struct *mm, unsigned long start, u32 *size);

/**
 * arch_unwind_user_shadow_stack - find the newest entry of a task's shadow stack
 * @task: a task that has one, and is either the current one or off its CPU
 *
 * Return: its user address, at which ordinary loads see it. Or 0, if that is not certain now, or if
 * the task has inherited the shadow stack but was given a new stack.
 */
unsigned long arch_unwind_user_shadow_stack(struct task_struct *task);

/**
 * arch_unwind_user_is_own_shadow_stack - tell a thread's shadow stack from that of a context
 * @task: the task
 * @addr: an address on a shadow stack
 *
 * Return: whether that may be the one which the kernel has allocated for the task.
 */
bool arch_unwind_user_is_own_shadow_stack(struct task_struct *task, unsigned long addr);

/*
 * Defines ARCH_UNWIND_USER_NATIVE_ABI and arch_unwind_user_abi(), and overrides
 * any of the hooks below.
 */
#include <asm/unwind_user.h>

/* That of tasks with 32-bit words, if the architecture traces any. */
#ifndef ARCH_UNWIND_USER_COMPAT_ABI
#define ARCH_UNWIND_USER_COMPAT_ABI	ARCH_UNWIND_USER_NATIVE_ABI
#endif

/*
 * Where every access to user memory is expensive whatever its size: the usual distance from a saved
 * frame pointer to the return address. Two slots that far apart are read with one copy.
 */
#ifndef ARCH_UNWIND_USER_COPY_GAP
#define ARCH_UNWIND_USER_COPY_GAP	0
#endif

#ifndef CONFIG_UNWIND_USER_SHADOW_STACK
/**
 * arch_unwind_user_has_shadow_stack - does the hardware keep a task's return addresses?
 * @task: the task
 *
 * An architecture that selects HAVE_UNWIND_USER_SHADOW_STACK defines this inline, since every trace
 * asks. It also defines arch_unwind_user_is_shadow_token(word, addr): whether a word in the same
 * 4 KiB as addr is no return address, but what the delivery of a signal has left.
 *
 * Return: whether it does.
 */
static inline bool arch_unwind_user_has_shadow_stack(struct task_struct *task)
{
	return false;
}
#endif

#ifndef arch_unwind_user_can_walk_now
/**
 * arch_unwind_user_can_walk_now - can an immediate trace be taken at this moment?
 * @regs: the task's user registers
 *
 * Return: false to leave the trace to the architecture's own walker.
 */
static inline bool arch_unwind_user_can_walk_now(struct pt_regs *regs)
{
	return true;
}
#endif

#ifndef arch_unwind_user_strip
/**
 * arch_unwind_user_strip - remove the signature from a code address
 * @ip: the address
 *
 * Return: the plain address.
 */
static inline unsigned long arch_unwind_user_strip(unsigned long ip)
{
	return ip;
}
#endif

#ifndef arch_unwind_user_correct_rule
/**
 * arch_unwind_user_correct_rule - make up for known faults in tables
 * @abi: the task's calling convention
 * @code: a copy of the code at the frame's address
 * @rule: the table's rule, and the result
 */
static inline void arch_unwind_user_correct_rule(const struct unwind_abi *abi, const u8 *code,
						 struct unwind_rule *rule)
{
}
#endif

/* Return: whether a hook's @code is @at bytes into these @len @bytes, as far as it was copied. */
static inline bool unwind_user_code_is_in(const u8 *code, const void *bytes, int len, int at)
{
	int before = min(at, UNWIND_USER_CODE_REACH), after = min(len - at, UNWIND_USER_CODE_REACH);

	return *code == ((const u8 *)bytes)[at] &&
	       !memcmp(code - before, bytes + at - before, before + after);
}

#ifndef arch_unwind_user_thunk_rule
/**
 * arch_unwind_user_thunk_rule - recognise a thunk whose table and code do not lead to its caller
 * @abi: the task's calling convention
 * @code: a copy of the code at an interrupted frame's address
 * @rule: zeroed; receives the rule that leads to the thunk's real caller
 *
 * Return: whether @code is in such a thunk.
 */
static inline bool arch_unwind_user_thunk_rule(const struct unwind_abi *abi, const u8 *code,
					       struct unwind_rule *rule)
{
	return false;
}
#endif

#ifndef arch_unwind_user_is_context_end
/**
 * arch_unwind_user_is_context_end - recognise where a coroutine's first function returns to
 * @abi: the task's calling convention
 * @code: a copy of the code at an address that has no table
 *
 * Return: whether it is such a place. The first instruction of a function is found without this.
 */
static inline bool arch_unwind_user_is_context_end(const struct unwind_abi *abi, const u8 *code)
{
	return false;
}
#endif

#ifndef arch_unwind_user_adjust_fp_rule
/**
 * arch_unwind_user_adjust_fp_rule - replace &unwind_abi.fp_rule for one frame
 * @state: the frame. It may get another rule only if it was interrupted, or is in the vDSO.
 * @in_vdso: it is in the vDSO
 * @rule: the usual rule, and the result
 */
static inline void arch_unwind_user_adjust_fp_rule(const struct unwind_user_state *state,
						   bool in_vdso, struct unwind_rule *rule)
{
}
#endif

#ifndef arch_unwind_user_fp_is_own
/**
 * arch_unwind_user_fp_is_own - does the stack show that the frame pointer skips no frame?
 * @state: the frame. At most %UNWIND_USER_MAX_LOCALS words of it may be read.
 *
 * Return: false if that is in doubt. The default suits an ABI with frame records.
 */
static inline bool arch_unwind_user_fp_is_own(const struct unwind_user_state *state)
{
	return unwind_user_record_is_own(state);
}
#endif

#ifndef arch_unwind_user_recover_sp
/**
 * arch_unwind_user_recover_sp - find SP after a %UNWIND_RULE_CFA_BOUND step
 * @state: the frame
 * @row: what its table says about it, or just the rule of a signal trampoline
 * @sp: the result
 *
 * For a table's row, the answer is cached as a distance from the frame pointer. It must then depend
 * on nothing but @row and the file's code.
 *
 * Return: 0, -ENOENT if SP is not certain, or an error from reading.
 */
static inline int arch_unwind_user_recover_sp(const struct unwind_user_state *state,
					      const struct unwind_row *row,
					      unsigned long *sp)
{
	return -ENOENT;
}
#endif

#ifndef arch_unwind_user_leave_uprobe
/**
 * arch_unwind_user_leave_uprobe - undo what a uprobe trampoline has done so far
 * @state: an interrupted frame. If it is inside such a trampoline, its @ip and
 *	   @sp become those from before the trampoline, or those from after it.
 *
 * Return: 0, or an error from reading.
 */
static inline int arch_unwind_user_leave_uprobe(struct unwind_user_state *state)
{
	return 0;
}
#endif

#endif /* _LINUX_UNWIND_USER_ARCH_H */
