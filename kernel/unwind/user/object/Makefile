# SPDX-License-Identifier: GPL-2.0

obj-y	+= file_id.o handle.o jit.o member.o moved_text.o object.o tables.o
