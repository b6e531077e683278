# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Programs to profile in the guest. All but "sframe" are Debian's own binaries.

sample_text()
{
	cat /build/linux/kernel/{sched,trace}/*.c >text
}

# Each of these prepares its input and sets "command" to something that keeps
# busy for some seconds at least. A server also sets "client", which is run over
# and over beside it, and not profiled.

workload_python3()
{
	cp /build/linux/kernel/sched/core.c .
	mapfile -t files < <(yes core.c | head -n 2000)
	command=(python3 /build/linux/scripts/kernel-doc -none "${files[@]}")
}

workload_bash()
{
	sample_text
	# shellcheck disable=SC2016
	command=(bash -fc 'declare -A seen
		count() { for word; do seen[_${word//[^a-z]/}]+=.; done; }
		while :; do while read -r line; do count $line; done <text; done')
}

workload_xz()
{
	sample_text
	mapfile -t files < <(yes text | head -n 200)
	command=(xz --threads=2 --stdout "${files[@]}")
}

workload_c++()
{
	awk 'BEGIN {
		print "rule cc\n command = cc $in -o $out"
		for (i = 0; i < 100000; i++)
			print "build obj/" i ".o: cc | obj/" int(i / 2) - 1 ".o"
		print "build obj/-1.o: phony"
	}' >build.ninja
	command=(ninja -n)
}

workload_rust()
{
	sample_text
	mapfile -t files < <(yes text | head -n 2000)
	command=(rg --threads=2 --only-matching '\b\w+_(lock|unlock)\w*\(' "${files[@]}")
}

workload_go()
{
	command=(gojq -n 'range(1e9) | [range(100) | {key: tostring, value: .}] | from_entries | length')
}

# PCRE2 compiles the pattern to machine code.
workload_pcre()
{
	sample_text
	mapfile -t files < <(yes text | head -n 2000)
	command=(grep --perl-regexp --count '\b(\w+)_(lock|unlock)\w*\(.*\1' "${files[@]}")
}

workload_openssl()
{
	command=(openssl speed -seconds $(((seconds + 3) / 4)) -bytes 16384 sha256 aes-128-cbc rsa2048)
}

workload_aes-gcm()
{
	command=(openssl speed -seconds "$seconds" -bytes 16384 -evp aes-128-gcm)
}

# Testing a large prime is nearly all GMP's assembly.
workload_gmp()
{
	mapfile -t numbers < <(yes "$(python3 -c 'print(2 ** 2203 - 1)')" | head -n 100)
	command=(factor "${numbers[@]}")
}

# These, down to luajit, need the server's programs.
workload_x264()
{
	ffmpeg -y -loglevel error -f lavfi -i testsrc2=size=320x240 -frames:v 10 clip.y4m
	command=(ffmpeg -loglevel error -nostdin -stream_loop -1 -i clip.y4m -c:v libx264
		-preset fast -f null -)
}

workload_dav1d()
{
	ffmpeg -y -loglevel error -f lavfi -i testsrc2=size=320x240 -frames:v 10 -c:v libaom-av1 \
		-usage realtime -cpu-used 8 clip.ivf
	command=(ffmpeg -loglevel error -nostdin -stream_loop -1 -c:v libdav1d -i clip.ivf -f null -)
}

# Bulk TLS, which is mostly AES-GCM.
workload_nginx()
{
	mkdir -p www
	head -c 1M /dev/urandom >www/file
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -quiet \
		-subj /CN=localhost -keyout key.pem -out certificate.pem
	mkdir -p /var/lib/nginx
	cat >nginx.conf <<-END
		daemon off;
		pid $PWD/nginx.pid;
		events {}
		http {
			access_log off;
			ssl_certificate certificate.pem;
			ssl_certificate_key key.pem;
			server { listen 127.0.0.1:443 ssl; root $PWD/www; }
		}
	END
	command=(nginx -e stderr -c "$PWD/nginx.conf")
	client=(wrk --threads 1 --connections 4 --duration 1s https://127.0.0.1/file)
}

workload_postgres()
{
	local bin=(/usr/lib/postgresql/*/bin)
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

	"${as_nobody[@]}" "${bin[0]}/initdb" --no-sync --auth trust --locale C database >/dev/null
	echo "SELECT md5(n::text), count(*) FROM generate_series(1, 2000) n
	      JOIN pg_class ON relnatts = n % 40 GROUP BY 1 ORDER BY 2, 1 LIMIT 5" >query.sql
	command=("${as_nobody[@]}" "${bin[0]}/postgres" -D database -k /tmp -h '' -c fsync=off)
	client=("${bin[0]}/pgbench" --host /tmp --username nobody --no-vacuum --time 1
		--file query.sql postgres)
}

# Some of the time is in compiled traces, and some in the run time that they call.
workload_luajit()
{
	command=(luajit -e 'while true do
		local words, sum = {}, 0
		for i = 1, 2000 do words[i] = tostring(i * 7919 % 2003) end
		table.sort(words)
		for i = 1, 200000 do sum = sum + #words[i % 2000 + 1] end
	end')
}

# The kernel's symbol table compressor, which the host has built without frame
# pointers and with SFrame.
workload_sframe()
{
	for _ in {1..40}; do
		cat "$OBJ/System.map"
	done >map
	command=("$OBJ/kallsyms-sframe" --all-symbols map)
}
