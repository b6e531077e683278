# SPDX-License-Identifier: GPL-2.0
#
# The functions that Makefile and builds.mk call. A source file is compiled once
# for each build that needs it, however many programs it is linked into.

HEADERS := $(wildcard *.h *.mk) Makefile $(UNWIND_LIB_HEADERS)

# The library has sources too that are compiled for each build.
vpath hop%.c $(UNWIND_LIB)

# A file whose second step fails must not pass for up to date.
.DELETE_ON_ERROR:

# Return: the first word of the command if there is no such program.
lacks = $(if $(shell command -v $(firstword $(1))),,$(firstword $(1)))

# See hidden_cfi.c.
hide_cfi_fp = $(CROSS_COMPILE)objcopy --rename-section .eh_frame=hidden_cfi $@
hide_cfi_code = $(hide_cfi_fp)

define compile
	$(call msg,CC,$(1),$@)
	$(Q)mkdir -p $(@D) && $(cc_$(1)) $(2) $(CFLAGS) $(cflags_$(1)) -c $< -o $@
	$(Q)$(hide_cfi_$(method_$(1)))
endef

define build_rules
cc_$(1) := $(2)
method_$(1) := $(3)
cflags_$(1) := $(flags_$(3)) $(4)
lib_$(1) := $(unwind_lib_$(or $(5),native))
tail_$(1) := $(if $(filter fp code,$(3)),$(OUTPUT)/obj/$(1)/hidden_cfi.o)
missing_$(1) = $$(or $$(call lacks,$(2)),$(lacks_$(3)))

$(OUTPUT)/obj/$(1)/%.o: %.c $(HEADERS)
	$$(call compile,$(1))

$(OUTPUT)/obj/$(1)/%.o: %.cc $(HEADERS)
	$$(call compile,$(1),-U_GNU_SOURCE)

# Its own unwind information stays where it is.
$(OUTPUT)/obj/$(1)/hidden_cfi.o: hidden_cfi.c $(HEADERS)
	$(Q)mkdir -p $$(@D) && $(2) $$(CFLAGS) -fPIC -c $$< -o $$@
endef
build = $(eval $(call build_rules,$(1),$(2),$(3),$(4),$(5)))

# The name of a skipped program ends in .sh, so that it is not taken for up to date later.
define skip_rules
TEST_GEN_PROGS += $(OUTPUT)/$(1).sh
$(OUTPUT)/$(1).sh:
	$$(call msg,SKIP,,$(1),(needs $(2)))
	$(Q)printf '#!/bin/sh\necho "1..0 # SKIP built without %s"\nexit 4\n' '$(2)' >$$@
	$(Q)chmod +x $$@
endef

# A target's REWRITE is a command that changes the file once it is linked.
define link_rules
$(5) += $(OUTPUT)/$(1)
$(OUTPUT)/$(1): $(3) $(tail_$(2))
	$$(call msg,LINK,,$$@)
	$(Q)$(cc_$(2)) $$+ $(4) $$(LDFLAGS) -o $$@
	$(Q)$$(REWRITE)
endef

# WITHOUT lists builds that are not wanted, with make's % for a wildcard.
unless_unwanted = $(if $(filter $(WITHOUT),$(1)),,$(eval $(2)))

# $(call program,NAME,BUILD,SOURCES[,LINKER FLAGS[,WHAT ELSE IS MISSING]])
program = $(call program_needing,$(1),$(2),$(3),$(4),$(or $(missing_$(2)),$(strip $(5))))
program_needing = $(call unless_unwanted,$(2),$(if $(5),$(call skip_rules,$(1),$(5)),\
	$(call link_rules,$(1),$(2),$(3:%=$(OUTPUT)/obj/$(2)/%.o) $(lib_$(2)),\
		-pthread -z lazy $(4),TEST_GEN_PROGS)))

# $(call hop_library,NAME,BUILD,SOURCES[,LINKER FLAGS]). Its text, tables and headers
# are in separate pages.
hop_library = $(if $(missing_$(2)),,$(call unless_unwanted,$(2),\
	$(call link_rules,libhop_$(1).so,$(2),$(3:%=$(OUTPUT)/obj/$(2)/%.o),\
		-shared -z separate-code $(4),TEST_GEN_FILES)))

# A cross compiler looks for a linker only under its own prefix, or in a -B directory.
use_ld = -fuse-ld=$(1) -B$(dir $(shell command -v ld.$(1)))

EH_FRAME_HDR := -Xlinker --eh-frame-hdr
