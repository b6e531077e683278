# SPDX-License-Identifier: GPL-2.0

obj-y			+= frame_table.o
frame_table-y		:= build.o owners.o search.o

# Tracers take stack traces.
ccflags-remove-y	+= $(CC_FLAGS_FTRACE)
