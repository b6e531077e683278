# SPDX-License-Identifier: GPL-2.0

obj-y					+= user_cache_test.o user_elf_test.o
obj-y					+= user_step_test.o user_test.o
