# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := deferred
TEST_GEN_FILES := workload
TEST_PROGS := tools.sh
TEST_FILES := settings

include ../../lib.mk

UNWIND_LIB := ../lib
include $(UNWIND_LIB)/library.mk

SOURCES := tracer instance known_syscall subject entry_context probes perf_limits \
	   perf_regs ftrace_contexts ftrace_options ftrace_maps ftrace_immediate \
	   ftrace_trigger immediate immediate_contexts immediate_races debugger perf_sessions \
	   perf_independence
# No architecture has a part in these, so one is enough.
ifeq ($(UNWIND_ARCH),x86_64)
SOURCES += bpf memcg
endif

OBJECTS := $(SOURCES:%=$(OUTPUT)/obj/%.o)

# With no frame pointers, only the tables get the stacks right.
CFLAGS += -fomit-frame-pointer -pthread

$(OUTPUT)/obj/bpf.o: CFLAGS += -I$(top_srcdir)/tools/include

# QEMU's s390 cannot single-step a probed branch that stays within its page.
$(OUTPUT)/obj/probes.o: CFLAGS += -falign-functions=4096

$(OUTPUT)/obj/%.o: %.c $(wildcard *.h) $(UNWIND_LIB_HEADERS)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/deferred: $(OBJECTS) $(unwind_lib_native)
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--build-id=sha1,-z,now $^ -o $@
