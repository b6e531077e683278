# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The scripts that judge measurements fail when they should.

readonly REPORT=/checkout/scripts/report

# judges_figures STATUS PATTERN LINE...
judges_figures()
{
	printf '%s\n' "${@:3}" >figures
	expect "$1" "$2" $REPORT/bench.py figures
}

test_bench_misses_a_renamed_figure()
{
	local run=("ran.stack 1" "has.immediate 1")

	judges_figures 0 'kernel stack .* 1,000 .* met' "${run[@]}" "stack.bytes 1000"
	judges_figures 1 'has not measured stack.bytes' "${run[@]}" "stack.size 1000"
	judges_figures 0 '== figures' "ran.stack 1"
	judges_figures 1 'has not measured hostile' "ran.hostile 1" "has.immediate 1"
}

test_bench_fails_beyond_a_bound()
{
	judges_figures 1 'stack.bytes is 2,049' "stack.bytes 2049"
	judges_figures 1 'hostile.a is 300,001' "hostile.a 300001" "hostile.a.frames 1"
	expect 0 '^not ok 1 hostile.a' $REPORT/bounds.py figures
}

# judges_audit PATTERN LINE...: those, among enough right stacks and true claims.
judges_audit()
{
	local entry

	entry=$(readelf --file-header /usr/bin/true | awk '/Entry/ { print $4 }')
	{
		yes 'tid=1 copy=2 from=0 to=1 verdict=right lost=0 reason=0 unchecked=0' | head -n 100
		echo "claims=10000 end=/usr/bin/true+$entry"
		printf '%s\n' "${@:2}"
	} >program.audit
	expect 0 "$1" $REPORT/audit.py '' program.audit
}

test_audit_allows_no_wrong_stack_and_one_false_claim_in_10000()
{
	local stop='tid=1 copy=2 from=0 to=1 at=x+0x1 lost=0 reason=0'

	judges_audit '^ok 1 ' "$stop unchecked=1 verdict=short" 'claims=1 end=[anonymous]+0x1'
	[[ $(<output) != *'not ok'* ]]
	judges_audit '^not ok .* is wrong' "$stop unchecked=1 verdict=wrong"
	judges_audit '^not ok .* is short' "$stop unchecked=0 verdict=short"
	judges_audit '^not ok .* 2 of 10,002' 'claims=2 end=/usr/bin/true+0x1'
}

test_bench_wants_a_steady_state_only_if_it_was_measured()
{
	local phase figure run=("ran.programs 1")

	for phase in ours old; do
		for figure in mean worst depth samples whole; do
			run+=("program.go.$phase.$figure 100")
		done
	done
	run+=("program.go.outermost 100" "program.go.checked 100")
	judges_figures 0 '^go ' "${run[@]}"
	judges_figures 1 'has not measured program.go.steady.mean' "${run[@]}" "has.steady_state 1"
}
