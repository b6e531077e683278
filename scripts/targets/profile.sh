# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make profile and make demo. Both leave their files in the checkout's out/.

readonly DEFAULT_WORKLOADS="python3 bash xz"

# keep_output JOB DIRECTORY: replace DIRECTORY by what the guest left in /job/out.
keep_output()
{
	rm -rf "$2"
	mkdir -p "${2%/*}"
	mv "$1/out" "$2"
}

# flame_graph DIRECTORY TITLE FOLDED...
flame_graph()
{
	cat "${@:3}" | perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl \
		--title "$2" --hash --minwidth 2 >"$1/flamegraph.svg"
	echo "The flame graph, with perf.data and the folded stacks beside it:"
	host_path "$1/flamegraph.svg"
}

target_profile()
{
	local job=/build/run/$TARGET out=/checkout/out/profile-$TARGET status=0

	[[ ${CMD:-} ]] || die "say what to profile: make profile CMD='...'"
	need_tree
	need_guest
	boot_guest "$job" "/checkout/scripts/guest/record /job/out fp,defer bash -c ${CMD@Q}" ||
		status=$?
	[[ -e $job/out/samples ]] || die "the guest made no profile"
	keep_output "$job" "$out"
	scripts/report/profiles.py "$GUEST_ROOT" profile "$out"
	flame_graph "$out" "User stacks on $ARCH" "$out/stacks.folded"
	return $status
}

build_sframe_workload()
{
	"${CROSS_COMPILE}gcc" -O2 -fomit-frame-pointer -Wa,--gsframe -I"$TREE/scripts/include" \
		-o "$OBJ/kallsyms-sframe" "$TREE/scripts/kallsyms.c"
}

target_demo()
{
	local job=/build/run/$TARGET out=/checkout/out/demo-$TARGET all name workloads directories

	all=$(sed -n 's/^workload_\(.*\)()$/\1/p' scripts/guest/demo | xargs)
	[[ ${WORKLOAD:-} != all ]] || WORKLOAD=$all
	read -ra workloads <<<"${WORKLOAD:-$DEFAULT_WORKLOADS}"
	for name in "${workloads[@]}"; do
		[[ " $all " == *" $name "* ]] || die "WORKLOAD=$name does not exist; choose from: all $all"
	done
	need_tree
	need_guest
	[[ ${workloads[*]} != *sframe* ]] ||
		stage "build kallsyms with SFrame" /build/log/demo.log build_sframe_workload
	: "${DURATION:=4}" "${TIMEOUT:=$((${#workloads[@]} * (600 + 60 * DURATION)))}"
	boot_guest "$job" "OBJ=$OBJ /checkout/scripts/guest/demo $DURATION ${workloads[*]}"
	keep_output "$job" "$out"
	directories=("${workloads[@]/#/$out/}")
	scripts/report/profiles.py "$GUEST_ROOT" demo "${directories[@]}"
	flame_graph "$out" "Debian's programs on $ARCH, traced by the kernel" \
		"${directories[@]/%//fp,defer/stacks.folded}"
}
