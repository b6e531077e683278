#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: count.sh SPEED FILE...
#
# Make the comparisons of the program SPEED in callgrind's instructions.
set -euo pipefail

lookups=$(awk '$2 == "NR_ADDRESSES" { print $3 }' "$(dirname "$0")/speed.c")

valgrind --quiet --tool=callgrind --collect-atstart=no --combine-dumps=yes \
	--callgrind-out-file="$1.callgrind" "$@" >/dev/null

awk -v lookups="$lookups" '
	sub(/^desc: Trigger: Client Request: /, "") { title = $0 }
	$1 == "totals:" && title {
		count = $2 / lookups
		if (title == "ours")
			ours = count
		else
			printf "%s %.0f instructions; ours %.0f; ratio %.1f\n",
			       title, count, ours, count / ours
		title = ""
	}' "$1.callgrind"
