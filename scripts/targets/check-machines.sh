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

# With no hardware access flag, the first access to a page after fork() faults.
MACHINES+=(no-hw-af)
machine_no_hw_af()
{
	QEMU_ARGS="-cpu cortex-a72" test_machine arm64 "selftests short-stress"
}

MACHINES+=(numa)
machine_numa()
{
	local node args=

	for node in 0 1; do
		args+=" -object memory-backend-ram,id=ram$node,size=1G"
		args+=" -numa node,memdev=ram$node,cpus=$node"
	done
	QEMU_ARGS=$args test_machine arm64 "selftests short-stress"
}

MACHINES+=(pseudo-nmi)
machine_pseudo_nmi()
{
	QEMU_ARGS="-M gic-version=3" KERNEL_ARGS=irqchip.gicv3_pseudo_nmi=1 \
		test_machine arm64 "selftests short-stress"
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
