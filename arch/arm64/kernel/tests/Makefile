# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_ARM64_STACKTRACE_KUNIT_TEST)	+= stacktrace_test.o sampler.o
obj-$(CONFIG_ARM64_STACKTRACE_KUNIT_TEST)	+= chain.o chain_asm.o chain_no_fp.o
obj-$(CONFIG_ARM64_STACKTRACE_SELFTEST)		+= spinner.o survey.o
ifdef CONFIG_UNWIND_KERNEL_SFRAME
obj-$(CONFIG_ARM64_STACKTRACE_SELFTEST)		+= table_dump.o
endif

# Every instruction of the chain has to run: no padding, and no error paths.
CFLAGS_chain.o		+= $(call cc-option,-falign-jumps=1 -falign-labels=1) -falign-loops=1
CFLAGS_chain.o		+= -fno-stack-protector -Wno-alloca $(DISABLE_KSTACK_ERASE)
CFLAGS_chain.o		+= -foptimize-sibling-calls
CFLAGS_chain_no_fp.o	+= -fomit-frame-pointer -fno-stack-protector $(DISABLE_KSTACK_ERASE)
# Nor may anything else run while it is sampled.
CFLAGS_sampler.o	+= $(DISABLE_KSTACK_ERASE)
GCOV_PROFILE		:= n
KASAN_SANITIZE		:= n
KCOV_INSTRUMENT		:= n
KCSAN_SANITIZE		:= n
UBSAN_SANITIZE		:= n
