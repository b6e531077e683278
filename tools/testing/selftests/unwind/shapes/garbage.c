// SPDX-License-Identifier: GPL-2.0
/*
 * A stack with garbage in it. The trace is right up to there, and then ends.
 */
#include <sys/mman.h>

#include "files.h"
#include "shape.h"
#include "userfault.h"

static unsigned long garbage, *slot;
static bool in_earnest;

/* No branch, so that the rehearsal makes the same call. */
#define hit_with_garbage_in_slot()					\
	do {								\
		unsigned long right = *slot;				\
									\
		*slot ^= (right ^ garbage) * in_earnest;		\
		hit();							\
		*slot = right;						\
		keep_frame();						\
	} while (0)

static void get_serious(void)
{
	in_earnest = true;
}

static __opaque void spoil_return_address(void)
{
	slot = __builtin_dwarf_cfa();
	while (*--slot != (unsigned long)__builtin_return_address(0))
		;
	hit_with_garbage_in_slot();
}

static void return_to(unsigned long address, unsigned int reason)
{
#ifndef BUILD_FP
	/* The kernel would go on by some caller's frame pointer. */
	use_only_tables();
#else
	use_no_code();
#endif
	garbage = address;
	trap_rehearse(spoil_return_address, get_serious);
	require(expect_cut(2, reason)->end.steps[BUILD_METHOD] == 1);
}

CASE(return_address_zero)
{
	return_to(0, END_NO_INFO);
}

CASE(return_address_minus_one)
{
	return_to(-1UL, END_BAD_FRAME);
}

CASE(return_address_context_marker)
{
	return_to((unsigned long)PERF_CONTEXT_KERNEL, END_BAD_FRAME);
}

CASE(return_address_in_data)
{
	return_to((unsigned long)&garbage, END_BAD_FRAME);
}

#ifdef BUILD_FP
/* A frame record holds the return address beside the link; s390's is behind the link. */
#ifdef __s390x__
#define FRAMES_BEFORE_LINK	2
#else
#define FRAMES_BEFORE_LINK	3
#endif

static __opaque void spoil_link(void)
{
#ifdef __s390x__
	asm volatile("lgr %0,%%r15" : "=d"(slot) : : "memory");
#else
	slot = __builtin_frame_address(0);
#endif
	hit_with_garbage_in_slot();
}

static __opaque void call_spoil_link(void)
{
	spoil_link();
	keep_frame();
}

static void link_to(void *address, unsigned int reasons)
{
	use_no_code();
	garbage = (unsigned long)address;
	trap_rehearse(call_spoil_link, get_serious);
	expect_cut(FRAMES_BEFORE_LINK, reasons);
}

/* Pages of the caller's own frame, where a link would lead if it were right. */
#define MAX_PAGE_SIZE		(64 * 1024)
#define pages_up_the_stack()	({						\
	char *room = __builtin_alloca(3 * MAX_PAGE_SIZE);			\
										\
	/* The stack cannot grow past a mapping, so have it grow first. */	\
	__atomic_store_n(room, 0, __ATOMIC_RELAXED);				\
	(void *)((unsigned long)(room + MAX_PAGE_SIZE) & -MAX_PAGE_SIZE);	\
})

static void map_at(void *address, size_t size, int prot, int fd)
{
	int flags = MAP_FIXED | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);

	require(mmap(address, size, prot, flags, fd, 0) == address);
}

CASE(link_to_unmapped_memory)
{
	/* Not next to the stack, which would grow into the hole. */
	char *pages = pages_up_the_stack();

	map_at(pages + getpagesize(), getpagesize(), PROT_NONE, -1);
	require(!munmap(pages, getpagesize()));
	link_to(pages, END_FAULT);
}

CASE(link_past_end_of_file)
{
	void *page = pages_up_the_stack();

	map_at(page, getpagesize(), PROT_READ, temp_file());
	link_to(page, END_FAULT);
}

CASE(link_to_userfaultfd_memory)
{
	void *page = pages_up_the_stack();

	map_userfault(page, getpagesize());
	link_to(page, END_FAULT);
}

#ifdef __x86_64__
CASE(link_to_key_protected_memory)
{
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
	void *page = pages_up_the_stack();

	if (key < 0)
		skip("protection keys: %m");

	/* Resident, so that only the key stands in the way. */
	memset(page, 0, getpagesize());
	require(!pkey_mprotect(page, getpagesize(), PROT_READ, key));
	link_to(page, END_FAULT);
}
#endif

/* A perf ring is the VM_IO mapping that every machine has. This one is all zeros. */
CASE(link_to_device_memory)
{
	const struct perf_event_attr dummy = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
	};
	char *ring = pages_up_the_stack();

	map_at(ring, 2 * getpagesize(), PROT_READ, open_event(dummy, 0));
	link_to(ring + getpagesize(), END_FAULT | END_NO_INFO);
}

/* A link may lead to another stack, but this one has no return address in any slot. */
CASE(link_down_to_data)
{
	static _Alignas(16) void *data[32];

	for (int i = 0; i < ARRAY_SIZE(data); i++)
		data[i] = data;
	link_to(data, END_BAD_FRAME);
}

CASE(link_misaligned)
{
	link_to(pages_up_the_stack() + 1, END_BAD_FRAME);
}

CASE(link_zero)
{
	link_to(NULL, END_NO_INFO);
}

static void link_to_itself(void)
{
	garbage = (unsigned long)slot;
	get_serious();
}

CASE(link_to_itself)
{
	use_no_code();
	trap_rehearse(call_spoil_link, link_to_itself);
	expect_cut(FRAMES_BEFORE_LINK, END_BAD_FRAME);
}
#endif /* BUILD_FP */
