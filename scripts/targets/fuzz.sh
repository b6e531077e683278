# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make fuzz.

target_fuzz()
{
	[[ ${FUZZ_SECONDS:-1} =~ ^[1-9][0-9]*$ ]] ||
		die "FUZZ_SECONDS=$FUZZ_SECONDS is not a number of seconds"
	need_tree
	say "  the corpus and any finding go to $(host_path /build/suites/host-harness/fuzz)"
	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O=/build/suites/host-harness fuzz
}
