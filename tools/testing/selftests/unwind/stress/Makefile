# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := stress.sh
TEST_FILES := round.sh short.sh tracers.sh
TEST_GEN_FILES := stress every_tracepoint libhop_small.so libhop_big.so
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

TABLES := -fomit-frame-pointer -Wa,--gsframe,--no-warn

$(OUTPUT)/stress: stress.c honest.c hostile.c numa.c unmount.c $(UNWIND_LIB)/hop_lib.c stress.h \
		  $(unwind_lib_native)
	$(CC) $(CFLAGS) $(TABLES) -o $@ $(filter-out %.h,$^)

$(OUTPUT)/libhop_big.so: CFLAGS += -DFRAME_SIZE=1024
$(OUTPUT)/libhop_small.so $(OUTPUT)/libhop_big.so: $(UNWIND_LIB)/hop.c
	$(CC) $(CFLAGS) $(TABLES) -shared -fPIC -o $@ $<
