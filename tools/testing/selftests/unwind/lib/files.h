/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sysctls, the files of tracefs, and temporary files.
 */
#ifndef UNWIND_FILES_H
#define UNWIND_FILES_H

#include <stdbool.h>
#include <stddef.h>

#define TRACEFS		"/sys/kernel/tracing"
#define SYSCTL_METHODS	"/proc/sys/kernel/unwind_user_methods"
#define SYSCTL_IMMEDIATE "/proc/sys/kernel/unwind_user_immediate"
#define SYSCTL_MAX_STACK "/proc/sys/kernel/perf_event_max_stack"

/* Read a file into a string, without the last newline, or fail the case. */
void read_file(const char *path, char *text, size_t size);

/* Append, since truncating uprobe_events removes other people's. Return: 0 or -1. */
int write_file(const char *path, const char *text);

/* Return: a descriptor of a new, empty file without a name. */
int temp_file(void);

/* Write one file over another. Return: @to. */
int copy_file(int from, int to);

/* Return: another descriptor of the file @fd, which is opened with @flags. */
int reopen(int fd, int flags);

/* Return: whether the file has no disk, so that its pages cannot simply be dropped. */
bool is_in_memory(int fd);

/* Bring a whole file into the page cache, so that no trace has to wait for its disk. */
void read_into_cache(const char *path);

/* Change a sysctl, or a tracefs option, until the case ends. */
void set_sysctl(const char *path, const char *value);

#endif /* UNWIND_FILES_H */
