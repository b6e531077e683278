# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Assembly, refresh, export and apply, on a kernel of three files.

tool()
{
	/checkout/scripts/series/tree.py "$PWD/repo" "$PWD/source" "$PWD/work" "$@"
}

# Two patches: the first brings a whole file, and each adds a line to one list.
small_series()
{
	mkdir -p source/kernel repo/{kernel,patches} work
	echo obj >source/kernel/Makefile
	seq 9 >source/kernel/other.c
	echo theirs >source/kernel/replaced.c
	cp -a source work/linux
	echo ours | tee repo/kernel/new.c >repo/kernel/replaced.c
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
	holds work/linux/kernel/Makefile obj first second
	holds work/linux/kernel/replaced.c ours
	tool refresh ""
	diff -r before repo
}

test_refresh_takes_only_the_named_files()
{
	small_series
	echo edit | tee -a work/linux/kernel/other.c >>work/linux/kernel/Makefile
	tool refresh 200-second kernel/other.c
	[[ $(grep -c '^+edit' repo/patches/200-second.patch) == 1 ]]
	holds work/linux/kernel/Makefile obj first second edit
}

test_refresh_refuses_a_later_patch_s_lines()
{
	small_series
	cp -a repo before
	sed -i s/second/changed/ work/linux/kernel/Makefile
	expect 1 "changes lines of a patch after" tool refresh 100-first
	diff -r before repo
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

# The second patch adds three lines to the middle of a whole file, as a heading of the manual.
growing_series()
{
	small_series
	seq 20 >repo/kernel/new.c
	tool assemble
	sed -i '10a heading\n=======\ntext' work/linux/kernel/new.c
	tool refresh 200-second
}

# new_file_at PATCH: print that file as the patch leaves it.
new_file_at()
{
	tool assemble-up-to "$1" >/dev/null
	cat work/linux/kernel/new.c
	tool assemble
}

test_a_whole_file_grows()
{
	growing_series
	grep -qx heading repo/kernel/new.c
	grep -qx +heading repo/patches/200-second.patch
	tool check
	diff <(seq 20) <(new_file_at 100-first)
	diff repo/kernel/new.c <(new_file_at 200-second)
	cp -a repo before
	tool refresh ""
	diff -r before repo
}

test_an_edit_elsewhere_goes_to_the_patch_that_brings_the_file()
{
	growing_series
	sed -i '1i edit' repo/kernel/new.c
	tool check
	sed -i 's/^8$/eight/' repo/kernel/new.c
	expect 1 "applies to kernel/new.c only with fuzz" tool check
	tool refresh ""
	tool check
	diff <(echo edit; seq 20 | sed 's/^8$/eight/') <(new_file_at 100-first)
}

test_refresh_resolves_a_collision_with_a_whole_file()
{
	local collision="edit of kernel/new.c collides with the diff in patches/200-second.patch"

	growing_series
	sed -i 's/^text$/other\nwords/; 1i edit' repo/kernel/new.c
	cp repo/kernel/new.c edited
	expect 1 "$collision; make refresh" tool check
	expect 1 "$collision" tool assemble-up-to 100-first
	expect 0 "warning: .*$collision" tool assemble
	diff edited work/linux/kernel/new.c
	tool refresh ""
	tool check
	diff edited repo/kernel/new.c
	grep -qx +words repo/patches/200-second.patch
	diff <(echo edit; seq 20) <(new_file_at 100-first)
}

test_a_file_cannot_grow_before_it_is_brought()
{
	growing_series
	mv repo/patches/{200,050}-second.patch
	expect 1 "diff to kernel/new.c, which no earlier patch brings" tool check
}

test_an_earlier_patch_adds_to_the_end_of_a_file()
{
	small_series
	printf '%s\n' Last --- '' 'diff --git a/kernel/Makefile b/kernel/Makefile' \
		'--- a/kernel/Makefile' '+++ b/kernel/Makefile' '@@ -2 +2,2 @@' ' first' +last \
		>repo/patches/150-last.patch
	tool check
	tool assemble
	holds work/linux/kernel/Makefile obj first second last
}

test_assembly_keeps_edits()
{
	small_series
	sed -i '1i edit' work/linux/kernel/Makefile
	rm repo/patches/200-second.patch
	tool assemble
	holds work/linux/kernel/Makefile edit obj first
	sed -i s/first/mine/ work/linux/kernel/Makefile
	sed -i s/^+first/+yours/ repo/patches/100-first.patch
	expect 1 "collides with your unrefreshed edit of .*kernel/Makefile" tool assemble
	holds work/linux/kernel/Makefile edit obj mine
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
	for file in Makefile replaced.c; do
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

test_export_gives_the_assembled_tree()
{
	growing_series
	printf 'Third\n' >repo/patches/300-third.patch
	echo third | tee -a work/linux/kernel/new.c >>work/linux/kernel/other.c
	tool refresh 300-third
	printf 'Later\n\nText.\n' >repo/patches/300-cover-letter.txt
	tool export "$PWD/mail" "A Tester <tester@example.org>"
	holds <(sed -n 's/^Subject: //p' mail/*) "[PATCH 0/2] Subject" "[PATCH 1/2] First" \
		"[PATCH 2/2] Second" "[PATCH 0/1] Later" "[PATCH 1/1] Third"
	cd source || return
	export GIT_{AUTHOR,COMMITTER}_{NAME=Other,EMAIL=other@example.org}
	git init --quiet
	git add .
	git commit --quiet --message Linux
	git am --empty=drop ../mail/*.patch
	holds <(git log -3 --format='%an: %s') "A Tester: "{Third,Second,First}
	diff <(seq 20) <(git show HEAD~2:kernel/new.c)
	diff -r --exclude .git . ../work/linux
}
