# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
#
# Getting the kernel source once Debian has dropped or changed it, from a server on loopback.

# publish RELEASE...: a tarball for each, whose Makefile holds its number.
publish()
{
	local release

	mkdir -p site/v7.x
	for release; do
		mkdir "linux-$release"
		echo "$release" >"linux-$release/Makefile"
		tar -cJf "site/v7.x/linux-$release.tar.xz" "linux-$release"
	done
	(cd site/v7.x && echo "Hash: SHA256" && sha256sum linux-*) >sums
	mv sums site/v7.x/sha256sums.asc
}

# Serve ./site as both mirrors. While ./cut exists, a tarball stops halfway.
serve()
{
	exec {server}< <(exec python3 -uc '
import functools, http.server, os
class Handler(http.server.SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        data = source.read()
        cut = os.path.exists("cut") and self.path.endswith(".xz")
        output.write(data[:len(data) // 2] if cut else data)
server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory="site"))
print(server.server_port)
server.serve_forever()' 2>requests)
	server_pid=$!
	trap 'kill $server_pid' EXIT
	read -ru $server port
}

# get_source [DIRECTORY]: with a directory, that is what Debian carries.
get_source()
{
	env -u http_proxy {,KERNEL_}MIRROR="http://127.0.0.1:$port" SOURCE="$PWD/source" \
		DEBIAN_ARCH=amd64 bash -euo pipefail -c '
		for name in common debian source; do . "/checkout/scripts/lib/$name.sh"; done
		carried=$1
		[[ -z $carried ]] || source_from_debian() { ln -s "$carried" linux; }
		need_source "$PWD/log"' bash "${1:-}"
}

# gives_up PATTERN: with one line, the cause in the log, and nothing left behind.
gives_up()
{
	expect 1 '^error: neither Debian nor .* KERNEL_SRC' get_source
	[[ $(grep -vc '^  download' output) == 1 && ! -e source && ! -e source.partial ]]
	grep -E "$1" log
}

test_source_is_the_tested_release()
{
	publish 7.2.12 7.3 7.3.{1,10,11,12,110} 7.4
	serve
	get_source
	holds source/Makefile 7.3.11
	grep -q trixie-backports requests
}

test_source_is_debian_s_if_the_series_applies()
{
	publish 7.3.11
	serve
	get_source /cache/source
	[[ source -ef /cache/source && ! -s requests ]]
}

test_source_is_debian_s_with_a_conflict_only_for_want_of_another()
{
	mkdir debian
	echo 7.3.12 >debian/Makefile
	serve
	get_source "$PWD/debian"
	holds source/Makefile 7.3.12
	grep 'does not apply' log
	rm source
	publish 7.3.11
	get_source "$PWD/debian"
	holds source/Makefile 7.3.11
}

test_source_can_be_the_first_release()
{
	publish 7.3 7.4
	serve
	get_source
	holds source/Makefile 7.3
}

test_source_that_is_cut_off_is_fetched_again()
{
	publish 7.3.11
	serve
	touch cut
	gives_up 'Failed to fetch .*tar.xz'
	rm cut
	get_source
	holds source/Makefile 7.3.11
}

# A tarball that unpacks well, so that only its checksum can tell.
test_source_that_is_corrupt_is_refused()
{
	publish 7.3.11 7.4
	cp site/v7.x/linux-{7.4,7.3.11}.tar.xz
	serve
	gives_up 'Hash Sum mismatch'
}

test_source_that_is_nowhere_gets_one_line()
{
	publish 7.4
	serve
	gives_up 'has no Linux 7.3'
	rm -r site/v7.x
	gives_up 'sha256sums.asc +404'
}
