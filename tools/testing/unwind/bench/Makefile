# SPDX-License-Identifier: GPL-2.0
#
# Programs that measure user stack traces in instructions. They need a guest whose
# clock counts those, as it does under QEMU's "-smp 1 -icount shift=0,sleep=off".

O ?= build
CC := $(CROSS_COMPILE)gcc
CFLAGS := -O2 -Wall -Werror -D_GNU_SOURCE

TABLES := -fomit-frame-pointer -Wa,--gsframe,--no-warn
FRAME_POINTERS := $(if $(filter s390%,$(shell $(CC) -dumpmachine)),-mbackchain,-fno-omit-frame-pointer)
LINK = $(CC) $(CFLAGS) -I$(O) -o $@ $(filter-out hop_macro.S,$(filter %.c %.S,$^))
SAMPLER := sampler.c $(wildcard *.h)

all: samples $(addprefix $(O)/,idle_cost rules_cost miss_cost memory_cost hostile_cost hop.so) \
     $(O)/sleeping_cost $(O)/program_cost

all: $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),$(O)/service)

samples: $(O)/sample_cost_tables $(O)/sample_cost_fp

$(O)/sample_cost_tables $(O)/rules_cost $(O)/hop.so: CFLAGS += $(TABLES)
$(O)/sample_cost_fp: CFLAGS += $(FRAME_POINTERS)
$(O)/hostile_cost: CFLAGS += $(TABLES) $(FRAME_POINTERS)

$(O)/sample_cost_%: sample_cost.c chain.c generated.S hop_macro.S $(SAMPLER) $(O)/links.h
	$(LINK)

$(O)/rules_cost: rules_cost.c distinct_rules.S hop_macro.S $(SAMPLER) | $(O)
	$(LINK)

$(O)/hostile_cost: hostile_cost.c hostile_image.c hostile_text.c hostile_code.S hop_macro.S \
		   $(SAMPLER) | $(O)
	$(LINK)

$(O)/miss_cost $(O)/memory_cost $(O)/program_cost: $(O)/%: %.c $(SAMPLER) | $(O)
	$(LINK)

$(O)/idle_cost: idle_cost.c clock.h | $(O)
	$(LINK) -static

$(O)/sleeping_cost: sleeping_cost.c | $(O)
	$(LINK) -fomit-frame-pointer

$(O)/service: service.S | $(O)
	$(LINK) -static -no-pie -nostdlib -Wl,--no-eh-frame-hdr

$(O)/hop.so: hop.c hop.h | $(O)
	$(LINK) -shared -fPIC

$(O):
	mkdir -p $@

include links.mk

.PHONY: all samples
