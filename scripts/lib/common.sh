# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What all scripts share: messages, logs, locks, package lists, architectures.

readonly ALL_ARCHES="x86_64 arm64 s390"
readonly KERNEL_VERSION=7.3
readonly DEBIAN_SUITE=forky

# Progress goes to stderr, so that stdout holds only a command's result.
say()
{
	printf '%s\n' "$*" >&2
}

die()
{
	say "error: $*"
	exit 1
}

# The user's name for a path in the toolchain root.
host_path()
{
	case $1 in
	/build/*) printf '%s\n' "$HOST_WORK/${1#/build/}" ;;
	/checkout/*) printf '%s\n' "$CHECKOUT/${1#/checkout/}" ;;
	*) printf '%s\n' "$1" ;;
	esac
}

# stage TITLE LOG COMMAND...: run a long step with its output in LOG.
stage()
{
	local title=$1 log=$2 start=$SECONDS status
	shift 2

	say "  $title"
	mkdir -p "${log%/*}"
	: >"$log"
	# The pipe closes when the step ends, however it ends, and stops the
	# progress lines. Testing the pipeline would switch off "set -e" in it.
	set +e
	(set -e; "$@" </dev/null >>"$log" 2>&1; exit) |
		while read -rt 30 || (($? > 128)); do
			say "  $title: $((SECONDS - start)) s, $(tail -n 1 "$log" | tr -s ' ' | cut -c -60)"
		done
	status=${PIPESTATUS[0]}
	set -e
	if ((status)); then
		tail -n 40 "$log" >&2
		die "$title failed; the log is $(host_path "$log")"
	fi
}

# lock FILE WHAT: hold a lock until the calling (sub)shell exits.
lock()
{
	local fd

	mkdir -p "${1%/*}"
	exec {fd}>"$1"
	if ! flock -n "$fd"; then
		say "  waiting for another run that uses $2"
		flock "$fd"
	fi
}

# missing_packages ROOT LIST...: what the lists name and ROOT does not have yet.
missing_packages()
{
	local have=$1/.packages
	shift

	[[ -e $have ]] || have=/dev/null
	grep -hsvxFf "$have" "$@" || true
}

# The flavours "server" and "server-*" have a guest root of their own, on a disk.
server_flavour()
{
	[[ ${FLAVOUR:-} == server || ${FLAVOUR:-} == server-* ]]
}

# select_arch NAME: set ARCH to the kernel's spelling, and what follows from it.
select_arch()
{
	case $1 in
	x86_64 | x86-64 | amd64 | x86)
		ARCH=x86_64 DEBIAN_ARCH=amd64 CROSS_COMPILE=
		IMAGE=arch/x86/boot/bzImage ;;
	arm64 | aarch64)
		ARCH=arm64 DEBIAN_ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
		IMAGE=arch/arm64/boot/Image ;;
	s390 | s390x)
		ARCH=s390 DEBIAN_ARCH=s390x CROSS_COMPILE=s390x-linux-gnu-
		IMAGE=arch/s390/boot/bzImage ;;
	*)
		die "ARCH=$1 is not supported; choose from: $ALL_ARCHES" ;;
	esac
	TARGET=$ARCH${FLAVOUR:+-$FLAVOUR}
	OBJ=/build/obj/$TARGET
	GUEST_ROOT=/cache/guest/$ARCH
	! server_flavour || GUEST_ROOT+=-server
	GUEST_ROOT+=${ROOT:+-$ROOT}
}
