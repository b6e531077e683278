# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The decoders, built in user space and compared with other decoders.

arches=host

run()
{
	make -s -C "$TREE/tools/testing/unwind" -j"$(nproc)" O="$OUT" check
}
