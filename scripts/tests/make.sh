# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC1003,SC2016
#
# The make targets, called as a user calls them.

# A copy of the checkout shares the caller's kernel, and keeps out/ apart.
user_make()
{
	[[ -e "a checkout" ]] || rsync -a --exclude=/.git --exclude=/out /checkout/ "a checkout"
	env -i PATH="$PATH" HOST_WORK="$HOST_WORK" WORK="${WORK:-}" FLAVOUR="${FLAVOUR:-}" \
		FRAGMENTS="${FRAGMENTS:-}" UNWIND_CACHE=/cache make -sC "a checkout" "$@"
}

# refuses PATTERN MAKE-ARGUMENT...: with one line, besides make's own.
refuses()
{
	expect 2 "^error: $1" user_make "${@:2}"
	[[ $(grep -vc '^make' output) == 1 ]]
}

test_bad_arguments_get_one_line()
{
	mkdir "old linux"
	printf 'VERSION = 6\nPATCHLEVEL = 1\n' | tee "old linux/Kbuild" >"old linux/Makefile"
	refuses "ARCH=riscv is not supported" run ARCH=riscv
	refuses "FLAVOUR=server is only for x86_64" run FLAVOUR=server ARCH=arm64
	refuses "SHARE=/no such is not a directory" run SHARE="/no such"
	refuses "KERNEL_SRC=.* is Linux 6.1" image KERNEL_SRC="$PWD/old linux"
	refuses "KERNEL_SRC=/etc is not a Linux" image KERNEL_SRC=/etc
	refuses "WORK=../x is not a plain name" image WORK=../x
	refuses "TIMEOUT=soon is not a number" run TIMEOUT=soon
	refuses "SUITE=none does not exist" test SUITE=none
	refuses "WORKLOAD=none does not exist" demo WORKLOAD=none
	refuses "there is no fragment none" image FRAGMENTS=none
	refuses "say what to profile" profile
	refuses "say what to profile: make offcpu" offcpu
	refuses "AUDIT=yes is neither" profile CMD=true AUDIT=yes
	refuses "DEFER=yes is neither" profile CMD=true DEFER=yes
}

test_a_built_source_tree_is_copied_clean()
{
	local tree

	mkdir -p "my linux"/{kernel,include/generated} "a checkout"
	cp -r /checkout/{Makefile,scripts} "a checkout"
	printf 'VERSION = 7\nPATCHLEVEL = 3\n' | tee "my linux/Kbuild" >"my linux/Makefile"
	printf '%s\n' '*.o' /include/generated/ '/*' >"my linux/.gitignore"
	touch "my linux"/{.config,kernel/a.c,kernel/a.o,include/generated/b.h}
	tree=$(user_make tree WORK=try KERNEL_SRC="$PWD/my linux")
	echo changed >"my linux/kernel/a.c"
	user_make tree WORK=try KERNEL_SRC="$PWD/my linux"
	mv "$tree" copy
	rm -r "${tree%/*}"
	holds <(find copy -type f | sort) copy/Kbuild copy/Makefile copy/kernel/a.c
	holds copy/kernel/a.c changed
}

test_image_takes_other_spellings()
{
	[[ $(user_make image ARCH=amd64 | tail -n 1) == */obj/x86_64*/arch/x86/boot/bzImage ]]
}

test_run_passes_command_share_output_and_status()
{
	local share="$PWD/a \$dir, it's"

	mkdir "$share"
	echo input >"$share/in"
	user_make run SHARE="$share" >stdout 2>stderr CMD='x="a  b"; echo "$x" '\''$(y) #\'\''
		cat in; echo kept >out; echo complaint >&2; sleep 9999 & exit 7' || true
	holds stdout 'a  b $(y) #'\\ input
	holds "$share/out" kept
	grep -qx complaint stderr
	grep -q 'Error 7$' stderr
}

test_trouble_in_the_guest_fails_a_suite()
{
	local suites="a checkout/scripts/suites" pass='echo 1..1; echo ok 1'

	user_make help
	echo "run() { $pass; echo '<4>WARNING: on purpose' >/dev/kmsg; }" >"$suites/try-warn.sh"
	echo "run() { $pass; reboot -f; }" >"$suites/try-stop.sh"
	echo "time_limit=2; run() { sleep 9999; }" >"$suites/try-hang.sh"
	echo "build() { false; true; }; run() { $pass; }" >"$suites/try-build.sh"
	expect 2 '^2 passed, 4 failed, 0 skipped$' \
		user_make test ARCH=x86_64 SUITE="try-warn try-stop try-hang try-build"
	rm -r /build/{results,suites}/x86_64-try-*
	grep -q 'FAILED.*WARNING: on purpose' output
	grep -q 'FAILED.*stopped without a result' output
	grep -q 'FAILED.*time-out' output
	grep -q 'FAILED.*build failed' output
}

test_profile_names_the_file_where_stacks_break()
{
	# Code with no table and no frame pointer, whose way out is not to be seen.
	gcc -O2 -fno-asynchronous-unwind-tables -x c -o bare - <<-'END'
		__attribute__((noinline)) void spin(void)
		{
			asm volatile("xor %ebp, %ebp; mov $400000000, %ecx; 1: loop 1b\n"
				     "xor %edi, %edi; mov $231, %eax; syscall");
		}
		int main(void) { spin(); return 0; }
	END
	expect 0 '[0-9] +(no_info|bad_frame|fault) +/share/bare' \
		user_make profile SHARE="$PWD" CMD='./bare "it'\''s"'
	grep -qE ' [1-4]?[0-9]\.[0-9]% complete' output
	grep -q '<title>spin ' "$(tail -n 1 output)"
	grep -q ';spin [0-9]*$' "a checkout"/out/profile-*/stacks.folded
	[[ $(head -c 8 "a checkout"/out/profile-*/perf.data) == PERFILE2 ]]
}

# The program is stripped, and spins in code that it has generated.
test_profile_uses_debug_files_and_perf_maps()
{
	gcc -O2 -fno-optimize-sibling-calls -x c -o jit - <<-'END'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static __attribute__((noipa)) void enter(void (*code)(void)) { code(); }
		int main(void)
		{
			char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[32];
			/* mov $1 << 27, %ecx; 1: loop 1b; ret */
			memcpy(code, "\xb9\0\0\0\x08\xe2\xfe\xc3", 8);
			sprintf(path, "/tmp/perf-%d.map", getpid());
			fprintf(fopen(path, "w"), "%lx 8 hot (a.js:1)\n", (long)code);
			enter((void *)code);
			return 0;
		}
	END
	objcopy --only-keep-debug jit jit.debug
	objcopy --strip-all --add-gnu-debuglink=jit.debug jit
	expect 0 'complete stacks' user_make profile AUDIT=0 SHARE="$PWD" CMD=./jit
	grep -q ';__libc_start_call_main;main;enter;hot (a.js:1) [0-9]*$' \
		"a checkout"/out/profile-*/stacks.folded
}

# Without rules from code, the frame pointer passes over the stub's caller, and still leads to
# the end.
test_profile_counts_wrong_stacks()
{
	local methods=/proc/sys/kernel/unwind_user_methods

	gcc -O2 -fno-omit-frame-pointer -fno-optimize-sibling-calls -x c -o gap - <<-'END'
		void stub(void (*function)(void));
		asm("stub: sub $8, %rsp; call *%rdi; add $8, %rsp; ret");
		static void spin(void) { for (volatile int i = 0; i < 20000; i++); }
		__attribute__((noinline)) void caller(void) { stub(spin); }
		int main(void) { for (int i = 0; i < 10000; i++) caller(); return 0; }
	END
	expect 0 'their returns: [1-9][0-9]* right, [0-9]+ short, 0 wrong' \
		user_make profile SHARE="$PWD" CMD=./gap
	expect 0 'wrong at /share/gap' \
		user_make profile SHARE="$PWD" CMD="echo eh_frame,fp >$methods; ./gap"
	grep -q 'may have passed over a caller' output
}

# Weighed by count, the many short sleeps would win. The time that the program itself
# measures around each kind bounds the graph's, however slow the host is.
test_offcpu_weighs_stacks_by_time()
{
	local name least most time

	gcc -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -x c -o sleeper - <<-'END'
		#include <stdio.h>
		#include <time.h>
		#include <unistd.h>
		__attribute__((noipa)) void once(void) { usleep(1500000); }
		__attribute__((noipa)) void often(void) { for (int i = 0; i < 20; i++) usleep(20000); }
		long now(void)
		{
			struct timespec t;
			clock_gettime(CLOCK_MONOTONIC, &t);
			return t.tv_sec * 1000000 + t.tv_nsec / 1000;
		}
		int main(void)
		{
			long start = now(), middle = (once(), now()), end = (often(), now());
			printf("slept once 750000 %ld\nslept often 100000 %ld\n", middle - start, end - middle);
			return 0;
		}
	END
	expect 0 '^Blocked [0-9]+ times' user_make offcpu SHARE="$PWD" CMD=./sleeper
	[[ $(grep -c ^slept output) == 2 ]]
	grep ^slept output | while read -r _ name least most; do
		time=$(awk "/^sleeper;_start;.*;main;$name;.*nanosleep/ { sum += \$NF } END { print sum }" \
			"a checkout"/out/offcpu-*/stacks.folded)
		((time >= least && time <= most * 101 / 100))
	done
	grep -q '<title>once (.* us' "$(tail -n 1 output)"
}

test_demo_completes_what_frame_pointers_do_not()
{
	expect 0 '^bash +[12]?[0-9]\.[0-9]% .* B .* B +(9[0-9]|100)\.[0-9]% ' \
		user_make demo WORKLOAD=bash DURATION=3
	grep -q '<title>execute_command_internal ' "$(tail -n 1 output)"
}
