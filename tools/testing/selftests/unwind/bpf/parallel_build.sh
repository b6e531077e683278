#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A system-wide "perf record -g" of a parallel build has whole stacks. Its processes
# are short-lived, and nothing is done to have their tables in memory beforehand.
# shellcheck disable=SC2016,SC2317,SC2329

# shellcheck source=/dev/null
. "$(dirname "$(realpath "$0")")/../../kselftest/ktap_helpers.sh"

readonly PERCENT=98 ENOUGH=300 MAX_STACK=512
readonly SYSCTL=/proc/sys/kernel/perf_event_max_stack

# An entry point calls its first function within this many bytes.
readonly ENTRY_SIZE=64

write_project()
{
	local name

	for name in a b c d; do
		cat >$name.c <<-END
			#include <stdio.h>
			void $name(double *v, int n)
			{
				for (int i = 1; i < n; i++)
					for (int j = 0; j < i; j++)
						v[i] += v[j] * printf("%d %f\n", i, v[j]);
			}
		END
	done
	printf 'lib.so: a.o b.o c.o d.o\n\tgcc -shared -o $@ $^\n' >Makefile
}

# One line for each sample with a user stack: its last frame's file and offset. In
# execve() and in its exit, a task has no user stack any more, or none yet.
last_frames()
{
	perf script -i perf.data --no-inline --max-stack $MAX_STACK -F tid,ip,sym,dso,dsoff | awk '
		/kernel\.kallsyms/ { gone += $2 == "do_exit" || $2 == "bprm_execve"; next }
		/^\t/ { last = $NF; next }
		{ if (last && !gone) print last; last = gone = "" }' | tr -d '()'
}

# is_entry FILE OFFSET: by the ELF headers, since a distribution strips its symbols.
is_entry()
{
	local type offset address size entry

	while read -r type offset address _ size _; do
		case $type in
		Entry) entry=$address ;;
		LOAD) (($2 < offset || $2 >= offset + size)) ||
			return $(($2 - offset + address < entry ||
				  $2 - offset + address >= entry + ENTRY_SIZE)) ;;
		esac
	done < <(readelf -lW "$1" 2>/dev/null)
	return 1
}

stacks_are_whole()
{
	local count frame all=0 whole=0 shown=0

	write_project
	perf record --quiet --no-buildid --no-bpf-event -m 1024 -a -g -F 99 -o perf.data -- \
		make -s -j 4 CC=gcc CFLAGS='-O2 -fPIC' || return

	while read -r count frame; do
		((all += count))
		if [[ $frame == *+0x* ]] && is_entry "${frame%+*}" "${frame##*+}"; then
			((whole += count))
		elif ((shown++ < 10)); then
			ktap_print_msg "$count end at $frame"
		fi
	done < <(last_frames | sort | uniq -c | sort -rn)
	ktap_print_msg "$whole of $all stacks are whole"
	((all >= ENOUGH && 100 * whole >= PERCENT * all))
}

ktap_print_header
if ((EUID)) || ! type perf make gcc readelf &>/dev/null; then
	ktap_skip_all "This needs root, perf, make, gcc and readelf"
	exit "$KSFT_SKIP"
fi

scratch=$(mktemp -d) max_stack=$(<$SYSCTL)
trap 'echo "$max_stack" >$SYSCTL; rm -rf "$scratch"' EXIT
cd "$scratch" && echo $MAX_STACK >$SYSCTL || exit

ktap_set_plan 1
ktap_test_result "perf record -a -g of a parallel build" stacks_are_whole
ktap_finished
