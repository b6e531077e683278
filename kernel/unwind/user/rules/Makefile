# SPDX-License-Identifier: GPL-2.0

obj-y					+= cache.o lookup.o query.o row.o

obj-y					+= context_end.o entry.o fp.o signal.o thunk.o
obj-$(CONFIG_UNWIND_USER_CODE)		+= code.o code_run.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= checkpoints.o eh_frame.o index.o
obj-$(CONFIG_UNWIND_USER_SFRAME)	+= sframe.o
obj-$(CONFIG_UNWIND_USER_SHADOW_STACK)	+= shadow_stack.o
