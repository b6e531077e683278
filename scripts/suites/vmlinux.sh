# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2329
#
# The frame tables of an arm64 kernel: what they say, what they cover and what they cost.

arches=arm64
no_boot=yes
KERNEL_ARGS+=" frame_table.dyndbg=+p"

# The kernel makes its tables when it runs, so fetch them from a boot.
build()
{
	boot_guest "$OUT/boot" "set -e
		cat /sys/kernel/debug/frame_table >/job/table
		sed 's|^|$OBJ/|; s/o$/ko/' $OBJ/modules.order | xargs -rn 1 insmod
		dmesg >/job/dmesg"
}

run()
{
	local modules number=0

	# check DESCRIPTION COMMAND...
	check()
	{
		"${@:2}" 2>&1 | sed 's/^/# /'
		((PIPESTATUS[0] == 0)) || printf 'not '
		echo "ok $((++number)) $1"
	}

	# The value, section and name of each function.
	functions_in()
	{
		readelf --wide --syms "$@" | awk '$4 == "FUNC" && $7 != "UND" { print $2, $7, $8 }'
	}

	# Every function in the assembly of these folders, but for one that has no CFI.
	covers_assembly()
	{
		local objects text address name count=0 missing=0

		mapfile -t objects < <(grep -rlsE '^source_.*\.S$' --include='.*.o.cmd' \
			"$OBJ"/{arch/arm64/{lib,crypto},lib/{crc,crypto}/arm64} |
			sed -E 's|/\.([^/]*)\.cmd$|/\1|')
		text=$("${CROSS_COMPILE}nm" "$OBJ/vmlinux" | awk '$3 == "_stext" { print $1 }')
		while read -r address _ name; do
			((++count))
			grep -qE "^($(printf %x $((0x$address - 0x$text)))) \1 regs" "$OUT/boot/table" ||
				echo "$name has no rows ($((++missing)))"
		done < <(functions_in "$OBJ/vmlinux" | awk 'NR == FNR { wanted[$3]; next } $3 in wanted' \
			<(functions_in "${objects[@]}" "$OBJ/arch/arm64/mm/cache.o" |
			  grep -vE ' (sm3_neon_transform|__(ashl|ashr|lshr)ti3)$') - | sort -uk 1,1)
		echo "$count functions in assembly"
		((count && !missing))
	}

	# is_small FILE...: their tables take at most 6% of their .text, rounding included.
	is_small()
	{
		local file name text table all_text=0 all_tables=0

		for file; do
			name=$(basename "$file" .ko | tr - _)
			text=$("${CROSS_COMPILE}size" -A "$file" | awk '$1 == ".text" { print $2 }')
			table=$(grep -oP "frame table: $name: \K\d+" "$OUT/boot/dmesg") || return
			echo "$name: $table bytes for $text of .text"
			((all_text += text, all_tables += table))
		done
		((100 * all_tables <= 6 * all_text))
	}

	# Assembly has none, and is a small part of any of these files.
	have_debug_frame()
	{
		local file functions entries

		for file; do
			functions=$(functions_in "$file" | sort -uk 1,2 | wc -l)
			entries=$(readelf --debug-dump=frames "$file" |
				  sed -n '/^Contents of the .debug_frame/,/^Contents/p' | grep -c ' FDE ')
			echo "${file##*/}: $entries entries for $functions functions"
			((100 * entries >= 95 * functions)) || return
		done
	}

	mapfile -t modules < <(sed "s|^|$OBJ/|; s/o$/ko/" "$OBJ/modules.order")

	# The KUnit chain has wrong CFI on purpose. The Falkor workaround changes x30 in
	# inline assembly, which the unwinder notices. In the last function, clang 21 reports
	# a release of stack one instruction late, while x30 has the return address anyway.
	check "the table of vmlinux agrees with its code" env CROSS_COMPILE="$CROSS_COMPILE" \
		"$TREE/arch/arm64/tools/check-frame-table.py" "$OBJ/vmlinux" "$OUT/boot/table" \
		chain_ qcom_link_stack_sanitisation arm_smccc_hypervisor_has_uuid
	check "it covers the assembly" covers_assembly
	check "it is small" is_small "$OBJ/vmlinux"
	((${#modules[@]} == 0)) || check "so are those of modules" is_small "${modules[@]}"
	if grep -q ^CONFIG_DEBUG_INFO=y "$OBJ/.config"; then
		check "debuggers have .debug_frame" have_debug_frame "$OBJ/vmlinux" "${modules[@]}"
	fi
	echo "1..$number"
}
