# SPDX-License-Identifier: GPL-2.0

obj-y					+= cache.o fetch.o file_id.o job.o lookup.o
obj-y					+= object.o quick.o rule.o shared.o sleepable.o
obj-y					+= source.o step.o sysctl.o tables.o task_memory.o
obj-y					+= replay.o slow.o wait.o walk.o
obj-$(CONFIG_UNWIND_USER_CODE)		+= guess.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= checkpoints.o index.o
obj-$(CONFIG_UNWIND_USER_IMMEDIATE)	+= immediate.o
obj-$(CONFIG_UNWIND_USER_REMOTE)	+= place.o remote.o
obj-$(CONFIG_UPROBES)			+= uprobe.o
