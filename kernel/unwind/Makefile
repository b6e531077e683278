# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_UNWIND_USER)		+= deferred.o user.o user_access.o user_cache.o \
					   user_elf.o user_object.o user_rule.o \
					   user_step.o user_sysctl.o
ifdef CONFIG_UPROBES
obj-$(CONFIG_UNWIND_USER)		+= user_uprobe.o
endif

obj-$(CONFIG_UNWIND_SFRAME)		+= reader.o sframe.o sframe_row.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= reader.o eh_frame.o eh_frame_cfi.o eh_frame_expr.o

obj-$(CONFIG_UNWIND_KUNIT_TEST)		+= tests/
