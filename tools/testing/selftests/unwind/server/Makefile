# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := server
TEST_GEN_FILES := libhop_small.so libhop_big.so libchain.so
TEST_FILES := settings
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

SOURCES := subject scratch fuse swap tally memory stray realtime disk rewrite dead_fs sharing \
	   sleeping
OBJECTS := $(SOURCES:%=$(OUTPUT)/obj/%.o)

CFLAGS += -fomit-frame-pointer

$(OUTPUT)/obj/%.o: %.c $(wildcard *.h) $(UNWIND_LIB_HEADERS)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/server: $(OBJECTS) stray_calls.S $(UNWIND_LIB)/hop_lib.c \
		  $(UNWIND_LIB)/user_stack.c $(unwind_lib_native)
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,now $^ -o $@

# The two are alike in size, layout and build ID. Only their frames differ.
$(OUTPUT)/libhop_big.so: CFLAGS += -DFRAME_SIZE=1024
$(OUTPUT)/libhop_small.so $(OUTPUT)/libhop_big.so: $(UNWIND_LIB)/hop.c
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -shared -fPIC -Wl,-z,separate-code,--build-id=0x0123456789abcdef $< -o $@

$(OUTPUT)/libchain.so: chain.S
	$(call msg,CC,,$@)
	$(Q)$(CC) -shared -nostdlib -Wl,--eh-frame-hdr,-e,chain $< -o $@
