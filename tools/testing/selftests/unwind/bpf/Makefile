# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := build_id
TEST_GEN_FILES := workload
TEST_PROGS := tools.sh parallel_build.sh
TEST_FILES := settings
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

CFLAGS += -fomit-frame-pointer

$(OUTPUT)/build_id: build_id.c task_iter.c $(UNWIND_LIB)/sleeper.c $(UNWIND_LIB)/user_stack.c \
		    $(unwind_lib_native)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -I$(top_srcdir)/tools/include $(LDFLAGS) -Wl,--build-id=sha1 $^ -o $@
