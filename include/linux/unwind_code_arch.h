/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an architecture provides so that unwind rules can be read from its instructions.
 *
 * The generic code follows paths through a function without running it. Along a path,
 * every value is stated in terms of the registers and the stack that the path started
 * with. The architecture's hook applies one instruction to that state. Registers go by
 * their DWARF numbers.
 *
 * Any process chooses the instructions, so an index that comes from one must be in range
 * under speculation too: a bit field that is too narrow to overflow, or array_index_nospec().
 */
#ifndef _LINUX_UNWIND_CODE_ARCH_H
#define _LINUX_UNWIND_CODE_ARCH_H

#include <linux/kconfig.h>
#include <linux/limits.h>
#include <linux/unwind_rule.h>

#define UNWIND_CODE_NR_REGS	(IS_ENABLED(CONFIG_X86) ? 16 : 32)
#define UNWIND_CODE_NR_SAVES	6

/**
 * enum unwind_value_kind - what is known of a value
 * @UNWIND_VALUE_UNKNOWN: nothing
 * @UNWIND_VALUE_CONSTANT: it is offset
 * @UNWIND_VALUE_NEAR: it is the address &unwind_path.origin + offset
 * @UNWIND_VALUE_OPAQUE: it is offset from an unknown SP, which slot tells from others
 * @UNWIND_VALUE_START: it is reg + offset
 * @UNWIND_VALUE_LOADED: it is ``*(reg + slot) + offset``
 * @UNWIND_VALUE_LOADED_TWICE: it is ``*(*(reg + slot) + offset)``
 */
enum unwind_value_kind {
	UNWIND_VALUE_UNKNOWN,
	UNWIND_VALUE_CONSTANT,
	UNWIND_VALUE_NEAR,
	UNWIND_VALUE_OPAQUE,
	UNWIND_VALUE_START,
	UNWIND_VALUE_LOADED,
	UNWIND_VALUE_LOADED_TWICE,
};

/* Two values with the same @base are a known distance apart. */
struct unwind_value {
	union {
		struct {
			u32	kind:3;
			u32	reg:5;
			s32	slot:24;
		};
		u32		base;
	};
	s32			offset;
};

#define UNWIND_UNKNOWN	((struct unwind_value) {})

/* A store of a value that the function may have to give back to its caller. */
struct unwind_save {
	struct unwind_value	addr;
	struct unwind_value	value;
};

/**
 * struct unwind_path - the state at the end of one way through the code
 * @abi: the ABI of that code
 * @origin: the first instruction
 * @ip: the next instruction
 * @callee: where the call went that is in doubt, or 0 if that is not known. That is the one
 *	    after which the path has @strayed, or else the one at @call_sp.
 * @call_sp: the highest SP at any call
 * @anchor: the instruction that has moved SP the most, from @origin
 * @anchor_move: by how much, or 0 if SP has never been written
 * @returned_to: the low half of the address after the last call
 * @calls: how many calls have been stepped over
 * @call_alignments: bit n is set if SP's offset was n modulo 16 at a call
 * @locals: how many words below the first FP the path has been seen to use, at most 255
 * @turn: counts up each time that a path is put aside
 * @nr_saves: how many of @saves are in use
 * @nr_opaque: how often SP has got an unknown value
 * @nr_stores: how many stores to the stack the search has yet to pay for
 * @released: SP has risen since the last call or branch
 * @generated: the code is a JIT's; see %UNWIND_CODE_GENERATED
 * @in_hotspot: set by the hook at the kind of "nop" in which HotSpot describes a call
 * @has_spilled: for the hook: the path has moved a register from or to a place below FP
 * @pushed: something was stored below the first SP before the first call
 * @strayed: the path may have left the function; see note_jump()
 * @has_arguments: set by the hook when it pushes what may be an argument of a call
 * @owes_arguments: there has been a call since then, and SP has not risen
 * @written: a filter of the stack slots that were stored to. The first half is for
 *	     addresses that count from the first SP.
 * @saves: those of the stores whose value is remembered
 * @regs: the registers
 */
struct unwind_path {
	const struct unwind_abi	*abi;
	unsigned long		origin;
	unsigned long		ip;
	unsigned long		callee;
	struct unwind_value	call_sp;
	s32			anchor;
	u32			anchor_move;
	u32			returned_to;
	u16			calls;
	u16			call_alignments;
	u16			turn;
	u16			nr_opaque;
	u8			locals;
	u8			nr_saves;
	u8			nr_stores;
	bool			released;
	bool			generated:1;
	bool			in_hotspot:1;
	bool			has_spilled:1;
	bool			pushed:1;
	bool			strayed:1;
	bool			has_arguments:1;
	bool			owes_arguments:1;
	u32			written[8];
	struct unwind_save	saves[UNWIND_CODE_NR_SAVES];
	struct unwind_value	regs[UNWIND_CODE_NR_REGS];
};

/**
 * enum unwind_flow - where an instruction goes
 * @UNWIND_FLOW_NEXT: to the next one
 * @UNWIND_FLOW_PADDING: the same, but it is of the kind that stands between functions
 * @UNWIND_FLOW_JUMP: to the target
 * @UNWIND_FLOW_BRANCH: to either of these
 * @UNWIND_FLOW_CALL: to the target, or an unknown place if that is 0, and perhaps back
 * @UNWIND_FLOW_RETURN: to the caller
 * @UNWIND_FLOW_MAY_RETURN: to the caller, or to the next instruction
 * @UNWIND_FLOW_TAIL_CALL: to another function, which is not known
 * @UNWIND_FLOW_INDIRECT: to an unknown place, in this function or another
 * @UNWIND_FLOW_EXIT: nowhere, since it ends the thread
 * @UNWIND_FLOW_STOP: nowhere that can be followed
 */
enum unwind_flow {
	UNWIND_FLOW_NEXT,
	UNWIND_FLOW_PADDING,
	UNWIND_FLOW_JUMP,
	UNWIND_FLOW_BRANCH,
	UNWIND_FLOW_CALL,
	UNWIND_FLOW_RETURN,
	UNWIND_FLOW_MAY_RETURN,
	UNWIND_FLOW_TAIL_CALL,
	UNWIND_FLOW_INDIRECT,
	UNWIND_FLOW_EXIT,
	UNWIND_FLOW_STOP,
};

/**
 * struct unwind_insn - one instruction
 * @bytes: a copy of the code at &unwind_path.ip
 * @size: how many of @bytes there are; at least one
 * @length: set by the hook: the length of the instruction
 * @link: set by the hook, if not &unwind_abi.ra: the register that a return goes through
 * @popped: set by the hook: how many bytes of arguments a return removes
 * @work: set by the hook: about how many instructions it took
 * @target: set by the hook: where a jump, branch or call goes
 * @decoder: room for the architecture's decoder, which keeps it off the stack
 */
struct unwind_insn {
	const u8	*bytes;
	u8		size;
	u8		length;
	u8		link;
	u16		popped;
	u16		work;
	unsigned long	target;
	u64		decoder[17];
};

static inline struct unwind_value unwind_constant(s64 number)
{
	if (number != (s32)number)
		return UNWIND_UNKNOWN;
	return (struct unwind_value) { .kind = UNWIND_VALUE_CONSTANT, .offset = number };
}

/* Generated code puts the target of a far jump or call together in a register. */
static inline struct unwind_value unwind_near(const struct unwind_path *path, unsigned long addr)
{
	long distance = addr - path->origin;

	if (distance != (s32)distance)
		return UNWIND_UNKNOWN;
	return (struct unwind_value) { .kind = UNWIND_VALUE_NEAR, .offset = distance };
}

/* Return: the address that @value is known to be, or 0. */
static inline unsigned long unwind_address(const struct unwind_path *path,
					   struct unwind_value value)
{
	return value.kind == UNWIND_VALUE_NEAR ? path->origin + value.offset : 0;
}

static inline bool unwind_is_constant(struct unwind_value value, s32 number)
{
	return value.kind == UNWIND_VALUE_CONSTANT && value.offset == number;
}

static inline struct unwind_value unwind_add(struct unwind_value value, s64 addend)
{
	s64 sum = value.offset + addend;

	if (value.kind == UNWIND_VALUE_UNKNOWN || sum != (s32)sum ||
	    (value.kind == UNWIND_VALUE_LOADED_TWICE && addend))
		return UNWIND_UNKNOWN;
	value.offset = sum;
	return value;
}

/* Return: @value + @factor * @other, which is only known if @other is a constant. */
static inline struct unwind_value unwind_add_scaled(struct unwind_value value,
						    struct unwind_value other, s32 factor)
{
	if (other.kind != UNWIND_VALUE_CONSTANT)
		return UNWIND_UNKNOWN;
	return unwind_add(value, (s64)other.offset * factor);
}

void unwind_path_set_sp(struct unwind_path *path, struct unwind_value value);

/* Loads and stores are of whole words. Narrower ones never save or restore a register. */
struct unwind_value unwind_path_load(const struct unwind_path *path, struct unwind_value addr);
void unwind_path_store(struct unwind_path *path, struct unwind_value addr,
		       struct unwind_value value);

static inline void unwind_path_set(struct unwind_path *path, unsigned int reg,
				   struct unwind_value value)
{
	if (reg == path->abi->sp)
		unwind_path_set_sp(path, value);
	else
		path->regs[reg] = value;
}

static inline void unwind_path_clobber(struct unwind_path *path, unsigned int reg)
{
	unwind_path_set(path, reg, UNWIND_UNKNOWN);
}

/* The hook calls this for an access of memory at FP + @offset. */
static inline void unwind_path_note_local(struct unwind_path *path, s64 offset)
{
	const struct unwind_abi *abi = path->abi;
	struct unwind_value fp = path->regs[abi->fp];
	u64 words = -offset / 8;

	if (fp.kind == UNWIND_VALUE_START && fp.reg == abi->fp && !fp.offset && !(offset % 8) &&
	    words <= U8_MAX && words > path->locals)
		path->locals = words;
}

/*
 * Do what a function of HotSpot's interpreter does to return, for a path that ends by going on to
 * the next bytecode. It returns through the register @link, and is entered with its caller's SP in
 * the register @caller_sp. Return: the flow.
 */
enum unwind_flow unwind_path_leave_interpreter(struct unwind_path *path, struct unwind_insn *insn,
					       unsigned int link, unsigned int caller_sp);

/*
 * Return: a copy of up to %UNWIND_CODE_MAX_PEEK bytes of code, which is good until the
 * next call, or NULL if they cannot be read.
 */
#define UNWIND_CODE_MAX_PEEK	512
const u8 *unwind_code_peek(struct unwind_insn *insn, unsigned long addr, u32 len);

/*
 * Apply the instruction at @path->ip to the registers and the stack of @path, and leave
 * @path->ip alone. The generic code sees to what a call or a return does to SP and to
 * the link register.
 */
enum unwind_flow arch_unwind_code_step(struct unwind_path *path, struct unwind_insn *insn);

/* Return: the target of the direct call that returns to @path->ip, or 0. */
unsigned long arch_unwind_code_callee(const struct unwind_path *path, struct unwind_insn *insn);

/*
 * Return: the last offset below @size in @code that looks like a step in building a frame,
 * or -1. With @first, nothing before it may speak against its being the first step. @code is
 * a copy of that at @addr, with %UNWIND_CODE_CONTEXT more bytes on either side.
 */
#define UNWIND_CODE_CONTEXT	8
int arch_unwind_code_last_opening(const struct unwind_abi *abi, const u8 *code, int size,
				  unsigned long addr, bool first);

/*
 * Look through the @size bytes at @code, which is aligned to 8, for an epilogue of the HotSpot
 * method that @path may be in. There are %UNWIND_CODE_EPILOGUE more bytes on either side, and the
 * epilogue may start before @code.
 * Return: its offset, @size if there is none, or %INT_MAX if the method ends first.
 */
#define UNWIND_CODE_EPILOGUE	24
int arch_unwind_code_find_epilogue(const struct unwind_path *path, const u8 *code, int size,
				   bool backwards);

/* Return: whether @path->ip is between a clone() and the branch on its result. */
bool arch_unwind_code_after_clone(const struct unwind_path *path, struct unwind_insn *insn);

#endif /* _LINUX_UNWIND_CODE_ARCH_H */
