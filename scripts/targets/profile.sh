# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make profile, make offcpu and make demo. All leave their files in the checkout's out/.

readonly DEFAULT_WORKLOADS="python3 bash xz"
readonly SERVER_WORKLOADS="x264 dav1d nginx postgres luajit"

# keep_output JOB DIRECTORY: replace DIRECTORY by what the guest left in /job/out.
keep_output()
{
	rm -rf "$2"
	mkdir -p "${2%/*}"
	mv "$1/out" "$2"
}

# flame_graph DIRECTORY TITLE [OPTION...]: of the folded stacks on stdin.
flame_graph()
{
	perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl \
		--title "$2" --hash --minwidth 2 "${@:3}" >"$1/flamegraph.svg"
	echo "The flame graph, with the recording and the folded stacks beside it:"
	host_path "$1/flamegraph.svg"
}

# The argument of perf's --call-graph that DEFER asks for.
chosen_call_graph()
{
	case ${DEFER:-0} in
	0) echo fp ;;
	1) echo fp,defer ;;
	*) die "DEFER=$DEFER is neither 0 nor 1" ;;
	esac
}

# choose_auditor DEFAULT: set AUDITOR for scripts/guest/record, as AUDIT asks.
choose_auditor()
{
	case ${AUDIT:-$1} in
	0) AUDITOR= ;;
	1) AUDITOR=/build/suites/$ARCH-auditor/audit ;;
	*) die "AUDIT=$AUDIT is neither 0 nor 1" ;;
	esac
}

need_auditor()
{
	[[ -z ${AUDITOR:-} ]] || stage "build the auditor" /build/log/auditor.log \
		make -C "$TREE/tools/testing/unwind/audit" O="${AUDITOR%/*}" \
		CROSS_COMPILE="$CROSS_COMPILE"
}

# profile_command MAKE-TARGET RECORD-OPTION TITLE [FLAME-GRAPH-OPTION...]
profile_command()
{
	local job=/build/run/$TARGET out=/checkout/out/$1-$TARGET call_graph status=0

	[[ ${CMD:-} ]] || die "say what to profile: make $1 CMD='...'"
	call_graph=$(chosen_call_graph)
	need_tree
	need_guest
	need_auditor
	need_debug_files
	boot_guest "$job" "AUDITOR=${AUDITOR:-} /checkout/scripts/guest/record $2 /job/out \
		$call_graph bash -c ${CMD@Q}" || status=$?
	[[ -e $job/out/samples ]] || die "the guest made no profile"
	keep_output "$job" "$out"
	scripts/report/profiles.py "$GUEST_ROOT" "$1" "$out"
	flame_graph "$out" "${@:3}" <"$out/stacks.folded"
	return $status
}

target_profile()
{
	choose_auditor 1
	profile_command profile --ends "User stacks on $ARCH"
}

# One sample can stand for most of the time here, so it is worth waiting for cold tables.
target_offcpu()
{
	: "${DEFER:=1}"
	profile_command offcpu --off-cpu "Time spent blocked on $ARCH" --countname us --colors io
}

build_sframe_workload()
{
	"${CROSS_COMPILE}gcc" -O2 -fomit-frame-pointer -Wa,--gsframe -I"$TREE/scripts/include" \
		-o "$OBJ/kallsyms-sframe" "$TREE/scripts/kallsyms.c"
}

target_demo()
{
	local job=/build/run/$TARGET out=/checkout/out/demo-$TARGET all name workloads directories
	local call_graphs="old dwarf fp+" chosen

	chosen=$(chosen_call_graph)
	choose_auditor 0
	[[ $chosen == fp ]] || call_graphs+=" $chosen"
	all=$(sed -n 's/^workload_\(.*\)()$/\1/p' scripts/guest/workloads.sh | xargs)
	server_flavour || all=${all/ $SERVER_WORKLOADS/}
	[[ ${WORKLOAD:-} != all ]] || WORKLOAD=$all
	read -ra workloads <<<"${WORKLOAD:-$DEFAULT_WORKLOADS}"
	for name in "${workloads[@]}"; do
		[[ " $all " == *" $name "* ]] || die "WORKLOAD=$name does not exist; choose from: all $all"
	done
	need_tree
	need_guest
	need_auditor
	need_debug_files
	[[ ${workloads[*]} != *sframe* ]] ||
		stage "build kallsyms with SFrame" /build/log/demo.log build_sframe_workload
	: "${DURATION:=4}" "${TIMEOUT:=$((${#workloads[@]} * (600 + 60 * DURATION)))}"
	QEMU_ARGS="$SAMPLE_ANYWHERE ${QEMU_ARGS:-}"
	boot_guest "$job" "OBJ=$OBJ AUDITOR=$AUDITOR /checkout/scripts/guest/demo $DURATION \
		'$call_graphs' ${workloads[*]}"
	keep_output "$job" "$out"
	directories=("${workloads[@]/#/$out/}")
	scripts/report/profiles.py "$GUEST_ROOT" demo "${directories[@]}"
	cat "${directories[@]/%//fp/stacks.folded}" |
		flame_graph "$out" "Debian's programs on $ARCH, from plain perf record -g"
}
