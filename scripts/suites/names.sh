# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# tools/unwind/tests: where the tools find names, and the texts that they read.

arches=host

run()
{
	"$TREE/tools/unwind/tests/run.py"
}
