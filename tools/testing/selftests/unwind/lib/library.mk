# SPDX-License-Identifier: GPL-2.0
#
# For any selftest that compares user stack traces: set UNWIND_LIB to this
# directory, include this file after lib.mk, and link $(unwind_lib_native).

UNWIND_LIB_SOURCES := runner files cgroup capture stack objects tables compare trap stepper tracee
UNWIND_LIB_HEADERS := $(wildcard $(UNWIND_LIB)/*.h)
UNWIND_ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# Every method but SFrame leads through the library's own frames.
UNWIND_FP_FLAGS_x86_64	:= -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
UNWIND_FP_FLAGS_aarch64	:= $(UNWIND_FP_FLAGS_x86_64)
UNWIND_FP_FLAGS_s390x	:= -mbackchain
UNWIND_FP_FLAGS		:= $(UNWIND_FP_FLAGS_$(UNWIND_ARCH))

CFLAGS += -O2 -Wall -fasynchronous-unwind-tables -I$(UNWIND_LIB) $(KHDR_INCLUDES)
EXTRA_CLEAN += $(OUTPUT)/obj

# $(call unwind_lib,NAME,COMPILER AND FLAGS) defines $(unwind_lib_NAME).
define unwind_lib
unwind_lib_$(1) := $(UNWIND_LIB_SOURCES:%=$(OUTPUT)/obj/lib_$(1)/%.o)

$(OUTPUT)/obj/lib_$(1)/%.o: $(UNWIND_LIB)/%.c $(UNWIND_LIB_HEADERS)
	$$(call msg,CC,lib_$(1),$$@)
	$(Q)mkdir -p $$(@D) && $(2) $$(CFLAGS) -c $$< -o $$@
endef

$(eval $(call unwind_lib,native,$(CC) -fPIE $(UNWIND_FP_FLAGS)))
