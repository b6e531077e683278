# SPDX-License-Identifier: GPL-2.0

obj-y	+= fetch.o job.o source.o task_memory.o throttle.o wait.o
