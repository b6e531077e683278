# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The cases of selftests/unwind/server that depend on the file system, with their tables on each
# of several, on a slow disk. For make check-machines.

arches=x86_64
on_request=yes
time_limit=1800
FLAVOUR=server-storage
FRAGMENTS="configs/server.config ${FRAGMENTS:-}"
QEMU_ARGS+=" -drive file.driver=null-co,file.size=1G,file.read-zeroes=on,format=raw,if=virtio"
QEMU_ARGS+=,snapshot=on,throttling.iops-write=50

build()
{
	install_kselftests "unwind/server unwind/stress"
}

run()
{
	local disk=/dev/vdd count=0 export=/run/export
	local cases=(cold_disk bind_mount rewritten_{with_same_times,while_open}
		     rewritten_by_{copy_file_range,asynchronous_direct_io})

	# run_program NAME COMMAND...
	run_program()
	{
		local result=ok

		"${@:2}" >/tmp/output 2>&1 || result="not ok"
		sed 's/^/# /' /tmp/output
		echo "$result $((++count)) $1"
	}

	# How often a write reaches the one function that has a barrier for the tracer's sake.
	count_barriers()
	(
		cd /sys/kernel/tracing || return
		echo __filemap_end_watch >set_ftrace_filter || return
		echo function >current_tracer
		echo written >/tmp/file
		grep -c __filemap_end_watch trace || true
		echo nop >current_tracer
	)

	# run_cases FILE-SYSTEM CASE...
	run_cases()
	{
		run_program "$1" ./server "${@:2}"
		run_program "$1, stress" ../stress/short.sh
		umount /var/tmp
	}

	cd "$OUT/install/unwind/server" || return
	printf 'TAP version 13\n1..12\n'
	run_program "no barrier in write() before the first tracer" test "$(count_barriers)" = 0

	mke2fs -q -t ext4 -b 4096 -E nodiscard,lazy_journal_init $disk 64M >&2
	mount -o noinit_itable $disk /var/tmp
	run_cases ext4 "${cases[@]}" new_attributes_keep_the_rules
	run_program "a barrier from then on" test "$(count_barriers)" -gt 0

	mkfs.btrfs -qfK $disk >&2
	mount $disk /var/tmp
	run_cases btrfs "${cases[@]}" new_attributes_keep_the_rules

	mkfs.xfs -qfK $disk
	mount $disk /var/tmp
	run_cases xfs "${cases[@]}" new_attributes_keep_the_rules

	mkfs.f2fs -qf -t 0 $disk >&2
	mount $disk /var/tmp
	run_cases f2fs "${cases[@]}" new_attributes_keep_the_rules rewritten_by_f2fs_move_range

	# The server is this guest, which has no network but loopback.
	mkdir -p $export /run/rpcbind /var/lib/nfs
	touch /var/lib/nfs/{etab,rmtab}
	echo _rpc:x:101:65534::/run/rpcbind:/bin/false >>/etc/passwd
	mount $disk $export
	mount -t nfsd nfsd /proc/fs/nfsd
	rpcbind
	exportfs -i -o rw,no_root_squash,no_subtree_check,fsid=1 127.0.0.1:$export
	rpc.nfsd --host 127.0.0.1 2
	rpc.mountd
	mount -t nfs -o vers=3,nolock,tcp 127.0.0.1:$export /var/tmp
	UNWIND_NFS_EXPORT=$export run_cases nfs "${cases[@]}" rewritten_on_server{,_and_evicted}
}
