# SPDX-License-Identifier: GPL-2.0
#
# A file uses only its own folder and those below it in this list.

obj-y					+= prepare.o sleepable.o sysctl.o
obj-$(CONFIG_UNWIND_USER_IMMEDIATE)	+= immediate.o
obj-$(CONFIG_UNWIND_USER_REMOTE)	+= place.o remote.o
obj-$(CONFIG_UNWIND_USER_REMOTE)	+= build_id.o
obj-$(CONFIG_UNWIND_USER_REPORT)	+= report.o

obj-y					+= walk/
obj-y					+= rules/
obj-y					+= object/
obj-y					+= io/
obj-y					+= lib/
