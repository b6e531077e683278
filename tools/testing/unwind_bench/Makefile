# SPDX-License-Identifier: GPL-2.0
#
# Programs that measure user stack traces from inside a guest.
# Documentation/unwind/figures.rst has the method.

O ?= build
CC := $(CROSS_COMPILE)gcc
CFLAGS := -O2 -Wall -Werror

TABLES := -fomit-frame-pointer -Wa,--gsframe,--no-warn
FRAME_POINTERS := $(if $(filter s390%,$(shell $(CC) -dumpmachine)),-mbackchain,-fno-omit-frame-pointer)

all: $(addprefix $(O)/,sample_cost_tables sample_cost_fp idle_cost hop.so)

$(O)/sample_cost_tables: CFLAGS += $(TABLES)
$(O)/sample_cost_fp: CFLAGS += $(FRAME_POINTERS)
$(O)/sample_cost_%: sample_cost.c chain.c chain.h clock.h hop.h $(O)/links.h
	$(CC) $(CFLAGS) -I$(O) -o $@ $(filter %.c,$^)

$(O)/idle_cost: idle_cost.c clock.h
	$(CC) $(CFLAGS) -static -o $@ $<

$(O)/hop.so: hop.c hop.h
	$(CC) $(CFLAGS) $(TABLES) -shared -fPIC -o $@ $<

include links.mk

.PHONY: all
