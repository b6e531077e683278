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

MACHINES+=(pseudo-nmi)
machine_pseudo_nmi()
{
	QEMU_ARGS="-M gic-version=3" KERNEL_ARGS=irqchip.gicv3_pseudo_nmi=1 \
		stress_machine "dmesg | grep -q 'PMU driver.*using NMIs'"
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
