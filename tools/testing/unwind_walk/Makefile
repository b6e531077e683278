# SPDX-License-Identifier: GPL-2.0
#
# The state machine of kernel/unwind and its x86 hooks, built in user space on top
# of the decoders' harness, for a benchmark and a fuzzer.

O ?= build
srctree := ../../..

SOURCES := $(patsubst %,$(srctree)/kernel/unwind/%.c,$(addprefix user/,walk access cache \
	     object rule step) $(addprefix decode/,elf reader sframe sframe_row eh_frame \
	     eh_frame_cfi eh_frame_expr)) $(srctree)/arch/x86/kernel/unwind_user.c

# Kernel headers that task_shim.h stands in for, and those that are used as they are.
EMPTY := $(addprefix linux/,array_size fs ktime limits mm mm_types nospec random sched \
	   sched/signal sched/task_stack seqlock slab spinlock uaccess uprobes userfaultfd_k) \
	 $(addprefix asm/,ia32 ptrace sigframe syscall uprobes) trace/events/unwind
REAL := $(addprefix include/linux/unwind_,user user_arch user_stats user_types) \
	$(addprefix arch/x86/include/asm/unwind_,abi user)

CPPFLAGS := -D_GNU_SOURCE -DCONFIG_UNWIND_USER -DCONFIG_UNWIND_USER_SFRAME \
	    -DCONFIG_UNWIND_USER_EH_FRAME -I$(O)/include -I../unwind/include \
	    -I$(srctree)/tools/include -include include/task_shim.h
CFLAGS := -std=gnu11 -O2 -g -Wall -Werror -Wno-compare-distinct-pointer-types \
	  -fno-strict-aliasing -fno-strict-overflow
DEPS := $(SOURCES) $(O)/include/made Makefile \
	$(wildcard *.h include/*.h $(srctree)/kernel/unwind/*/*.h $(REAL:%=$(srctree)/%.h))

all: $(O)/bench_walk

check: $(O)/fuzz_walk $(O)/seeds $(O)/bench_walk
	@./check.sh $(O)

fuzz: $(O)/fuzz_walk $(O)/seeds
	$(RUN_FUZZER) $< $(FUZZ_SECONDS)

$(O)/include/made: Makefile
	@for header in $(EMPTY); do install -D -m 644 /dev/null $(@D)/$$header.h; done
	@for header in $(REAL); do ln -sfr $(srctree)/$$header.h $(@D)/$${header#*include/}.h; done
	@grep -m 1 'define unsafe_op_wrap' $(srctree)/include/linux/uaccess.h >$(@D)/linux/uaccess.h
	@touch $@

$(O)/bench_walk: bench_walk.c ../unwind/bench/chain.c $(O)/links.h $(DEPS)
	$(CC) $(CPPFLAGS) -I$(O) -DOWN_MEMORY $(CFLAGS) -o $@ $(filter %.c,$^) -lunwind

$(O)/fuzz_walk: fuzz_walk.c $(DEPS)
	$(FUZZ_CC) $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^)

$(O)/seeds: make_seeds.c seed_library.c fuzz_walk.h $(O)/include/made
	$(CC) -O2 -shared -fPIC -nostdlib -Wa,--gsframe,--no-warn -o $(O)/seed.so seed_library.c
	$(CC) -O2 -shared -fPIC -nostdlib -m32 -o $(O)/seed32.so seed_library.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $(O)/make_seeds make_seeds.c
	mkdir -p $@ && $(O)/make_seeds $(O)/seed.so $@ && $(O)/make_seeds $(O)/seed32.so $@
	touch $@

include ../unwind/fuzz.mk ../unwind/bench/links.mk

.PHONY: all check fuzz
.DELETE_ON_ERROR:
