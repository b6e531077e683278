# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_UNWIND_USER)		+= elf.o
obj-$(CONFIG_UNWIND_SFRAME)		+= reader.o sframe.o sframe_row.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= reader.o eh_frame.o eh_frame_cfi.o eh_frame_expr.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= eh_frame_index.o eh_frame_rule.o
obj-$(CONFIG_UNWIND_USER_CODE)		+= code.o code_path.o code_prologue.o code_rule.o
obj-$(CONFIG_UNWIND_USER_CODE)		+= code_epilogue.o code_search.o
obj-$(CONFIG_UNWIND_KERNEL_SFRAME)	+= reader.o eh_frame.o eh_frame_cfi.o eh_frame_expr.o
obj-$(CONFIG_UNWIND_KERNEL_SFRAME)	+= eh_frame_index.o eh_frame_rule.o
