# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The targets that are little more than a call into scripts/lib/.

target_tree()
{
	need_tree
	host_path "$TREE"
}

target_refresh()
{
	local files

	read -ra files <<<"${FILES:-}"
	need_tree
	tree_tool refresh "${PATCH:-}" "${files[@]}"
}

target_kbuild()
{
	local goals

	read -ra goals <<<"${GOALS:-}"
	need_tree
	need_config
	rm -f "$OBJ/.built"
	kbuild "${goals[@]}"
}

target_image()
{
	need_tree
	need_kernel
	host_path "$OBJ/$IMAGE"
}

target_run()
{
	need_tree
	need_guest
	boot_guest "/build/run/$TARGET" "${CMD:-}"
}

target_toolchain_run()
{
	need_tree
	[[ -z ${SHARE:-} ]] || cd /share || return
	exec bash ${CMD:+-c "$CMD"}
}

# The tree stays: it may hold edits.
target_clean()
{
	rm -rf /checkout/out /build/{obj,suites,results,run,log,stepwise,mypy,bench}
}
