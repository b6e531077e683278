# SPDX-License-Identifier: GPL-2.0

obj-y			+= apply.o check.o fast.o order.o recover.o shared_frame.o step.o walk.o
obj-$(CONFIG_UPROBES)	+= uprobe.o
