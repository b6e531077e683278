# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make deb: the kernel's own Debian packages, from a user's configuration.

# A distribution's configuration names key files that only its own builds have.
forget_missing_keys()
{
	local option file

	for option in SYSTEM_TRUSTED_KEYS SYSTEM_REVOCATION_KEYS MODULE_SIG_KEY; do
		file=$(sed -n "s/^CONFIG_$option=\"\(.*\)\"\$/\1/p" "$OBJ/.config")
		[[ $file && $file != certs/signing_key.pem && ! -e $TREE/$file ]] || continue
		say "  there is no $file, so CONFIG_$option goes back to its default"
		sed -i "/^CONFIG_$option=/d" "$OBJ/.config"
	done
}

read_users_config()
{
	local other

	zstd -dcf /tmp/config 2>/dev/null | tr -d '\r' >"$OBJ/.config" ||
		die "CONFIG=$CONFIG cannot be read to its end"
	grep -aq '^CONFIG_' "$OBJ/.config" || die "CONFIG=$CONFIG is not a kernel configuration"
	other=$(sed -En 's|^# Linux/(\w+) .* Kernel Configuration$|\1|p' "$OBJ/.config")
	[[ -z $other || $other == "${ARCH%_64}" || $other == "$ARCH" ]] ||
		die "CONFIG=$CONFIG is for $other, not for ARCH=$ARCH"
}

# User stack traces are what the package is for. Only arm64 has the first option.
add_series_options()
{
	try_options CONFIG_UNWIND_KERNEL_SFRAME=y
	merge_options "$(printf 'CONFIG_%s=y\n' PERF_EVENTS \
		UNWIND_USER_{SFRAME,EH_FRAME,CODE,IMMEDIATE,REMOTE})"
}

# Options also change with the kernel's version and the toolchain, so show which did.
report_changes()
{
	local changes=/build/log/config-$TARGET.diff

	"$TREE/scripts/diffconfig" "$OBJ"/.config{.given,} >"$changes"
	say "  the changes to CONFIG=$CONFIG are in $(host_path "$changes")"
	! grep -qxE -e '-RUST y| RUST y -> n' "$changes" ||
		say "warning: the toolchain has no Rust, so CONFIG_RUST and its drivers are off"
}

configure_package()
{
	local log=/build/log/config-$TARGET.log

	mkdir -p "$OBJ"
	if [[ -f /tmp/config ]]; then
		read_users_config
	else
		stage "make $CONFIG" "$log" kbuild "$CONFIG"
	fi
	cp "$OBJ"/.config{,.given}
	forget_missing_keys
	stage "add the series' options" "$log" add_series_options
	report_changes
}

build_package()
{
	# The headers package would need the target's libssl.
	[[ -z $CROSS_COMPILE ]] || export DEB_BUILD_PROFILES=pkg.linux-upstream.nokernelheaders
	rm -f "$OBJ/.built" "$OBJ"/../linux-*.{deb,buildinfo,changes}
	kbuild LOCALVERSION=-unwind bindeb-pkg
}

target_deb()
{
	local out=/checkout/out/deb-$TARGET

	need_tree
	if [[ ${CONFIG:-} ]]; then
		TARGET+=-deb OBJ+=-deb
		configure_package
	else
		say "  without CONFIG, the kernel has drivers only for the workbench's guest"
		need_config
	fi
	stage "build the $TARGET packages" "/build/log/deb-$TARGET.log" build_package

	mkdir -p "$out"
	mv "$OBJ"/../linux-*.deb "$out"
	host_path "$(find "$out" -name 'linux-image-*.deb' ! -name '*-dbg_*' -printf '%T@ %p\n' |
		     sort -n | sed -n '$s/^[^ ]* //p')"
}
