// SPDX-License-Identifier: GPL-2.0
/*
 * DWARF-unwind an arm64 stack whose return addresses are signed. The program
 * and the sample are made up, so that this runs on any machine.
 */
#include <elf.h>
#include <endian.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <elfutils/version.h>
#include <internal/lib.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "tests.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/thread.h"
#include "util/unwind.h"

#define perf_event_arm_regs perf_event_arm64_regs
#include "../../arch/arm64/include/uapi/asm/perf_regs.h"
#undef perf_event_arm_regs

#define TEXT_START	0x800
#define TEXT_SIZE	0x800
#define NR_FRAMES	3

#define SECTION_NAMES	"\0.shstrtab\0.eh_frame"

/* All of the text is one function, which has signed LR and pushed it with FP. */
struct eh_frame {
	struct {
		u32 length, id;
		u8 body[16];
	} cie;
	struct {
		u32 length, cie_pointer, start, size;
		u8 body[8];
	} fde;
	u32 end;
};

struct program {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr sections[3];
	struct eh_frame eh_frame;
	char names[sizeof(SECTION_NAMES)];
};

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define HOST_DATA	ELFDATA2MSB
#else
#define HOST_DATA	ELFDATA2LSB
#endif

static const struct program program = {
	.header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     HOST_DATA, EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = EM_AARCH64,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(struct program, segment),
		.e_shoff = offsetof(struct program, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = 3,
		.e_shstrndx = 1,
	},
	.segment = {
		.p_type = PT_LOAD,
		.p_flags = PF_R | PF_X,
		.p_filesz = sizeof(struct program),
		.p_memsz = TEXT_START + TEXT_SIZE,
		.p_align = 0x1000,
	},
	.sections[1] = {
		.sh_name = 1,
		.sh_type = SHT_STRTAB,
		.sh_offset = offsetof(struct program, names),
		.sh_size = sizeof(SECTION_NAMES),
	},
	.sections[2] = {
		.sh_name = sizeof("\0.shstrtab"),
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC,
		.sh_addr = offsetof(struct program, eh_frame),
		.sh_offset = offsetof(struct program, eh_frame),
		.sh_size = sizeof(struct eh_frame),
	},
	.eh_frame.cie = {
		.length = sizeof(program.eh_frame.cie) - sizeof(u32),
		.body = {
			1, 'z', 'R', 0,		/* version, augmentation */
			4, 0x78, 30,		/* code and data alignment (-8), LR */
			1, 0x03,		/* addresses are DW_EH_PE_udata4 */
			0x0c, 31, 16,		/* DW_CFA_def_cfa: SP + 16 */
		},
	},
	.eh_frame.fde = {
		.length = sizeof(program.eh_frame.fde) - sizeof(u32),
		.cie_pointer = offsetof(struct eh_frame, fde.cie_pointer),
		.start = TEXT_START,
		.size = TEXT_SIZE,
		.body = {
			0,			/* no augmentation data */
			0x2d,			/* DW_CFA_AARCH64_negate_ra_state */
			0x80 | 29, 2,		/* DW_CFA_offset: FP at CFA - 16 */
			0x80 | 30, 1,		/* DW_CFA_offset: LR at CFA - 8 */
		},
	},
	.names = SECTION_NAMES,
};

struct frames {
	u64 ip[NR_FRAMES];
	int nr;
};

static int add_frame(struct unwind_entry *entry, void *arg)
{
	struct frames *frames = arg;

	frames->ip[frames->nr++] = entry->ip;
	return 0;
}

static int map_program(struct thread *thread, const char *path, u64 base)
{
	struct dso *dso = machine__findnew_dso(maps__machine(thread__maps(thread)), path);
	struct map *map = dso ? map__new2(base, dso) : NULL;
	int err = -1;

	if (map) {
		map__set_end(map, base + TEXT_START + TEXT_SIZE);
		err = maps__insert(thread__maps(thread), map);
	}
	map__put(map);
	dso__put(dso);
	return err;
}

/* The signature takes the bits from @va_bits up, except for bit 55. */
static int check_unwind(struct machine *machine, const char *path, unsigned int va_bits)
{
	const u64 base = BIT_ULL(va_bits) - 0x100000;
	const u64 signature = GENMASK_ULL(63, va_bits) & ~BIT_ULL(55);
	const u64 ips[NR_FRAMES] = { base + 0x810, base + 0x920, base + 0xa30 };
	u64 stack[] = { 0, ips[1] | signature, 0, ips[2] | signature, 0, 0 };
	u64 regs[] = { base + 0x10000, ips[0] };
	struct regs_dump user_regs = {
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.mask = BIT_ULL(PERF_REG_ARM64_SP) | BIT_ULL(PERF_REG_ARM64_PC),
		.regs = regs,
	};
	struct perf_sample sample = {
		.user_regs = &user_regs,
		.user_stack = { .size = sizeof(stack), .data = (char *)stack },
	};
	struct thread *thread = machine__findnew_thread(machine, va_bits, va_bits);
	struct frames frames = {};

	TEST_ASSERT_VAL("no thread", thread);
	thread__set_e_machine(thread, EM_AARCH64);
	if (!map_program(thread, path, base))
		libdw__get_entries(add_frame, &frames, thread, &sample, NR_FRAMES, false);
	thread__put(thread);

	TEST_ASSERT_EQUAL("wrong number of frames", frames.nr, NR_FRAMES);
	/* A caller is reported one byte before its return address. */
	for (int i = 0; i < NR_FRAMES; i++)
		TEST_ASSERT_VAL("wrong frame", frames.ip[i] == ips[i] - (i > 0));
	return TEST_OK;
}

static int test__arm64_pac_unwind(struct test_suite *test __maybe_unused,
				  int subtest __maybe_unused)
{
	static const unsigned int va_bits[] = { 39, 48, 52 };
	char path[] = "/tmp/perf-test-pac-XXXXXX";
	struct machine *machine;
	struct perf_env env;
	int fd, ret = TEST_FAIL;

	if (!_ELFUTILS_PREREQ(0, 193))
		return TEST_SKIP;

	fd = mkstemp(path);
	TEST_ASSERT_VAL("cannot make a file", fd >= 0);

	perf_env__init(&env);
	machine = machine__new_host(&env);
	if (machine && writen(fd, &program, sizeof(program)) == sizeof(program)) {
		callchain_param.order = ORDER_CALLEE;
		ret = TEST_OK;
		for (size_t i = 0; i < ARRAY_SIZE(va_bits) && ret == TEST_OK; i++)
			ret = check_unwind(machine, path, va_bits[i]);
	}

	machine__delete(machine);
	perf_env__exit(&env);
	close(fd);
	unlink(path);
	return ret;
}

DEFINE_SUITE("DWARF unwind of signed arm64 return addresses", arm64_pac_unwind);
