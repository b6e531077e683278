# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
#
# make trace. The helpers are those of make.sh.

test_trace_refuses_bad_arguments()
{
	refuses "make trace needs a command" trace EVENTS=sched_switch
	refuses "make trace needs events" trace CMD=true EVENTS=' ,'
	refuses "the kernel has no event no:such" trace CMD=true EVENTS='sched_switch,no:such'
}

# The program has no frame pointers and a hostile name, and is gone with the guest.
test_trace_names_frames_after_exit()
{
	mkdir share
	gcc -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -o share/program -x c - <<-'END'
		#include <unistd.h>
		__attribute__((noipa)) void inner(void) { getpgrp(); }
		__attribute__((noipa)) void outer(void) { inner(); }
		int main(void) { outer(); return 3; }
	END
	expect 2 'Error 3$' user_make trace SHARE="$PWD/share" EVENTS=syscalls:sys_enter_getpgrp \
		CMD='name=$(printf "/tmp/a\n => \033%%s"); cp program "$name"; "$name"'
	grep -F '(/tmp/a\012\040=>\040\033%s+0x' output | grep -o '^ => [a-z_]*' >names
	holds names ' => inner' ' => outer' ' => main' ' => _start'
	[[ $(<output) != *$'\033'* ]]
	grep -q ';__libc_start_call_main;main;outer;inner;getpgrp;sys_enter_getpgrp 1$' \
		"a checkout"/out/trace-*/stacks.folded
	grep -q '<title>inner (1 events' "a checkout"/out/trace-*/flamegraph.svg
}
