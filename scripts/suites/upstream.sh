# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The kernel's own ftrace and perf_events selftests. Some cannot pass in this guest,
# so compare the results with those of FLAVOUR=unpatched.

arches=x86_64
on_request=yes
time_limit=7200

build()
{
	install_kselftests "ftrace perf_events"
}

run()
{
	# ftracetest writes its logs beside itself.
	cp -r "$OUT/install" /tmp
	LC_ALL=C /tmp/install/run_kselftest.sh --override-timeout 7200
}
