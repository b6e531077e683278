# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One boot of our kernel in QEMU. scripts/guest/init is the other end.

readonly KERNEL_TROUBLE='WARNING:|BUG:|kernel BUG|Oops|Kernel panic|UBSAN:|detected stall|blocked for more than'

# Otherwise QEMU interrupts only between blocks of instructions, and a timer hardly ever hits a
# prologue or an epilogue. An instruction takes 8 ns, which is about the speed of plain emulation.
# shellcheck disable=SC2034
readonly SAMPLE_ANYWHERE="-icount shift=3,sleep=off"

need_guest()
{
	need_guest_root
	! server_flavour || need_guest_disk
	if [[ ${DEB:-} ]]; then
		unpack_package
	else
		need_kernel
	fi
}

# Only /etc, a shell and the modules for 9p: the rest of the guest root comes over 9p.
# A server has its /etc on the disk.
make_initramfs()
(
	dir=$(mktemp -d)
	cd "$dir" || exit
	mkdir busybox
	cp "$GUEST_ROOT/usr/bin/busybox" busybox/
	if server_flavour; then
		cp /checkout/scripts/guest/init-disk init
		cp /checkout/scripts/guest/init next-init
	else
		cp /checkout/scripts/guest/init init
		cp -a "$GUEST_ROOT/etc" ${BOOT_MODULES:+"$BOOT_MODULES"} .
		find "$GUEST_ROOT" -maxdepth 1 -type l -exec cp -a -t . {} +
	fi
	find . | cpio --quiet -o -H newc -R 0:0
	rm -rf "$dir"
)

# Append to the caller's "qemu" array. export_dir TAG DIRECTORY [OPTIONS]
export_dir()
{
	qemu+=(-fsdev "local,id=$1,path=$2,security_model=none,multidevs=remap${3:+,$3}"
	       -device "virtio-9p-$bus,fsdev=$1,mount_tag=$1")
}

# Append to the caller's "qemu" array the root, the swap space and a blank disk for
# tests, in the order of their names. What the guest writes ends with the boot.
attach_disks()
{
	local disk blank=file.driver=null-co,file.size=1G,file.read-zeroes=on

	for disk in "file=$GUEST_ROOT.ext4" $blank $blank; do
		qemu+=(-drive "$disk,format=raw,if=virtio,snapshot=on")
	done
}

# qemu_command JOB: set the caller's "qemu" array.
qemu_command()
{
	local console bus extra

	# With a thread for each CPU, an x86 guest that patches its own text can still
	# run a breakpoint after its removal, and oops.
	case $ARCH in
	x86_64) qemu=(qemu-system-x86_64 -cpu max -accel "tcg,thread=single") console=ttyS0 bus=pci ;;
	arm64) qemu=(qemu-system-aarch64 -M virt -cpu "max,pauth-impdef=on") console=ttyAMA0 bus=device ;;
	s390) qemu=(qemu-system-s390x -cpu max) console=ttysclp0 bus=ccw ;;
	esac
	qemu+=(-smp 2 -m 2G -nodefaults -display none -no-reboot
	       -kernel "${BOOT_IMAGE:-$OBJ/$IMAGE}" -initrd "$1/initramfs"
	       -append "console=$console panic=-1 oops=panic loglevel=5 ${KERNEL_ARGS:-}")
	if server_flavour; then
		attach_disks
	else
		export_dir usr "$GUEST_ROOT/usr" readonly=on
	fi
	export_dir build /build readonly=on
	export_dir checkout /checkout readonly=on
	export_dir job "$1"
	[[ -z ${SHARE:-} ]] || export_dir share /share
	read -ra extra <<<"${QEMU_ARGS:-}"
	qemu+=("${extra[@]}")
}

# run_qemu JOB: run the caller's "qemu" array and relay the command's output.
run_qemu()
{
	local pid status=0

	timeout --foreground -k 10 "${TIMEOUT:-0}" "${qemu[@]}" -serial "file:$1/console" \
		</dev/null 2>"$1/qemu" &
	pid=$!
	tail -c +1 -f -s 0.2 --pid=$pid "$1/stderr" >&2 &
	tail -c +1 -f -s 0.2 --pid=$pid "$1/stdout" || kill $pid
	wait $pid || status=$?
	wait $!
	return $status
}

# boot_guest JOB COMMAND
#
# Run a bash command, or an interactive shell if it is empty. The directory JOB
# is made anew and is /job in the guest. Returns the command's status, or 125
# with the cause in JOB/trouble if the kernel complained or gave no status.
boot_guest()
{
	local job=$1 qemu status=0 trouble=

	rm -rf "$job"
	mkdir -p "$job"
	touch "$job"/{stdout,stderr,console,qemu}
	make_initramfs >"$job/initramfs"
	printf %s "$2" >"$job/command"
	date +%s >"$job/date"
	qemu_command "$job"
	if [[ $2 ]]; then
		run_qemu "$job" || status=$?
	else
		timeout --foreground "${TIMEOUT:-0}" "${qemu[@]}" -serial chardev:tty \
			-chardev "stdio,id=tty,signal=off,logfile=$job/console" || status=$?
	fi
	rm "$job/initramfs"

	if grep -aqE "$KERNEL_TROUBLE" "$job/console"; then
		trouble="the kernel reported: $(grep -aEm 1 "$KERNEL_TROUBLE" "$job/console" | tr -d '\r')"
		grep -aE -A 50 "$KERNEL_TROUBLE" "$job/console" | sed -n 1,80p >&2
	elif ((status == 124)); then
		trouble="time-out after $TIMEOUT s"
	elif [[ ! -s $job/status ]]; then
		trouble="the guest stopped without a result"
		tail -qn 20 "$job/console" "$job/qemu" >&2
	fi
	if [[ $trouble ]]; then
		echo "$trouble" >"$job/trouble"
		say "error: $trouble; the console's log is $(host_path "$job/console")"
		return 125
	fi
	return "$(<"$job/status")"
}
