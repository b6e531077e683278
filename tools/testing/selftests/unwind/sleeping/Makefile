# SPDX-License-Identifier: GPL-2.0

MACHINE := $(firstword $(subst -, ,$(shell $(CROSS_COMPILE)gcc -dumpmachine)))
CC32_x86_64	?= i686-linux-gnu-gcc -static
CC32_aarch64	?= arm-linux-gnueabihf-gcc -static
CC32 := $(if $(CC32_$(MACHINE)),$(if $(shell command -v $(firstword $(CC32_$(MACHINE)))),$(CC32_$(MACHINE))))

TEST_GEN_PROGS := sleeping
TOOLS := $(notdir $(wildcard ../../../../unwind/*.py))
TEST_GEN_FILES := hung_server $(if $(CC32),hung_server32) $(TOOLS)
TEST_PROGS := tools.py traces.py
TEST_FILES := settings
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

# With no frame pointers, only the tables get the stacks right.
CFLAGS += -fomit-frame-pointer

$(OUTPUT)/sleeping: states.c stacks.c access.c $(UNWIND_LIB)/sleeper.c $(UNWIND_LIB)/user_stack.c \
		    $(unwind_lib_native) $(UNWIND_LIB_HEADERS)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,now $(filter-out %.h,$^) -o $@

$(OUTPUT)/hung_server32: hung_server.c
	$(call msg,CC,,$@)
	$(Q)$(CC32) -D_GNU_SOURCE -O2 -Wall -fomit-frame-pointer $< -o $@

$(TOOLS:%=$(OUTPUT)/%): $(OUTPUT)/%: $(top_srcdir)/tools/unwind/%
	$(call msg,CP,,$@)
	$(Q)cp $< $@
