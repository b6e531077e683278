# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Each method that the kernel was built with gives whole traces through perf. For
# kernels that lack a method, on which the selftests cannot pass.

on_request=yes

build()
{
	make -s -C "$TREE/tools/testing/unwind/bench" O="$OUT" CROSS_COMPILE="$CROSS_COMPILE" samples
}

run()
{
	local method program want got count=0

	echo 512 >/proc/sys/kernel/perf_event_max_stack
	echo 1..4
	for method in sframe eh_frame code fp; do
		program=$OUT/sample_cost_tables want=whole got=refused
		if [[ $method == fp ]]; then
			program=$OUT/sample_cost_fp
		elif ! grep -q "^CONFIG_UNWIND_USER_${method^^}=y" "$OBJ/.config"; then
			want=refused
		fi

		if echo $method 2>/dev/null >/proc/sys/kernel/unwind_user_methods; then
			"$program" depth 40 >/dev/null && got=whole || got=short
		fi
		[[ $got == "$want" ]] || printf 'not '
		echo "ok $((++count)) $method: $got"
	done
}
