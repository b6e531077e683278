# SPDX-License-Identifier: GPL-2.0
#
# The decoders of kernel/unwind, built in user space. Documentation/unwind/testing.rst
# describes the targets and their variables.

O ?= build
srctree := ../../..
DECODER_DIR := $(srctree)/kernel/unwind/decode

# Directories of ELF files, of any architecture, whose .eh_frame is compared.
ROOTS ?= /usr/lib

# Files to time lookups in.
FILES ?= $(O)/samples/x86_64-v3.so $(shell $(CC) -print-file-name=libc.so.6) \
	 $(patsubst %,$(O)/samples/functions-%.so,1000 10000 100000)

include fuzz.mk

ARCHES := x86_64 aarch64 s390x
# V2_<arch> is the prefix of an "as" and an "ld" from binutils 2.41 to 2.45.
V2_ARCHES := $(foreach arch,$(ARCHES),$(if $(V2_$(arch)),$(arch)))

CPPFLAGS := -D_GNU_SOURCE -DCONFIG_UNWIND_USER -Iinclude -iquote $(DECODER_DIR) \
	    -I$(srctree)/tools/include -include linux/kernel.h
CFLAGS := -std=gnu11 -O2 -g -Wall -Werror -fno-strict-aliasing
LDLIBS := -ldw -lelf

DECODERS := reader sframe sframe_row sframe_prepare eh_frame eh_frame_cfi eh_frame_expr
HEADERS := $(wildcard *.h include/*/*.h $(DECODER_DIR)/*.h $(DECODER_DIR)/../tests/*.h \
		      $(srctree)/include/linux/unwind_rule.h \
		      $(srctree)/arch/*/include/asm/unwind_abi.h)

vpath %.c $(DECODER_DIR)

PROGRAMS := $(addprefix $(O)/,compare_libdw compare_readelf round_trip speed)
FUZZER := $(O)/fuzz/fuzz_decoders
SAMPLES := $(ARCHES:%=$(O)/samples/%-v3.so) $(V2_ARCHES:%=$(O)/samples/%-v2.so)

all: $(PROGRAMS)

check: $(PROGRAMS) $(SAMPLES) $(FUZZER) $(O)/fuzz/seeds
	@./check.sh $(O) $(SAMPLES) -- $(ROOTS)

speed: $(O)/speed $(FILES)
	@$^
	@./count.sh $^

fuzz: $(FUZZER) $(O)/fuzz/seeds
	$(RUN_FUZZER) $< $(FUZZ_SECONDS)

clean:
	$(RM) -r $(O)/*.o $(O)/samples $(O)/fuzz/*.o $(O)/fuzz/seeds $(PROGRAMS) $(FUZZER)

$(O)/%.o: %.c $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/compare_libdw: $(O)/caller.o
$(O)/compare_libdw $(O)/compare_readelf $(O)/speed: $(O)/object.o
$(O)/speed: LDLIBS += -lsframe
$(PROGRAMS): %: %.o $(DECODERS:%=$(O)/%.o)
	$(CC) -o $@ $^ $(LDLIBS)

$(O)/fuzz/%.o: %.c $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(FUZZ_CC) $(CPPFLAGS) -DHOSTILE_MEMORY $(CFLAGS) -O1 -c -o $@ $<

$(FUZZER): %: %.o $(DECODERS:%=$(O)/fuzz/%.o)
	$(FUZZ_CC) -o $@ $^

# A sample is part of a real program, Kconfig, with the unusual frames of samples/.
SAMPLE_SOURCES := samples/frames.c samples/cfi.S \
		  $(patsubst %,$(srctree)/scripts/kconfig/%.c,expr menu preprocess symbol)
SAMPLE_CFLAGS := -O2 -fPIC -fomit-frame-pointer -I$(srctree)/scripts/include
SAMPLE_CFLAGS_aarch64 := -march=armv8.3-a+sve -mbranch-protection=pac-ret+b-key

$(O)/samples/%/compiled: $(SAMPLE_SOURCES)
	@mkdir -p $(@D)
	$(foreach source,$^,$*-linux-gnu-gcc $(SAMPLE_CFLAGS) $(SAMPLE_CFLAGS_$*) \
		$(if $(filter %.S,$(source)),-E,-S) -o $(@D)/$(notdir $(source)).s $(source) &&) \
	touch $@

# $(call link_sample,prefix of binutils). "as" warns of each function that it leaves out,
# and an old one does not know arm64's build attributes. The small file seeds the fuzzer.
link_sample = for file in $(<D)/*.s; do \
		grep -v '\.aeabi_' $$file | $(1)as --gsframe --no-warn -o $$file-$(@F).o || exit; \
	done; \
	$(1)ld -shared --eh-frame-hdr -o $@ $(<D)/*-$(@F).o && \
	$(1)ld -shared --eh-frame-hdr -o $(@:.so=.small) $(<D)/cfi*-$(@F).o $(<D)/frames*-$(@F).o

$(O)/samples/%-v3.so: $(O)/samples/%/compiled Makefile
	$(call link_sample,$*-linux-gnu-)

$(O)/samples/%-v2.so: $(O)/samples/%/compiled Makefile
	$(call link_sample,$(V2_$*))

# That many functions of one shape, to show how a lookup grows with their number.
$(O)/samples/functions-%.so: samples/many.S
	@mkdir -p $(@D)
	$(CC) -DCOUNT=$* -shared -nostdlib -Wa,--gsframe -Wl,--eh-frame-hdr -o $@ $<

$(O)/fuzz/seeds: make_seeds.sh $(SAMPLES)
	./make_seeds.sh $@ $(SAMPLES:.so=.small)

.PHONY: all check speed fuzz clean
.SECONDARY:
.DELETE_ON_ERROR:
