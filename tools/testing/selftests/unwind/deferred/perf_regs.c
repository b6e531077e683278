// SPDX-License-Identifier: GPL-2.0
/*
 * Which extended registers a software event can sample.
 */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "tracer.h"

#if defined(__aarch64__) || defined(__x86_64__)
static int open_page_faults(unsigned int reg)
{
	return try_open_event((struct perf_event_attr) {
		.type			= PERF_TYPE_SOFTWARE,
		.config			= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type		= PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER,
		.sample_regs_user	= 1ULL << reg,
	}, 0);
}
#endif

#ifdef __aarch64__

#define PERF_REG_VG	46

struct sample {
	struct perf_event_header	header;
	uint64_t			addr, abi, vg;
};

/* Return: the VG of the sample from the page fault that @touch causes. */
static uint64_t sampled_vg(void (*touch)(char *page))
{
	int fd = open_page_faults(PERF_REG_VG);
	struct perf_event_mmap_page *ring;
	const struct sample *samples;
	char *page;

	require(fd >= 0);
	ring = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(ring != MAP_FAILED && page != MAP_FAILED);

	touch(page);

	samples = (void *)ring + ring->data_offset;
	for (unsigned int i = 0; i < ring->data_head / sizeof(*samples); i++) {
		if (samples[i].addr == (uintptr_t)page)
			return samples[i].vg;
	}
	fail("the page fault was not sampled");
}

static void touch(char *page)
{
	asm volatile("strb wzr, [%0]" :: "r" (page) : "memory");
}

static void touch_streaming(char *page)
{
	/* A change of mode clears the vector registers, of which d8-d15 are callee-saved. */
	asm volatile(".arch_extension sme\n"
		     "smstart sm\n"
		     "strb wzr, [%0]\n"
		     "smstop sm"
		     :: "r" (page)
		     : "memory", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
}

/* Return: the nearest length that the CPU has, in 64-bit granules. */
static uint64_t set_length(int option, unsigned int bytes)
{
	int ret = prctl(option, bytes);

	if (ret < 0)
		skip("no such vector extension");
	return (ret & PR_SVE_VL_LEN_MASK) / 8;
}

CASE(perf_software_vg)
{
	for (unsigned int bytes = 16; bytes <= 64; bytes *= 2) {
		uint64_t vg = set_length(PR_SVE_SET_VL, bytes);

		require(sampled_vg(touch) == vg);
	}
}

CASE(perf_streaming_vg)
{
	uint64_t vg = set_length(PR_SVE_SET_VL, 16);
	uint64_t streaming_vg = set_length(PR_SME_SET_VL, 64);

	require(sampled_vg(touch_streaming) == streaming_vg);
	require(sampled_vg(touch) == vg);
}

#endif /* __aarch64__ */

#ifdef __x86_64__

#define PERF_REG_IP	8
#define PERF_REG_XMM0	32

CASE(perf_no_software_xmm)
{
	require(open_page_faults(PERF_REG_IP) >= 0);
	require(open_page_faults(PERF_REG_XMM0) < 0 && errno == EOPNOTSUPP);
}

#endif /* __x86_64__ */
