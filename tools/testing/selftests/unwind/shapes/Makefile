# SPDX-License-Identifier: GPL-2.0
#
# Which programs there are: each is some source files, a build from builds.mk,
# and a way to link.

UNWIND_LIB := ../lib

include ../../lib.mk
include $(UNWIND_LIB)/library.mk rules.mk builds.mk

SHAPES := frames ends signals stacks steps probes garbage wild_calls
SHAPES += $(if $(filter aarch64,$(UNWIND_ARCH)),arm64)
TABLE_SHAPES := $(SHAPES) registers $(if $(filter s390x,$(UNWIND_ARCH)),s390)
FEW_SHAPES := frames signals

# QEMU's s390 cannot single-step a probed branch that stays within its page.
%/probes.o: CFLAGS += -falign-functions=4096

# Every shape, for each method.
$(call program,shapes_fp,fp,$(SHAPES))
$(call program,shapes_code,code,frames ends signals stacks steps probes wild_calls)
$(foreach build,sframe sframe2 eh_frame,$(call program,shapes_$(build),$(build),$(TABLE_SHAPES)))
$(foreach build,fp sframe eh_frame,$(call program,throw_$(build),$(build),throw,\
	-lstdc++ -Xlinker --wrap=__gxx_personality_v0,$(call lacks,$(CROSS_COMPILE)g++)))

# What does not depend on how the program itself is built.
$(call program,process,eh_frame_fp,\
	hop_lib route image late_tables mixed loading cold_files placement bad_tables long_fde \
	assembly jit methods limits events privileges,-ldl)
$(foreach build,fp sframe sframe2 eh_frame sframe_fp sframe2_fp eh_frame_fp \
		sframe_big eh_frame_big eh_frame_slow,\
	$(call hop_library,$(build),$(build),hop))
$(call hop_library,no_hdr,eh_frame,hop,-Xlinker --no-eh-frame-hdr)
$(call hop_library,huge,eh_frame,padding hop padding)

# Where tables are wrong or absent, and frames are not what they seem.
$(foreach method,sframe eh_frame,$(call program,deceptive_$(method),$(method)_fp,\
	wrong_cfi false_ends ffi,-ldl))
$(call program,deceptive_fp,fp,false_ends)
$(foreach build,$(THUNK_BUILDS),$(call program,$(build),$(build),thunks))

# The same objects, linked in other ways.
$(foreach build,fp sframe eh_frame,\
	$(call program,no_pie_$(build),$(build),frames,-no-pie)\
	$(call program,static_$(build),$(build),$(FEW_SHAPES),-static $(EH_FRAME_HDR))\
	$(call program,static_pie_$(build),$(build),frames,-static-pie $(EH_FRAME_HDR)))
$(foreach build,sframe eh_frame,\
	$(call program,no_index_$(build),$(build),no_index late_tables,-static))
$(call program,no_index_stripped_eh_frame,eh_frame,no_index late_tables,-static -s)
$(call program,no_sections_eh_frame,eh_frame,no_index late_tables,-static -z nosectionheader)
$(foreach linker,lld mold,\
	$(call program,$(linker)_fp,fp,frames,$(call use_ld,$(linker)),$(call lacks,ld.$(linker)))\
	$(call program,$(linker)_eh_frame,eh_frame,frames steps,$(call use_ld,$(linker)),\
		$(call lacks,ld.$(linker))))

# Files that a tool has rewritten after the link. A long path makes patchelf add a segment.
PATCHELF_FLAGS := --set-rpath /$(shell printf %02000d 0)
$(OUTPUT)/patchelf_eh_frame $(OUTPUT)/libhop_patchelf.so: REWRITE = patchelf $(PATCHELF_FLAGS) $@
$(call program,patchelf_eh_frame,eh_frame,frames,,$(call lacks,patchelf))
$(if $(call lacks,patchelf),,$(call hop_library,patchelf,eh_frame,hop))

ifeq ($(UNWIND_ARCH),x86_64)
$(OUTPUT)/bolt_eh_frame: REWRITE = llvm-bolt $@ -o $@.new >/dev/null && mv $@.new $@
$(call program,bolt_eh_frame,eh_frame,frames,-Xlinker --emit-relocs,$(call lacks,llvm-bolt))
endif

# Other compilers and C libraries.
$(foreach method,fp sframe eh_frame,$(call program,clang_$(method),clang_$(method),$(FEW_SHAPES)))
$(foreach method,sframe eh_frame,$(call program,musl_$(method),musl_$(method),musl,\
	-static $(EH_FRAME_HDR)))

ifeq ($(UNWIND_ARCH),x86_64)
$(foreach method,fp eh_frame,\
	$(call program,i386_$(method),i386_$(method),frames ends signals stacks steps garbage wild_calls,\
		-static $(EH_FRAME_HDR)))
endif

ifeq ($(UNWIND_ARCH),aarch64)
$(foreach key,a b,$(foreach method,fp sframe eh_frame,\
	$(call program,pac_$(key)_$(method),pac_$(key)_$(method),frames arm64_pac)))
-include gcs.mk
$(call program,aarch32,aarch32,aarch32,-static)
endif

ifeq ($(UNWIND_ARCH),s390x)
$(foreach build,sframe_fp eh_frame_fp packed_sframe packed_eh_frame,\
	$(call program,$(build),$(build),frames))
endif

all: $(TEST_GEN_PROGS) $(TEST_GEN_FILES)
