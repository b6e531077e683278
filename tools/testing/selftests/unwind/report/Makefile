# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := report
TEST_GEN_FILES := libhop_small.so libhop_cold.so
TEST_FILES := settings
UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk

vpath %.c ../server $(UNWIND_LIB)
SOURCES := log victim crash names cold hung oom subject scratch fuse hop_lib
OBJECTS := $(SOURCES:%=$(OUTPUT)/obj/%.o)

# With no frame pointers, only the tables get the stacks right.
CFLAGS += -fomit-frame-pointer

$(OUTPUT)/obj/%.o: %.c $(wildcard *.h ../server/*.h) $(UNWIND_LIB_HEADERS)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/report: $(OBJECTS) $(unwind_lib_native)
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,now,--build-id=sha1 $^ -o $@

# The build ID is longer than the usual 20 bytes, and names.c can search for it.
# Only cold.c uses the second library, so that no rule of it is cached.
$(OUTPUT)/libhop_small.so $(OUTPUT)/libhop_cold.so: $(UNWIND_LIB)/hop.c
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -shared -fPIC -Wl,-z,separate-code \
		-Wl,--build-id=0x6275696c642d6964$(subst x,0123456789abcdef,xxx) $< -o $@
