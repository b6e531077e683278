# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The walker, built in user space and fuzzed briefly.

arches=host

run()
{
	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O="$OUT" check-walk
}
