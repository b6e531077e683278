// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "files.h"
#include "user_stack.h"
#include "wait.h"

int open_user_stack(pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/user_stack", tid, tid);
	return open(path, O_RDONLY);
}

static void parse(char *text, struct user_stack *got)
{
	char *line;

	got->nr = 0;
	got->without_file = 0;

	while ((line = strsep(&text, "\n")) && *line != '#') {
		require(got->nr < MAX_USER_STACK_FRAMES && !strncmp(line, "0x", 2));
		got->ip[got->nr++] = strtoull(line, &line, 16);
		got->without_file += !*line;
		require(!*line || (*line == ' ' && strstr(line, "+0x") && !strchr(line + 1, ' ')));
	}
	require(line && sscanf(line, "# %31s", got->end) == 1);
	require(text && !*text);
}

int read_user_stack(int fd, struct user_stack *got)
{
	static char text[1 << 20];
	ssize_t len = pread(fd, text, sizeof(text) - 1, 0);

	if (len < 0)
		return errno;

	text[len] = '\0';
	parse(text, got);
	return 0;
}

void get_user_stack(pid_t tid, struct user_stack *got)
{
	int fd = open_user_stack(tid);

	require(fd >= 0);
	errno = read_user_stack(fd, got);
	require(!errno);
	close(fd);
}

bool is_stack(const struct user_stack *got, unsigned int top, const struct stack *callers)
{
	if (got->nr != top + callers->nr || strcmp(got->end, "outermost"))
		return false;

	for (unsigned int i = 0; i < callers->nr; i++) {
		if (got->ip[top + i] != callers->frames[i].ip)
			return false;
	}
	return true;
}

void expect_stack(const struct user_stack *got, unsigned int top, const struct stack *callers)
{
	if (is_stack(got, top, callers))
		return;

	for (unsigned int i = 0; i < got->nr || i < top + callers->nr; i++) {
		ksft_print_msg("%3u %16llx %16lx\n", i,
			       i < got->nr ? (unsigned long long)got->ip[i] : 0,
			       i - top < callers->nr ? callers->frames[i - top].ip : 0);
	}
	fail("the stack on the left, which ends with %s, is not that on the right", got->end);
}

static bool is_in_syscall(pid_t tid, long nr)
{
	char text[256], *end;

	snprintf(text, sizeof(text), "/proc/%d/syscall", tid);
	read_file(text, text, sizeof(text));
	return strtol(text, &end, 10) == nr && end != text;
}

void wait_for_syscall(pid_t tid, long nr)
{
	wait_until(is_in_syscall(tid, nr));
}
