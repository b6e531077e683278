# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# make lint. Each check is a function that prints its findings and fails on any.

readonly CHECKS="series layers checkpatch shellcheck ruff mypy sparse"

# Our files, as paths in the checkout.
our_files()
{
	find .ci scripts -type f
	tree_tool whole-files
}

# scripts_in LANGUAGE-PATTERN: our files, by their name's ending or first line.
scripts_in()
{
	local file

	our_files | while read -r file; do
		if [[ $file =~ \.($1)$ ]] || head -n 1 "$file" | grep -qaE "^#!.*\b($1)\$"; then
			echo "$file"
		fi
	done
}

not_tests()
{
	grep -vE '^tools/testing/|/tests/'
}

lint_series()
{
	tree_tool check
}

lint_layers()
{
	scripts/layers.py kernel/unwind
}

# checkpatch PATCH. MAINTAINERS is updated once, and this tree has no history in which
# to look up a commit. The harness's stand-in for unsafe_get_user() has to jump, as the
# real one does. The macros of linkage-cfi.h are assembly, written like those they replace.
checkpatch()
{
	local ignore=FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID

	! grep -q '^+#define unsafe_get_user' "$1" || ignore+=,MACRO_WITH_FLOW_CONTROL
	! grep -q '^+#define __ASM_LINKAGE_CFI_H' "$1" ||
		ignore+=,MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON,SPACING
	scripts/checkpatch.pl --quiet --terse --no-summary --showfile --show-types --no-signoff \
		--ignore $ignore "$1"
}

# The exported patches hold the whole files too.
lint_checkpatch()
{
	tree_tool export /tmp/series "Lint <lint@localhost.localdomain>"
	cd "$TREE" || return
	export -f checkpatch
	# shellcheck disable=SC2016
	printf '%s\n' /tmp/series/*.patch | grep -v 0000-cover-letter |
		xargs -P "$(nproc)" -n 1 bash -c 'checkpatch "$0"'
}

lint_shellcheck()
{
	scripts_in 'sh|bash' | xargs shellcheck --external-sources --format=gcc
}

lint_ruff()
{
	scripts_in 'py|python3' | xargs ruff check --quiet --no-cache --line-length 100
}

lint_mypy()
{
	scripts_in 'py|python3' | not_tests |
		xargs mypy --strict --no-error-summary --cache-dir /build/mypy
}

# Only findings in our own files count: the kernel's headers have some too.
sparse_on()
{
	local file objects=() log=/build/log/sparse-$1.log

	select_arch "$1"
	need_kernel
	for file in $(tree_tool whole-files | not_tests | grep '\.c$'); do
		[[ ! -e $OBJ/${file%.c}.o ]] || objects+=("${file%.c}.o")
	done
	stage "sparse on ${#objects[@]} files for $ARCH" "$log" kbuild C=2 "${objects[@]}"
	grep -q 'CHECK.*kernel/unwind/' "$log" || die "sparse did not run; see $(host_path "$log")"
	! grep -E ': (warning|error):' "$log" | grep -Ff <(tree_tool whole-files | sed 's/$/:/')
}

lint_sparse()
{
	local arch

	for arch in $ARCHES; do
		sparse_on "$arch"
	done
}

target_lint()
{
	local check failed=

	for check in ${CHECK:-}; do
		[[ " $CHECKS " == *" $check "* ]] || die "CHECK=$check does not exist; choose from: $CHECKS"
	done
	need_tree
	for check in ${CHECK:-$CHECKS}; do
		say "  $check"
		"lint_$check" &
		wait $! || failed+=" $check"
	done
	[[ -z $failed ]] || die "lint failed:$failed"
}
