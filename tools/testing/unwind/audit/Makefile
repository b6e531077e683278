# SPDX-License-Identifier: GPL-2.0
#
# A check of running programs' stacks against what they go on to do.

O ?= build
SELFTESTS := ../../selftests
LIB := $(SELFTESTS)/unwind/lib
CFLAGS := -O2 -Wall -D_GNU_SOURCE -I$(SELFTESTS) -I$(LIB)

$(O)/audit: $(wildcard *.[ch]) $(LIB)/capture.c $(LIB)/files.c $(wildcard $(LIB)/*.h)
	mkdir -p $(@D)
	$(CROSS_COMPILE)gcc $(CFLAGS) -o $@ $(filter %.c,$^)
