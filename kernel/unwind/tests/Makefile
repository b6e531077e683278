# SPDX-License-Identifier: GPL-2.0

obj-y					+= fixture.o
obj-y					+= cache_test.o elf_test.o file_id_test.o mapping_test.o
obj-y					+= peek_test.o step_test.o task_memory_test.o throttle_test.o walk_test.o
obj-$(CONFIG_UNWIND_SFRAME)		+= sframe_test.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= eh_frame_test.o fetch_test.o index_test.o object_test.o
obj-$(CONFIG_UNWIND_USER_EH_FRAME)	+= check_test.o recover_test.o
obj-$(CONFIG_UNWIND_USER_CODE)		+= code_samples.o code_test.o jit_test.o
