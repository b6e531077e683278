# SPDX-License-Identifier: GPL-2.0

obj-y	+= set_cache.o
