# SPDX-License-Identifier: GPL-2.0
#
# The decoders and the walker of kernel/unwind, built in user space.
# Documentation/unwind/testing.rst describes the targets and their variables.

O ?= build
srctree := ../../..

# Directories of ELF files, of any architecture, whose .eh_frame is compared.
ROOTS ?= /usr/lib

# Files to time lookups in.
FILES ?= $(O)/samples/x86_64-v3.so $(shell $(CC) -print-file-name=libc.so.6) \
	 $(patsubst %,$(O)/samples/functions-%.so,1000 10000 100000)

FUZZ_SECONDS ?= 900

# The kernel's files, by their paths in its tree. The sysctl, shadow stacks, uprobes and the
# traces of other tasks are left out.
kernel_files = $(patsubst $(srctree)/%.c,%,$(wildcard $(srctree)/$(1)))
CODE_HOOKS := $(call kernel_files,arch/*/kernel/unwind_code.c)
X86_DECODER := $(addprefix tools/arch/x86/lib/,inat insn)
DECODERS := $(call kernel_files,kernel/unwind/decode/*.c) $(CODE_HOOKS) $(X86_DECODER) \
	    shim/code_hooks
LEFT_OUT := $(addprefix kernel/unwind/user/,sysctl rules/shadow_stack walk/uprobe place remote \
					   build_id report)
WALKER := $(filter-out $(LEFT_OUT),$(call kernel_files,kernel/unwind/user/*.c) \
				   $(call kernel_files,kernel/unwind/user/*/*.c)) \
	  mm/vma_snapshot
hooks = arch/$(1)/kernel/unwind_user
SHIMS := $(filter-out $(DECODERS),$(basename $(wildcard shim/*.c)))

# The headers that shim/kernel.h and shim/walker.h stand in for. Any other comes from
# tools/include, from the system or, failing those, from the kernel.
BASIC := $(addprefix linux/,array_size minmax nospec sort) asm/dis-defs
SHIMMED := $(addprefix linux/,cache cred file freezer fs highmem init irq_work jiffies mm mm_types \
	     mmu_context mutex pagemap percpu preempt rcupdate sched sched/rt sched/signal \
	     sched/task_stack shmem_fs shrinker slab smp sysctl uaccess uidgid uprobes vmalloc wait \
	     workqueue jump_label sched/cputime) \
	   $(addprefix asm/,compiler cpufeature current_mm fpu ia32 perf_event ptrace sigframe \
	     stacktrace syscall text-patching tlbflush ucontext uprobes vdso) trace/events/unwind

CONFIGS := UNWIND_USER $(addprefix UNWIND_USER_,SFRAME EH_FRAME CODE IMMEDIATE) IA32_EMULATION
HEADER_ARCH := x86
CPPFLAGS = -D_GNU_SOURCE $(CONFIGS:%=-DCONFIG_%) -MD -MP -include shim/kernel.h \
	    -iquote . -iquote $(srctree)/kernel/unwind/decode -I$(O)/include \
	    -I$(O)/include/$(HEADER_ARCH) -I$(srctree)/tools/include \
	    -I$(srctree)/tools/arch/x86/include \
	    -idirafter $(srctree)/include -idirafter $(srctree)/arch/$(HEADER_ARCH)/include
CFLAGS := -std=gnu11 -O2 -g -Wall -Werror -Wno-compare-distinct-pointer-types -fno-strict-aliasing

FUZZ_CC := clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
COVERAGE := -fprofile-instr-generate -fcoverage-mapping

# Each file is built once as it is, and once for the fuzzers. The walker's fuzzer and all that
# it needs beyond the decoders are built for each architecture.
WALK_ARCHES := x86 arm64 s390
WALK_DIRS := $(WALK_ARCHES:%=$(O)/fuzz/walk-%)
plain = $(patsubst %,$(O)/plain/%.o,$(1))
fuzzed = $(patsubst %,$(O)/fuzzed/%.o,$(1))
fuzzed_for = $(patsubst %,$(O)/fuzzed-$(1)/%.o,$(2))

COMPARISONS := $(addprefix $(O)/,check_jit compare_code compare_index compare_libdw compare_readelf \
				   round_trip)
PROGRAMS := $(COMPARISONS) $(O)/speed $(O)/bench_walk
DECODER_FUZZER := $(O)/fuzz/decoders/fuzzer $(O)/fuzz/decoders/seeds
WALK_FUZZER := $(WALK_DIRS:=/fuzzer) $(WALK_DIRS:=/seeds)

all: $(PROGRAMS)

include samples/samples.mk
-include bench/links.mk

check: check-decoders check-walk

check-decoders: $(COMPARISONS) $(O)/mispredict $(O)/speed $(SAMPLES) $(JIT_SAMPLES) \
		$(DECODER_FUZZER)
	@./check_decoders.sh $(O) $(SAMPLES) -- $(ROOTS)

check-walk: $(O)/bench_walk $(WALK_FUZZER)
	@./check_walk.sh $(O) $(WALK_ARCHES)

speed: $(O)/speed $(FILES)
	@$^
	@./count.sh $^

fuzz: $(DECODER_FUZZER) $(WALK_FUZZER)
	fuzz/run.sh $(O)/fuzz/decoders -max_total_time=$(FUZZ_SECONDS)
	$(foreach dir,$(WALK_DIRS),fuzz/run.sh $(dir) -max_total_time=$(FUZZ_SECONDS) &&) true

# The fuzzers' corpora and findings stay.
clean:
	$(RM) -r $(addprefix $(O)/,include plain fuzzed fuzzed-* samples links.h walk_seeds-*) \
		$(PROGRAMS) $(O)/mispredict $(DECODER_FUZZER) $(WALK_FUZZER)

# The host's atomics need x86's headers, whose asm/insn.h must not hide that of arm64.
$(O)/include/made: Makefile
	@rm -rf $(@D)
	@for name in $(BASIC) $(SHIMMED); do install -D -m 644 /dev/null $(@D)/$$name.h; done
	@for name in $(SHIMMED); do echo '#include "shim/walker.h"' >$(@D)/$$name.h; done
	@install -D -m 644 $(srctree)/arch/arm64/include/asm/insn.h $(@D)/arm64/asm/insn.h
	@touch $@

$(O)/include/inat-tables.c: $(O)/include/made
	awk -f $(srctree)/arch/x86/tools/gen-insn-attr-x86.awk \
		$(srctree)/arch/x86/lib/x86-opcode-map.txt >$@

$(call plain,$(X86_DECODER)) $(call fuzzed,$(X86_DECODER)): $(O)/include/inat-tables.c

# Each architecture's hooks get its headers, and a prefix; see shim/code_hooks.c.
ALL_CODE_HOOKS := $(call plain,$(CODE_HOOKS)) $(call fuzzed,$(CODE_HOOKS))
$(ALL_CODE_HOOKS): HEADER_ARCH = $(notdir $(@D:%/kernel=%))
$(ALL_CODE_HOOKS): CPPFLAGS += $(foreach hook,step callee after_clone last_opening find_epilogue,\
				 -Darch_unwind_code_$(hook)=$(HEADER_ARCH)_$(hook))

vpath %.c $(srctree)

$(O)/plain/%.o: %.c $(O)/include/made
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

define compile_fuzzed
	@mkdir -p $(@D)
	$(FUZZ_CC) $(CPPFLAGS) -DFUZZING $(CFLAGS) -O1 -c -o $@ $<
endef

$(O)/fuzzed/%.o: %.c $(O)/include/made
	$(compile_fuzzed)

# The walker gets the flags of the kernel, and counts on sums that wrap. The decoders need not.
$(call plain,$(WALKER) $(call hooks,x86)): CFLAGS += -fno-strict-overflow -Wno-dangling-pointer
$(call fuzzed,$(DECODERS)): CFLAGS += $(COVERAGE)
$(call plain,bench/chain): CPPFLAGS += -I$(O)
$(call plain,bench/chain): $(O)/links.h

$(O)/compare_code: $(call plain,faulty_cfi)
$(O)/compare_libdw: $(call plain,caller)
$(COMPARISONS) $(O)/speed: $(call plain,object)
$(COMPARISONS): LDLIBS := -ldw -lelf
$(O)/speed: LDLIBS := -ldw -lelf -lsframe
$(O)/bench_walk: $(call plain,bench/chain $(WALKER) $(call hooks,x86) $(SHIMS))
$(O)/bench_walk: LDLIBS := -lunwind
$(PROGRAMS): $(O)/%: $(O)/plain/%.o $(call plain,$(DECODERS))
	$(CC) -o $@ $^ $(LDLIBS)

# It includes the two files that are left out here.
$(O)/mispredict: $(call plain,mispredict $(filter-out %/code_search %/eh_frame_cfi,$(DECODERS)))
	$(CC) -o $@ $^

$(O)/fuzz/decoders/fuzzer: $(call fuzzed,$(addprefix fuzz/,decoders code eh_frame elf index sframe))
$(WALK_DIRS:=/fuzzer): LDFLAGS := \
	$(patsubst %,-Xlinker --wrap=unwind_%,decode_row fp_is_own lacks_saved_sp \
		   find_moved_text advance_fast)
$(O)/fuzz/decoders/fuzzer $(WALK_DIRS:=/fuzzer): $(call fuzzed,$(DECODERS))
	@mkdir -p $(@D)
	$(FUZZ_CC) $(COVERAGE) $(LDFLAGS) -o $@ $^

$(O)/fuzz/decoders/seeds: fuzz/decoder_seeds.sh $(SAMPLES) $(JIT_SEEDS) $(LIBRARIES_x86)
	$< $@ $(SAMPLES:.so=.small) $(JIT_SEEDS) -- $(filter-out %paged.lib,$(LIBRARIES_x86))

# $(call walk_fuzzer,architecture,its Kconfig symbol)
define walk_fuzzer
$(O)/fuzzed-$(1)/%.o: HEADER_ARCH := $(1)
$(O)/fuzzed-$(1)/%.o: CONFIGS += $(2)
$(O)/walk_seeds-$(1): HEADER_ARCH := $(1)
$(O)/walk_seeds-$(1): CONFIGS += $(2)
$(O)/fuzzed-$(1)/%.o: %.c $(O)/include/made
	$$(compile_fuzzed)

$(call fuzzed_for,$(1),$(WALKER) $(call hooks,$(1))): CFLAGS += -fno-strict-overflow $(COVERAGE)
# The paths through the shims are of no interest, and tracing them is slow.
$(call fuzzed_for,$(1),$(SHIMS) fuzz/process fuzz/walk): CFLAGS += -fno-sanitize=fuzzer
$(O)/fuzz/walk-$(1)/fuzzer: \
	$(call fuzzed_for,$(1),fuzz/walk fuzz/process $(WALKER) $(call hooks,$(1)) $(SHIMS))

$(O)/fuzz/walk-$(1)/seeds: $(O)/walk_seeds-$(1) $(LIBRARIES_$(1))
	rm -rf $$@ && mkdir -p $$@
	$(foreach library,$(LIBRARIES_$(1)),$$< $(library) $$@/$(notdir $(library)) &&) true
endef

$(eval $(call walk_fuzzer,x86,X86_64))
$(eval $(call walk_fuzzer,arm64,ARM64))
$(eval $(call walk_fuzzer,s390,S390))

# It needs only the hooks that recognise code, and those need nothing else.
$(O)/walk_seeds-%: fuzz/walk_seeds.c $(srctree)/$(call hooks,%).c fuzz/process.h $(wildcard shim/*.h) \
		   $(O)/include/made
	$(CC) $(filter-out -MD -MP,$(CPPFLAGS)) $(CFLAGS) -ffunction-sections -Wl,--gc-sections \
		-o $@ $(filter %.c,$^)

-include $(shell find $(O)/plain $(O)/fuzzed* -name '*.d' 2>/dev/null)

.PHONY: all check check-decoders check-walk speed fuzz clean
.SECONDARY:
.DELETE_ON_ERROR:
