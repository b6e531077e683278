# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The workbench itself. Its tests call make, which boots guests of its own.

arches=x86_64
no_boot=yes
time_limit=1800

run()
{
	if [[ ${KERNEL_SRC:-} ]]; then
		printf '1..1\nok 1 workbench # SKIP its calls to make cannot share KERNEL_SRC\n'
		return
	fi
	OBJ=$OBJ /checkout/scripts/tests/run
}
