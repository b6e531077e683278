/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For unwind_code.c: the opcode tables give the form of an instruction, but not what it writes.
 */
#ifndef _X86_KERNEL_UNWIND_CODE_WRITES_H
#define _X86_KERNEL_UNWIND_CODE_WRITES_H

#include <linux/bits.h>
#include <linux/types.h>

/* The general registers that an opcode writes, for those that need no closer look. */
#define W_REG	BIT(0)	/* the one in ModRM.reg */
#define W_RM	BIT(1)	/* the one in ModRM.rm, unless that is memory */
#define W_LOW	BIT(2)	/* the one in the low bits of the opcode */
#define W_BYTE	BIT(3)	/* those three name a byte register */
#define W_AX	BIT(4)
#define W_DX	BIT(5)
#define W_CX	BIT(6)
#define TRAPS	BIT(7)	/* or else it has no place in a function that can be followed */

#define ALU(op)							\
	[op] = W_RM | W_BYTE, [op + 1] = W_RM,			\
	[op + 2] = W_REG | W_BYTE, [op + 3] = W_REG,		\
	[op + 4 ... op + 5] = W_AX, [op + 6 ... op + 7] = TRAPS

static const u8 one_byte_writes[256] = {
	ALU(0x00), ALU(0x08), ALU(0x10), ALU(0x18), ALU(0x20), ALU(0x28), ALU(0x30),
	[0x40 ... 0x4f] = W_LOW,			/* inc, dec */
	[0x60 ... 0x62] = TRAPS,			/* pusha, popa, bound */
	[0x63] = W_REG,					/* movsxd */
	[0x69] = W_REG, [0x6b] = W_REG,			/* imul */
	[0x6c ... 0x6f] = TRAPS,			/* ins, outs */
	[0x80] = W_RM | W_BYTE, [0x81] = W_RM, [0x82] = TRAPS, [0x83] = W_RM,
	[0x86] = W_REG | W_RM | W_BYTE, [0x87] = W_REG | W_RM,	/* xchg */
	[0x88] = W_RM | W_BYTE, [0x89] = W_RM,		/* mov */
	[0x8a] = W_REG | W_BYTE, [0x8b] = W_REG, [0x8c] = W_RM,
	[0x8d] = W_REG,					/* lea */
	[0x90 ... 0x97] = W_LOW | W_AX,			/* xchg */
	[0x98] = W_AX, [0x99] = W_DX, [0x9a] = TRAPS, [0x9f ... 0xa1] = W_AX,
	[0xb0 ... 0xb7] = W_LOW | W_BYTE, [0xb8 ... 0xbf] = W_LOW,	/* mov */
	[0xc0] = W_RM | W_BYTE, [0xc1] = W_RM,		/* shifts */
	[0xc4 ... 0xc5] = TRAPS,			/* les, lds */
	[0xc6] = W_RM | W_BYTE, [0xc7] = W_RM,		/* mov */
	[0xc8] = TRAPS, [0xca ... 0xcf] = TRAPS,	/* enter, lret, int, iret */
	[0xd0] = W_RM | W_BYTE, [0xd1] = W_RM,		/* shifts */
	[0xd2] = W_RM | W_BYTE, [0xd3] = W_RM,
	[0xd4 ... 0xd6] = TRAPS, [0xd7] = W_AX, [0xdf] = W_AX,	/* xlat, fnstsw */
	[0xe4 ... 0xe7] = TRAPS, [0xea] = TRAPS, [0xec ... 0xef] = TRAPS,	/* in, out, ljmp */
	[0xf1] = TRAPS, [0xf4] = TRAPS, [0xfa ... 0xfb] = TRAPS,	/* int1, hlt, cli, sti */
	[0xf6] = W_RM | W_BYTE, [0xf7] = W_RM,		/* not, neg */
	[0xfe] = W_RM | W_BYTE, [0xff] = W_RM,		/* inc, dec */
};

/* After 0x0f. */
static const u8 two_byte_writes[256] = {
	[0x00] = W_RM, [0x01] = W_AX | W_DX | W_CX, [0x02 ... 0x03] = W_REG,
	[0x04 ... 0x0c] = TRAPS,			/* ud2 */
	[0x20 ... 0x27] = TRAPS, [0x30] = TRAPS,
	[0x31 ... 0x33] = W_AX | W_DX,			/* rdtsc */
	[0x34 ... 0x37] = TRAPS,			/* sysenter */
	[0x40 ... 0x4f] = W_REG,			/* cmov */
	[0x90 ... 0x9f] = W_RM | W_BYTE,		/* set */
	[0xa0 ... 0xa1] = TRAPS, [0xa8 ... 0xaa] = TRAPS,	/* push and pop of segments */
	[0xa4 ... 0xa5] = W_RM, [0xab ... 0xad] = W_RM,	/* shld, bts, shrd */
	[0xaf] = W_REG,					/* imul */
	[0xb0] = W_RM | W_BYTE | W_AX, [0xb1] = W_RM | W_AX,	/* cmpxchg */
	[0xb2] = TRAPS, [0xb3] = W_RM, [0xb4 ... 0xb5] = TRAPS,
	[0xb6 ... 0xb8] = W_REG,			/* movzx, popcnt */
	[0xb9] = TRAPS, [0xba ... 0xbb] = W_RM,		/* ud1, bit tests */
	[0xbc ... 0xbf] = W_REG,			/* bsf, bsr, movsx */
	[0xc0] = W_REG | W_RM | W_BYTE, [0xc1] = W_REG | W_RM,	/* xadd */
	[0xc7] = W_RM | W_AX | W_DX,			/* cmpxchg16b, rdrand */
	[0xc8 ... 0xcf] = W_LOW,			/* bswap */
	[0xff] = TRAPS,					/* ud0 */
};

#endif /* _X86_KERNEL_UNWIND_CODE_WRITES_H */
