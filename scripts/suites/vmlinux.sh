# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The SFrame table of arm64's vmlinux, compared with its disassembly.

arches=arm64
no_boot=yes

# The KUnit chain has wrong CFI on purpose. The Falkor workaround changes x30 in
# inline assembly, which the unwinder notices.
run()
{
	echo 1..1
	CROSS_COMPILE=$CROSS_COMPILE "$TREE/arch/arm64/tools/check-sframe.py" "$OBJ/vmlinux" \
		chain_ qcom_link_stack_sanitisation 2>&1 | sed 's/^/# /'
	((PIPESTATUS[0] == 0)) || printf 'not '
	echo "ok 1 the table of vmlinux agrees with its code"
}
