# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make check-machines: the series on machines that are unlike the usual guests.
# A machine NAME is one function, machine_NAME, with "_" for each "-".

MACHINES=()

# test_machine ARCH SUITES: the caller's QEMU_ARGS, KERNEL_ARGS and FLAVOUR give the machine.
test_machine()
{
	ARCH=$1 SUITE=$2 /checkout/scripts/dispatch test
}

# stress_machine PROOF: the usual tests, on an arm64 guest of which the command PROOF is true.
stress_machine()
{
	ARCH=arm64 CMD=$1 TIMEOUT=120 /checkout/scripts/dispatch run >/dev/null ||
		die "this is not the machine that was asked for: $1"
	test_machine arm64 "${SUITE:-selftests short-stress}"
}

# With no hardware access flag, the first access to a page after fork() faults.
MACHINES+=(no-hw-af)
machine_no_hw_af()
{
	QEMU_ARGS="-cpu cortex-a72" KERNEL_ARGS=thp_anon=64K:always stress_machine \
		"grep -q '^CPU part.*0xd08' /proc/cpuinfo &&
		 grep -qF '[always]' /sys/kernel/mm/transparent_hugepage/hugepages-64kB/enabled"
}

MACHINES+=(numa)
machine_numa()
{
	local node args=

	for node in 0 1; do
		args+=" -object memory-backend-ram,id=ram$node,size=1G"
		args+=" -numa node,memdev=ram$node,cpus=$node"
	done
	QEMU_ARGS=$args stress_machine "grep -qx 1 /proc/sys/kernel/numa_balancing"
}

# A CPU that waits for a spinlock in WFE can miss the unlock under QEMU. An interrupt that the
# priority mask holds back does not wake it either, so it needs the timer's event stream.
MACHINES+=(pseudo-nmi)
machine_pseudo_nmi()
{
	QEMU_ARGS="-M gic-version=3" \
		KERNEL_ARGS="irqchip.gicv3_pseudo_nmi=1 clocksource.arm_arch_timer.evtstrm=1" \
		stress_machine "dmesg | grep -q 'PMU driver.*using NMIs'"
}

MACHINES+=(storage)
machine_storage()
{
	test_machine x86_64 storage
}

# compile_shared_files OPTION...: those that the series touches and that this configuration builds.
compile_shared_files()
{
	local option objects dirs goals
	local wanted=(EXPERT PERF_EVENTS BPF_SYSCALL FTRACE FUNCTION_TRACER FTRACE_SYSCALLS UPROBE_EVENTS
		      MODULES LIVEPATCH KALLSYMS KALLSYMS_ALL PROC_FS SYSCTL PRINTK MULTIUSER SECCOMP
		      DEBUG_KERNEL DETECT_HUNG_TASK BLOCK SHMEM SWAP)

	export LLVM=1 KCFLAGS=-Werror
	mkdir -p "$OBJ"
	printf 'CONFIG_%s=y\n' "$@" "${wanted[@]}" >"$OBJ/.wanted"
	kbuild KCONFIG_ALLCONFIG="$OBJ/.wanted" allnoconfig
	for option in "$@" PERF_EVENTS BPF_SYSCALL; do
		grep -qx "CONFIG_$option=y" "$OBJ/.config" || die "Kconfig does not accept $option"
	done
	kbuild prepare

	objects=$(find /build/assembled -name '*.c' -printf '%P\n' |
		  sed -E '/^(arch|scripts|tools)\//d; s/c$/o/')
	mapfile -t dirs < <(cut -d / -f 1 <<<"$objects" | sort -u)
	# Only Kbuild knows which objects a configuration has. This leaves out those that are fresh.
	kbuild -n "${dirs[@]/%//}" >"$OBJ/.plan"
	mapfile -t goals < <(grep -oP ' -c -o \K\S+' "$OBJ/.plan" | grep -xF "$objects" | sort -u)
	((${#goals[@]} == 0)) || kbuild -k "${goals[@]}"
	[[ -e $OBJ/kernel/bpf/stackmap.o ]] || die "Kbuild's plan has not been understood"
}

# compile_machine NAME ARCH OPTION...
compile_machine()
{
	ARCH=$2 CROSS_COMPILE='' FLAVOUR='' OBJ=/build/obj/$1 \
		stage "compile for $1" "/build/log/kernel-$1.log" compile_shared_files "${@:3}"
}

# These have no unwinder, so all of the series' hooks are stubs.
MACHINES+=(arm32 no-mmu riscv powerpc)
machine_arm32()
{
	compile_machine arm32 arm MMU ARCH_MULTIPLATFORM ARCH_MULTI_V7 AEABI SMP HIGHMEM
}

machine_no_mmu()
{
	compile_machine no-mmu arm ARM_SINGLE_ARMV7M ARCH_STM32
}

machine_riscv()
{
	compile_machine riscv riscv MMU SMP
}

machine_powerpc()
{
	compile_machine powerpc powerpc PPC64 CPU_LITTLE_ENDIAN SMP
}

target_check_machines()
{
	local name

	for name in ${CHECK:-}; do
		[[ " ${MACHINES[*]} " == *" $name "* ]] ||
			die "CHECK=$name does not exist; choose from: ${MACHINES[*]}"
	done
	need_tree
	for name in ${CHECK:-${MACHINES[*]}}; do
		say "== $name"
		"machine_${name//-/_}"
	done
}
