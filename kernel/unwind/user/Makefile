# SPDX-License-Identifier: GPL-2.0

obj-y			+= access.o cache.o object.o rule.o step.o sysctl.o walk.o
obj-$(CONFIG_UPROBES)	+= uprobe.o
