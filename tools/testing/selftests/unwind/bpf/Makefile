# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := build_id
TEST_GEN_FILES := workload libhop_small.so
TEST_PROGS := tools.sh parallel_build.sh
TEST_FILES := settings
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

CFLAGS += -fomit-frame-pointer

$(OUTPUT)/build_id: build_id.c task_iter.c $(UNWIND_LIB)/sleeper.c $(UNWIND_LIB)/user_stack.c \
		    $(addprefix ../server/,subject.c scratch.c fuse.c) $(UNWIND_LIB)/hop_lib.c \
		    $(unwind_lib_native)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -I$(top_srcdir)/tools/include $(LDFLAGS) -Wl,-z,now,--build-id=sha1 \
		$^ -o $@

$(OUTPUT)/libhop_small.so: $(UNWIND_LIB)/hop.c
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -shared -fPIC -Wl,-z,separate-code,--build-id=0x6275696c642d6964 $< -o $@
