# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Assembly, refresh, export and apply, on a kernel of two files.

tool()
{
	/checkout/scripts/series/tree.py "$PWD/repo" "$PWD/source" "$PWD/work" "$@"
}

# Two patches: the first brings a whole file, and each adds a line to one list.
small_series()
{
	mkdir -p source/kernel repo/{kernel,patches} work
	printf 'obj\nend\n' >source/kernel/Makefile
	seq 9 >source/kernel/other.c
	cp -a source work/linux
	echo ours >repo/kernel/new.c
	printf 'First\n\nWhy.\n---\nFile: kernel/\n' >repo/patches/100-first.patch
	printf 'Second\n' >repo/patches/200-second.patch
	printf 'Subject\n\nText.\n' >repo/patches/000-cover-letter.txt
	tool assemble
	echo second >>work/linux/kernel/Makefile
	tool refresh 200-second
	sed -i '1a first' work/linux/kernel/Makefile
	tool refresh 100-first
}

test_refresh_round_trip()
{
	small_series
	grep -qx +first repo/patches/100-first.patch
	grep -qx ' first' repo/patches/200-second.patch
	tool check
	cp -a repo before
	rm -r work/*
	cp -a source work/linux
	tool assemble
	holds work/linux/kernel/Makefile obj first end second
	holds work/linux/kernel/new.c ours
	tool refresh ""
	diff -r before repo
}

test_refresh_takes_only_the_named_files()
{
	small_series
	echo edit | tee -a work/linux/kernel/other.c >>work/linux/kernel/Makefile
	tool refresh 200-second kernel/other.c
	[[ $(grep -c '^+edit' repo/patches/200-second.patch) == 1 ]]
	holds work/linux/kernel/Makefile obj first end second edit
}

test_refresh_refuses_a_later_patch_s_lines()
{
	small_series
	cp -a repo before
	sed -i s/second/changed/ work/linux/kernel/Makefile
	expect 1 "changes or adjoins lines of a patch after" tool refresh 100-first
	diff -r before repo
}

test_an_adjoining_line_goes_in_by_hand()
{
	small_series
	sed -i '/^second/i between' work/linux/kernel/Makefile
	expect 1 "edit the diffs by hand" tool refresh 100-first
	echo +between >>repo/patches/100-first.patch
	sed -i '/^+second/i \ between' repo/patches/200-second.patch
	tool refresh ""
	tool check
	holds work/linux/kernel/Makefile obj first end between second
}

test_assembly_writes_only_what_changed()
{
	small_series
	touch -d 2001-01-01 work/linux/kernel/*
	echo more >>repo/kernel/new.c
	tool assemble
	holds <(find work/linux -type f -newermt 2002-01-01) work/linux/kernel/new.c
}

test_assembly_undoes_what_was_dropped()
{
	small_series
	rm repo/patches/* repo/kernel/*
	tool assemble
	diff -r source work/linux
}

test_patches_remove_and_create_files()
{
	small_series
	printf '%s\n' Third --- 'Remove: kernel/other.c' '' \
		'diff --git a/kernel/Kconfig b/kernel/Kconfig' '--- a/kernel/Kconfig' \
		'+++ b/kernel/Kconfig' '@@ -0,0 +1 @@' +third >repo/patches/300-third.patch
	printf 'Fourth\n' >repo/patches/400-fourth.patch
	tool assemble
	echo fourth >>work/linux/kernel/Kconfig
	tool refresh 400-fourth
	tool check
	cp -a source user
	tool apply user
	[[ ! -e user/kernel/other.c ]]
	holds user/kernel/Kconfig third fourth
	diff -r work/linux user
}

test_a_removed_file_comes_back()
{
	small_series
	printf '%s\n' Third --- 'Remove: kernel/other.c' >repo/patches/300-third.patch
	tool assemble
	tool assemble-up-to 200-second
	diff source/kernel/other.c work/linux/kernel/other.c
	tool assemble
	[[ ! -e work/linux/kernel/other.c ]]
	rm repo/patches/300-third.patch
	tool assemble
	diff source/kernel/other.c work/linux/kernel/other.c
}

# file_at PATCH FILE: print a file as the patch leaves it.
file_at()
{
	tool assemble-up-to "$1"
	cat "work/linux/$2"
	tool assemble
}

# A third patch brings b.c, sub/, page.rst and the option B, which three lists name.
series_with_lists()
{
	small_series
	mkdir -p repo/kernel/own/sub
	touch repo/kernel/own/{a.c,b.c,page.rst,sub/Makefile}
	# shellcheck disable=SC2016
	printf '%s\n' 'obj-y += a.o b.o' 'obj-$(CONFIG_B) += a.o' '' 'obj-y += sub/' \
		>repo/kernel/own/Makefile
	printf '%s\n' '#ifdef CONFIG_B' b '#endif' '#ifdef CONFIG_B' b '#else' a '#endif' \
		>repo/kernel/own/order.c
	printf '%s\n' '.. toctree::' '   page' >repo/kernel/own/index.rst
	printf '%s\n' Third --- 'File: kernel/own/'{b.c,page.rst,sub/} '' \
		'diff --git a/kernel/Kconfig b/kernel/Kconfig' '--- a/kernel/Kconfig' \
		'+++ b/kernel/Kconfig' '@@ -0,0 +1 @@' '+config B' >repo/patches/300-third.patch
}

test_a_row_arrives_with_what_it_names()
{
	local list

	series_with_lists
	tool check
	holds <(file_at 200-second kernel/own/Makefile) 'obj-y += a.o'
	holds <(file_at 200-second kernel/own/order.c) a
	holds <(file_at 200-second kernel/own/index.rst) '.. toctree::'
	for list in Makefile order.c index.rst; do
		diff repo/kernel/own/$list <(file_at 300-third kernel/own/$list)
	done
}

test_an_edit_of_a_whole_file_goes_to_the_checkout()
{
	small_series
	cp -a repo/patches before
	echo edit >>work/linux/kernel/new.c
	tool refresh 200-second
	holds repo/kernel/new.c ours edit
	diff -r before repo/patches
}

test_a_whole_file_takes_no_diff()
{
	small_series
	printf '%s\n' Third --- '' 'diff --git a/kernel/new.c b/kernel/new.c' \
		>repo/patches/300-third.patch
	expect 1 "300-third.patch has a diff to kernel/new.c; edit that file" tool check
}

test_a_whole_file_replaces_none_of_the_kernel_s()
{
	small_series
	echo ours >repo/kernel/other.c
	expect 1 "kernel/other.c would replace the kernel's file" tool check
}

test_a_header_comes_before_its_users()
{
	small_series
	echo '#include "new.h"' >repo/kernel/new.c
	touch repo/kernel/new.h
	tool check
	printf '%s\n' Third --- 'File: kernel/new.h' >repo/patches/300-third.patch
	expect 1 "includes kernel/new.h from the later patches/300-third" tool check
}

test_a_patch_adds_700_lines_at_most()
{
	small_series
	mkdir repo/kernel/tests
	seq 5000 >repo/kernel/tests/long.c
	seq 699 >repo/kernel/new.c
	tool check
	seq 700 >repo/kernel/new.c
	expect 1 "100-first.patch adds 701 lines" tool check
}

test_diffs_to_our_files_have_1000_lines_at_most()
{
	series_with_lists
	printf 'Fourth\n' >repo/patches/400-fourth.patch
	tool assemble
	seq 600 >>work/linux/kernel/Kconfig
	tool refresh 400-fourth
	tool check
	printf 'Fifth\n' >repo/patches/500-fifth.patch
	seq 601 1200 >>work/linux/kernel/Kconfig
	tool refresh 500-fifth
	expect 1 "lines of diffs to files that the series adds" tool check
}

test_an_earlier_patch_adds_to_the_end_of_a_file()
{
	small_series
	printf '%s\n' Last --- '' 'diff --git a/kernel/Makefile b/kernel/Makefile' \
		'--- a/kernel/Makefile' '+++ b/kernel/Makefile' '@@ -3 +3,2 @@' ' end' +last \
		>repo/patches/150-last.patch
	tool check
	tool assemble
	holds work/linux/kernel/Makefile obj first end second last
}

test_assembly_keeps_edits()
{
	small_series
	sed -i '1i edit' work/linux/kernel/Makefile
	rm repo/patches/200-second.patch
	tool assemble
	holds work/linux/kernel/Makefile edit obj first end
	sed -i s/first/mine/ work/linux/kernel/Makefile
	sed -i s/^+first/+yours/ repo/patches/100-first.patch
	expect 1 "collides with your unrefreshed edit of .*kernel/Makefile" tool assemble
	holds work/linux/kernel/Makefile edit obj mine end
}

test_check_finds_unlisted_and_missing_files()
{
	small_series
	sed -i 's|^File: .*|File: kernel/gone.c|' repo/patches/100-first.patch
	expect 1 "kernel/new.c is listed by no patch" tool check
	expect 1 "lists kernel/gone.c, which is not in the checkout" tool check
}

test_every_series_has_a_cover_letter_and_patches()
{
	small_series
	mv repo/patches/{000,900}-cover-letter.txt
	expect 1 "100-first.patch comes before the first patches/NNN-cover-letter.txt" tool check
	expect 1 "900-cover-letter.txt has no patches after it" tool export "$PWD/mail" "A <a@b>"
}

test_apply_is_all_or_nothing()
{
	local file

	small_series
	for file in Makefile new.c; do
		rm -rf user before
		cp -a source user
		echo mine >user/kernel/$file
		cp -a user before
		expect 1 "kernel/$file; nothing changed" tool apply user
		diff -r before user
	done
}

test_apply_twice()
{
	small_series
	cp -a source user
	expect 0 "^applied 2 patches" tool apply user
	expect 0 "already applied" tool apply user
	diff -r work/linux user
}

test_a_fix_is_left_out_where_the_kernel_has_its_own()
{
	small_series
	printf '%s\n' Third >repo/patches/300-third.patch
	sed -i s/5/ours/ work/linux/kernel/other.c
	tool refresh 300-third
	sed -i '/^---$/a Fault: 5' repo/patches/300-third.patch
	sed -i s/ours/better/ work/linux/kernel/other.c
	tool refresh 300-third
	cp -a source older
	sed -i s/5/theirs/ source/kernel/other.c
	cp -a source newer
	expect 0 "^applied 3 patches" tool apply older
	grep -x better older/kernel/other.c
	expect 0 "^applied 2 patches" tool apply newer
	grep -x theirs newer/kernel/other.c
	cp -a repo before
	tool refresh ""
	diff -r before repo
	tool export "$PWD/mail" "A Tester <tester@example.org>"
	holds <(sed -n 's/^Subject: .*] //p' mail/*) Subject First Second
	expect 1 "300-third.patch is left out" tool refresh 300-third
	sed -i 's/^Fault: 5/&5/' repo/patches/300-third.patch
	expect 1 'deletes no line with its "Fault: 55"' tool check
}

test_only_the_outermost_context_may_differ()
{
	small_series
	printf 'Third\n' >repo/patches/300-third.patch
	sed -i s/5/ours/ work/linux/kernel/other.c
	tool refresh 300-third
	cp -a source user
	sed -i s/7/theirs/ user/kernel/other.c
	expect 1 "does not apply to kernel/other.c" tool apply user
	seq 9 | sed 's/[28]/theirs/' >user/kernel/other.c
	tool apply user
	holds user/kernel/other.c 1 theirs 3 4 ours 6 7 theirs 9
}

# Make the current directory a git tree of Linux.
commit_linux()
{
	export GIT_{AUTHOR,COMMITTER}_{NAME=Other,EMAIL=other@example.org}
	git init --quiet
	git add .
	git commit --quiet --message Linux
}

test_export_gives_the_assembled_tree()
{
	series_with_lists
	tool assemble
	printf 'Later\n\nText.\n' >repo/patches/300-cover-letter.txt
	tool export "$PWD/mail" "A Tester <tester@example.org>"
	holds <(sed -n 's/^Subject: //p' mail/*) "[PATCH 0/2] Subject" "[PATCH 1/2] First" \
		"[PATCH 2/2] Second" "[PATCH 0/1] Later" "[PATCH 1/1] Third"
	cd source || return
	commit_linux
	git am --empty=drop ../mail/*.patch
	holds <(git log -3 --format='%an: %s') "A Tester: "{Third,Second,First}
	holds <(git show HEAD~:kernel/own/Makefile) 'obj-y += a.o'
	diff -r --exclude .git . ../work/linux
}

# A newer kernel has changed the context of a diff. The steps are those of docs/workbench.rst.
test_the_series_moves_to_a_newer_kernel()
{
	small_series
	printf 'Third\n' >repo/patches/300-third.patch
	sed -i s/5/ours/ work/linux/kernel/other.c
	tool refresh 300-third
	tool export "$PWD/mail" "A Tester <tester@example.org>"
	grep -qE '^index [0-9a-f]{40}\.\.' mail/*Third.patch

	cp -a source newer
	cd newer || return
	commit_linux
	sed -i 's/[2378]/theirs/' kernel/other.c
	git commit --quiet --all --message Newer
	cp kernel/other.c ../source/kernel
	expect 128 "does not apply" git am --empty=drop ../mail/*.patch
	git am --abort
	git am -3 --empty=drop ../mail/*.patch
	holds kernel/other.c 1 theirs theirs 4 ours 6 theirs theirs 9

	cd ..
	sed -i '/^diff --git/,$d' repo/patches/300-third.patch
	git -C newer show --format= HEAD -- kernel/other.c >>repo/patches/300-third.patch
	rm -r work/*
	cp -a source work/linux
	tool refresh ""
	tool check
	diff -r --exclude .git --exclude output newer work/linux
}
