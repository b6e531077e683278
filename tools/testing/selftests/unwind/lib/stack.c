// SPDX-License-Identifier: GPL-2.0
#include <sys/auxv.h>
#include <ucontext.h>

#include "objects.h"
#include "runner.h"
#include "stack.h"

#ifdef __GLIBC__
#include <execinfo.h>
#else
/* Tests for other C libraries build their stacks from __builtin_return_address(). */
static int backtrace(void **ips, int size)
{
	return 0;
}
#endif

/* The first call loads libgcc, which is not for a signal handler to do, or for every case. */
static void __attribute__((__constructor__)) load_backtrace(void)
{
	void *ip;

	backtrace(&ip, 1);
}

static void *trampolines[4];
static unsigned int nr_trampolines;

static bool is_trampoline(const void *address)
{
	for (unsigned int i = 0; i < nr_trampolines; i++) {
		if (trampolines[i] == address)
			return true;
	}
	return false;
}

void note_trampoline(void *address)
{
	if (is_trampoline(address))
		return;
	require(nr_trampolines < ARRAY_SIZE(trampolines));
	trampolines[nr_trampolines++] = address;
}

void stack_add(struct stack *stack, unsigned long ip, bool interrupted)
{
	require(stack->nr < MAX_STACK_FRAMES);
	stack->frames[stack->nr++] = (struct frame) { ip, interrupted };
}

void stack_drop_innermost(struct stack *stack)
{
	require(stack->nr > 1);
	memmove(stack->frames, stack->frames + 1, --stack->nr * sizeof(struct frame));
	stack->frames[0].interrupted = true;
}

__opaque void stack_add_callers(struct stack *stack)
{
	void *ips[MAX_STACK_FRAMES];
	int nr = backtrace(ips, ARRAY_SIZE(ips));

	for (int i = 2; i < nr; i++)
		stack_add(stack, (unsigned long)ips[i], is_trampoline(ips[i - 1]));
}

unsigned int frames_up_to_libc(const struct stack *stack)
{
	unsigned int frames = stack->nr - 1;
	struct dl_phdr_info libc;

	require(find_object(stack->frames[frames - 1].ip, &libc));
	while (find_segment(&libc, stack->frames[frames - 2].ip))
		frames--;
	return frames;
}

void use_stack_pages(void)
{
	unsigned long page = (unsigned long)__builtin_frame_address(0) & -(long)getpagesize();

	/* The kernel has put these bytes above all frames. */
	for (; page < getauxval(AT_RANDOM); page += getpagesize())
		asm volatile("" : : "r"(*(char *)page));
}

unsigned long interrupted_ip(const void *context)
{
	const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;

#if defined(__x86_64__)
	return registers->gregs[REG_RIP];
#elif defined(__i386__)
	return registers->gregs[REG_EIP];
#elif defined(__aarch64__)
	return registers->pc;
#elif defined(__arm__)
	return registers->arm_pc;
#elif defined(__s390x__)
	return registers->psw.addr;
#endif
}
