# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The layer check, on copies of the walker that each break one rule.

# breaks_layers FILE LINE PATTERN
breaks_layers()
{
	rm -rf unwind
	cp -r /checkout/kernel/unwind .
	mkdir -p "unwind/${1%/*}"
	echo "$2" >>"unwind/$1"
	expect 1 "^unwind/$1:.*$3" /checkout/scripts/layers.py unwind
}

test_layers_refuse_an_include_of_a_higher_layer()
{
	breaks_layers user/io/job.c '#include "../object/id.h"' "includes user/object/id.h"
	breaks_layers decode/elf.c '#include "../user/lib/set_cache.h"' "includes user/lib/"
}

test_layers_refuse_a_use_of_a_higher_layer()
{
	breaks_layers user/rules/fp.c '	unwind_step();' "uses unwind_step from"
	breaks_layers user/walk/step.c '	unwind_user_prepare();' "uses unwind_user_prepare from"
	breaks_layers user/io/io.h 'extern int unwind_user_methods;' "uses unwind_user_methods from"
}

test_layers_hide_the_walk()
{
	breaks_layers user/rules/query.h 'struct unwind_walk;' "struct unwind_walk is not for"
}

test_layers_refuse_an_unknown_folder()
{
	breaks_layers user/new/file.c '' "not among the layers"
}
