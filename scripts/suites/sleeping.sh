# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/testing/selftests/unwind/sleeping: /proc/PID/user_stack, and tools/unwind.

build()
{
	install_kselftests unwind/sleeping
	# The guest's Python library is only unpacked, and would be compiled at each start.
	cd "$OUT/install/unwind/sleeping" || return
	PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$OUT/bytecode \
		python3 -c 'import _colorize, locale, pstack, sampling, symbolize, traces'
}

run()
{
	LC_ALL=C PYTHONPYCACHEPREFIX=$OUT/bytecode "$OUT/install/run_kselftest.sh"
}
