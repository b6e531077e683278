# SPDX-License-Identifier: GPL-2.0
#
# A build is one way to compile. $(call build,NAME,COMPILER,METHOD,FLAGS[,LIBRARY])
# defines one; LIBRARY names the build of lib/ that goes with it.

# The compiler of a build may be missing. Its programs then report a skip.
CLANG_CC	?= clang --target=$(shell $(CC) -dumpmachine)
MUSL_CC		?= $(UNWIND_ARCH)-linux-musl-gcc
I386_CC		?= i686-linux-gnu-gcc
AARCH32_CC	?= arm-linux-gnueabihf-gcc
# The same as CC, with the assembler and linker of binutils 2.41 to 2.45.
SFRAME_V2_CC	?= $(CC)

sframe_version = $(shell object=$$(mktemp) && \
	echo 'void f(void) {}' | $(1) -Wa,--gsframe -xc -c - -o $$object 2>/dev/null && \
	$(CROSS_COMPILE)readelf --sframe $$object | sed -n 's/.*SFRAME_VERSION_\([23]\)/\1/p'; \
	rm -f $$object)

SFRAME_VERSION := $(call sframe_version,$(CC))
lacks_sframe := $(if $(SFRAME_VERSION),,an assembler for SFrame)
lacks_sframe2 := $(if $(filter 2,$(call sframe_version,$(SFRAME_V2_CC))),,an assembler for SFrame V2)

CFLAGS += $(if $(filter $(WITHOUT),sframe2),-DWITHOUT_SFRAME2)

# The assembler warns of each function that SFrame cannot describe.
flags_sframe	:= -DBUILD_SFRAME=$(SFRAME_VERSION) -fomit-frame-pointer -Wa,--gsframe,--no-warn
flags_sframe2	:= -DBUILD_SFRAME=2 -fomit-frame-pointer -Wa,--gsframe,--no-warn
flags_eh_frame	:= -DBUILD_EH_FRAME -fomit-frame-pointer
flags_code	:= -DBUILD_CODE -fomit-frame-pointer
flags_fp	:= -DBUILD_FP $(UNWIND_FP_FLAGS)

# Without tables, the kernel only knows prologues in their textbook order.
TEXTBOOK := -fno-schedule-insns -fno-schedule-insns2 -fno-shrink-wrap
GCC := $(CC) -fPIC -fno-semantic-interposition -freorder-blocks-and-partition

$(call build,fp,$(GCC),fp,$(TEXTBOOK))
$(call build,code,$(GCC),code)
$(call build,sframe,$(GCC),sframe)
$(call build,sframe2,$(SFRAME_V2_CC) -fPIC,sframe2)
$(call build,eh_frame,$(GCC),eh_frame)

# Tables and frame pointers at once.
$(call build,sframe_fp,$(GCC),sframe,$(UNWIND_FP_FLAGS))
$(call build,sframe2_fp,$(SFRAME_V2_CC) -fPIC,sframe2,$(UNWIND_FP_FLAGS))
$(call build,eh_frame_fp,$(GCC),eh_frame,$(UNWIND_FP_FLAGS))

# For hop.c: the same code at the same addresses, with other rules.
$(call build,sframe_big,$(GCC),sframe,-DFRAME_SIZE=288)
$(call build,eh_frame_big,$(GCC),eh_frame,-DFRAME_SIZE=288)

# For hop.c: a table that is slow to decode.
$(call build,eh_frame_slow,$(GCC),eh_frame,$(UNWIND_FP_FLAGS) -DSLOW_CFI)

$(call build,clang_fp,$(CLANG_CC),fp,-fPIE)
$(call build,clang_sframe,$(CLANG_CC),sframe,-fPIE -fno-integrated-as)
$(call build,clang_eh_frame,$(CLANG_CC),eh_frame,-fPIE)

# musl comes without the kernel's headers.
KERNEL_HEADERS := $(dir $(realpath $(shell echo '#include <linux/types.h>' | \
	$(CC) -xc -M - | grep -o '[^ ]*/\(asm\|linux\)/types.h')))
MUSL_FLAGS := $(KERNEL_HEADERS:%=-idirafter %..)
$(eval $(call unwind_lib,musl,$(MUSL_CC) $(MUSL_FLAGS)))
$(call build,musl_sframe,$(MUSL_CC),sframe,$(MUSL_FLAGS),musl)
$(call build,musl_eh_frame,$(MUSL_CC),eh_frame,$(MUSL_FLAGS),musl)

$(eval $(call unwind_lib,i386,$(I386_CC) -fno-pie $(UNWIND_FP_FLAGS)))
$(call build,i386_fp,$(I386_CC),fp,-fno-pie $(TEXTBOOK),i386)
$(call build,i386_eh_frame,$(I386_CC),eh_frame,-fno-pie,i386)

# The frames that the kernel's AArch32 walker knows.
$(eval $(call unwind_lib,aarch32,$(AARCH32_CC)))
$(call build,aarch32,$(AARCH32_CC),,-marm -mapcs-frame -fno-omit-frame-pointer,aarch32)

$(foreach method,fp sframe eh_frame,\
	$(call build,pac_a_$(method),$(GCC),$(method),-mbranch-protection=pac-ret+leaf)\
	$(call build,pac_b_$(method),$(GCC),$(method),-mbranch-protection=pac-ret+leaf+b-key))

$(call build,packed_sframe,$(GCC),sframe,-mpacked-stack)
$(call build,packed_eh_frame,$(GCC),eh_frame,-mpacked-stack)

# Thunks against speculation. Those of the other architectures leave the return address alone.
ifeq ($(UNWIND_ARCH),x86_64)
THUNK_BUILDS := gcc_thunks gcc_inline_thunks clang_thunks
gcc_thunks = -fcf-protection=none -mindirect-branch=$(1) -mfunction-return=$(1)
$(call build,gcc_thunks,$(GCC),eh_frame,$(call gcc_thunks,thunk))
$(call build,gcc_inline_thunks,$(GCC),eh_frame,$(call gcc_thunks,thunk-inline))
$(call build,clang_thunks,$(CLANG_CC),eh_frame,-fPIE -mretpoline)
endif
