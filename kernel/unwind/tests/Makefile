# SPDX-License-Identifier: GPL-2.0

obj-y					+= user_access_test.o user_cache_test.o user_elf_test.o
obj-y					+= user_object_test.o user_step_test.o user_test.o
obj-$(CONFIG_UNWIND_SFRAME)		+= sframe_test.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= eh_frame_test.o
