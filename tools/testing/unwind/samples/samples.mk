# SPDX-License-Identifier: GPL-2.0
#
# The ELF files that are compared, timed, or given to the fuzzers to start from.

ARCHES := x86_64 aarch64 s390x
# V2_<arch> is the prefix of an "as" and an "ld" from binutils 2.41 to 2.45.
V2_ARCHES := $(foreach arch,$(ARCHES),$(if $(V2_$(arch)),$(arch)))
SAMPLES := $(ARCHES:%=$(O)/samples/%-v3.so) $(V2_ARCHES:%=$(O)/samples/%-v2.so)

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

$(O)/samples/%-v3.so: $(O)/samples/%/compiled samples/samples.mk
	$(call link_sample,$*-linux-gnu-)

$(O)/samples/%-v2.so: $(O)/samples/%/compiled samples/samples.mk
	$(call link_sample,$(V2_$*))

# That many functions of one shape, to show how a lookup grows with their number.
$(O)/samples/functions-%.so: samples/many.S
	@mkdir -p $(@D)
	$(CC) -DCOUNT=$* -shared -nostdlib -Wa,--gsframe -Wl,--eh-frame-hdr -o $@ $<

# Libraries of a few KiB. Only one for each architecture has its text in a page of its own,
# since a fuzzer wastes its time on padding.
LIBRARY_FLAGS_sframe := -Wa,--gsframe,--no-warn
LIBRARY_FLAGS_no-index := -Wl,--no-eh-frame-hdr
LIBRARY_FLAGS_paged := -Wl,-z,separate-code
LIBRARY_CC_x86_64 := $(CC)
LIBRARY_CC_i386 := $(CC) -m32
LIBRARY_CC_aarch64 := aarch64-linux-gnu-gcc -mbranch-protection=pac-ret
LIBRARY_CC_s390x := s390x-linux-gnu-gcc -mbackchain
libraries = $(patsubst %,$(O)/samples/$(1)-%.lib,sframe no-index paged)
LIBRARIES_x86 := $(call libraries,x86_64) $(O)/samples/i386-plain.lib
LIBRARIES_arm64 := $(call libraries,aarch64)
LIBRARIES_s390 := $(call libraries,s390x)

$(O)/samples/%.lib: machine = $(firstword $(subst -, ,$*))
$(O)/samples/%.lib: samples/library.c samples/samples.mk
	@mkdir -p $(@D)
	$(LIBRARY_CC_$(machine)) -O2 -shared -fPIC -nostdlib -s \
		-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096 \
		$(LIBRARY_FLAGS_$(*:$(machine)-%=%)) -o $@ $<

# What JIT run times generate. A sample has absolute addresses, so it knows where its text is.
JIT_TEXT := 0x7f0000400000
JIT_SAMPLES := $(patsubst samples/%.S,$(O)/samples/%,$(wildcard samples/jit-*.S))

# $(call link_jit,how many instructions a long function has)
link_jit = $*-linux-gnu-gcc -DTEXT=$(JIT_TEXT) -DLONG=$(1) -static -nostdlib \
	-Wl,-Ttext=$(JIT_TEXT),-e,0,--build-id=none -o $@ $<

$(O)/samples/jit-%: samples/jit-%.S samples/notes.S
	@mkdir -p $(@D)
	$(call link_jit,4000)

JIT_SEEDS := $(JIT_SAMPLES:$(O)/samples/jit-%=$(O)/samples/%-jit.seed)

$(O)/samples/%-jit.seed: samples/jit-%.S samples/notes.S
	@mkdir -p $(@D)
	$(call link_jit,20)
