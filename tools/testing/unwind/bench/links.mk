# SPDX-License-Identifier: GPL-2.0
#
# The list of chain.c's functions. Compile that file with -I$(O).

$(O)/links.h: $(dir $(lastword $(MAKEFILE_LIST)))chain.h
	@mkdir -p $(@D)
	seq -f 'LINK(%g)' $$(awk '$$2 == "CHAIN_MAX_DEPTH" { print $$3 }' $<) >$@
