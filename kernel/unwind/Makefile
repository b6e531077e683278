# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_UNWIND_USER)		+= deferred.o user.o user_access.o user_cache.o \
					   user_elf.o user_object.o user_rule.o \
					   user_step.o user_sysctl.o
ifdef CONFIG_UPROBES
obj-$(CONFIG_UNWIND_USER)		+= user_uprobe.o
endif

obj-$(CONFIG_UNWIND_SFRAME)		+= sframe.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= eh_frame.o

obj-$(CONFIG_UNWIND_KUNIT_TEST)		+= tests/
