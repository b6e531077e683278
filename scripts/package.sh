# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make deb, and DEB=, which boots the kernel of such a package.

# What the series adds to a user's configuration.
series_options()
{
	wanted_options | grep -E '^CONFIG_(PERF_EVENTS|UNWIND_(USER|KERNEL)_\w+)='
}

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

configure_package()
{
	local other

	mkdir -p "$OBJ"
	if [[ -f /tmp/config ]]; then
		zcat -f /tmp/config >"$OBJ/.config"
		grep -aq '^CONFIG_' "$OBJ/.config" || die "CONFIG=$CONFIG is not a kernel configuration"
		other=$(sed -En 's|^# Linux/(\w+) .* Kernel Configuration$|\1|p' "$OBJ/.config")
		[[ -z $other || $other == "${ARCH%_64}" || $other == "$ARCH" ]] ||
			die "CONFIG=$CONFIG is for $other, not for ARCH=$ARCH"
		forget_missing_keys
	else
		stage "make $CONFIG" "/build/log/config-$TARGET.log" kbuild "$CONFIG"
	fi
	stage "add the series' options" "/build/log/config-$TARGET.log" \
		merge_options "$(series_options)"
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

# Point BOOT_IMAGE at the kernel in the user's package.
unpack_package()
{
	local arch

	arch=$(dpkg-deb --field /tmp/deb Architecture 2>/dev/null) || die "DEB=$DEB is not a package"
	[[ $arch == "$DEBIAN_ARCH" ]] || die "DEB=$DEB is for $arch, not for ARCH=$ARCH"
	BOOT_IMAGE=/tmp/vmlinuz
	dpkg-deb --fsys-tarfile /tmp/deb | tar -xO --wildcards './boot/vmlinu[xz]-*' \
		>$BOOT_IMAGE 2>/dev/null || die "DEB=$DEB has no kernel"
}
