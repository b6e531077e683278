# SPDX-License-Identifier: GPL-2.0
#
# Every command that a user types. scripts/workbench does the work.

define HELP
Use:
  make demo [WORKLOAD='...'] [DURATION=seconds]
                           profile Debian's programs three ways and compare;
                           all, or python3 bash xz c++ rust go openssl aes-gcm
                           gmp pcre sframe; with FLAVOUR=server also x264 dav1d
                           nginx postgres luajit, which need DURATION=15
  make profile CMD='...'   profile your own command in the guest
  make offcpu CMD='...'    the same for the time that it spends blocked
  make run [CMD='...']     run a command in the guest, or a shell without CMD
  make trace CMD='...' EVENTS='...'
                           run a command under ftrace, and print each event, such
                           as syscalls:sys_enter_write, with its user stack;
                           draw a flame graph of their counts
  make test [SUITE='...']  run the usual suites, or those named, on all architectures
  make -s image            build the kernel and print the image's path

Take away:
  make -s series           write the patches for git am and print their folder
  make apply KERNEL_SRC=dir
                           put the series on your own tree, all or nothing
  make -s deb [CONFIG=file|defconfig]
                           build Debian packages from your configuration plus
                           the series' options, and print the kernel's path
  make -s docs             build the manual and print its path

Develop:
  make -s tree             assemble the kernel tree and print its path
  make refresh [PATCH=NNN-name [FILES='...']]
                           fold the tree's edits into a patch; without PATCH,
                           regenerate every diff
  make kbuild GOALS='...'  run the kernel's make, as in GOALS=kernel/unwind/
  make fuzz [FUZZ_SECONDS=900]
                           fuzz the decoders and the walker in user space
  make toolchain-run [CMD='...']
                           run a command, or a shell, in the toolchain root
  make lint [CHECK='...']  series layers checkpatch shellcheck ruff mypy sparse
  make check-series [CHECK='compile boot'] [PATCH='first last']
                           compile what each patch touches, at that patch, with
                           W=1; boot and test the kernel at the end of each series
  make check-configs [CHECK='...']
                           build and test other kernels: up-clang back-ends i386 rt
                           fleet clang-scs clang-dynamic-scs clang-lto
  make check-machines [CHECK='...']
                           run the selftests and a short stress on other machines:
                           no-hw-af numa pseudo-nmi storage; compile the shared
                           files for others: arm32 no-mmu riscv powerpc
  make bench [SUITE='...'] measure and compare: kernel baseline profiles programs
                           native livepatch, or kernel's parts: idle memory warm cold
                           growth misses hostile overhead sleeping workers stack;
                           WORKLOAD='...' picks some of the programs, and
                           DURATION=5 when their steady state is measured (1: never)
  make figures [SUITE='...']
                           measure the tables of docs/figures.rst and write them:
                           stacks programs code cost overhead baseline sleeping
                           native livepatch; ARCH= keeps the others' cells
  make stress [DURATION=seconds]
                           race hostile processes on a kernel with debug checks
  make clean               remove objects and results; keep downloads and the tree

Variables:
  ARCH=x86_64|arm64|s390   the guest's architecture (x86_64)
  SHARE=dir                a host directory, the guest's working directory /share
  TIMEOUT=seconds          stop the guest after this time
  KERNEL_ARGS='...'        more for the kernel's command line
  QEMU_ARGS='...'          more for QEMU's command line
  KERNEL_SRC=dir           your own Linux 7.3 tree, which only apply changes
  DEB=file                 boot this package's kernel, for run, profile and offcpu
  DEFER=0|1                plain -g, or fp,defer: for profile (0) and offcpu (1);
                           demo adds a column with 1
  AUDIT=0|1                count wrong stacks too: for profile (1) and demo (0)
  AUTHOR='Name <address>'  for series (git's user.name and user.email)
  FLAVOUR=name             build apart, with configs/name{,-ARCH}.config if they exist
  FLAVOUR=server           an x86-64 guest with a disk, swap, FUSE, BPF's tools and gcc
  ROOT=programs            a guest root that adds Java, node, PyPy and other run times
  FRAGMENTS='...'          more config fragments, as paths in this checkout
  WORK=name                a separate tree and objects in the cache (default)
  UNWIND_CACHE=dir         the cache (~/.cache/unwind_user)
  MIRROR=url               the Debian mirror (the one that the host's apt uses)
  KERNEL_MIRROR=url        where Linux comes from if Debian has dropped it
                           (https://cdn.kernel.org/pub/linux/kernel)
endef

TARGETS := demo profile offcpu run trace test image series apply deb docs
TARGETS += tree refresh kbuild fuzz toolchain-run lint check-series check-configs
TARGETS += check-machines bench figures stress clean

VARIABLES := ARCH CMD SHARE SUITE TIMEOUT KERNEL_ARGS QEMU_ARGS KERNEL_SRC
VARIABLES += FLAVOUR FRAGMENTS WORK UNWIND_CACHE MIRROR PATCH FILES GOALS
VARIABLES += WORKLOAD DURATION CHECK AUTHOR FUZZ_SECONDS EVENTS CONFIG DEB DEFER
VARIABLES += KERNEL_MIRROR AUDIT ROOT

# Hand each value on as it was typed, with no expansion by make or a shell.
$(foreach name,$(VARIABLES),$(eval override export $(name) := $$(value $(name))))
MAKEOVERRIDES :=

.PHONY: help $(TARGETS)
.NOTPARALLEL:

help:
	@$(info $(HELP)):

$(TARGETS):
	@scripts/workbench $@
