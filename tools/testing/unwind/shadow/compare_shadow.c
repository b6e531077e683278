// SPDX-License-Identifier: GPL-2.0
/*
 * Check the methods that use rules against the shadow stack.
 *
 * Usage: compare_shadow NUMBER SAMPLES COMMAND...
 *
 * Stops the command over and over, and reads /proc/PID/user_stack once with only the shadow stack
 * and once without it. Prints the TAP result with NUMBER. No stack may have a wrong frame, or be
 * short and yet "outermost".
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define METHODS		"/proc/sys/kernel/unwind_user_methods"
#define WHOLE		"outermost\n"
#define MAX_SHOWN	8

enum verdict { SAME, SHORT, CLAIMED, WRONG, NO_SHADOW, NR_VERDICTS };

struct stack {
	char	text[128 * 1024];
	size_t	frames_size;	/* The last line, which has the reason, starts here. */
	bool	is_whole;
};

static int methods_fd, stack_fd;

static void read_stack(struct stack *stack, const char *methods)
{
	ssize_t size;
	char *last;

	if (pwrite(methods_fd, methods, strlen(methods), 0) < 0)
		err(1, "%s", METHODS);

	size = pread(stack_fd, stack->text, sizeof(stack->text) - 1, 0);
	if (size <= 0)
		err(1, "user_stack");
	stack->text[size] = '\0';

	last = memrchr(stack->text, '\n', size - 1);
	stack->frames_size = last ? last + 1 - stack->text : 0;
	stack->is_whole = strstr(stack->text + stack->frames_size, WHOLE);
}

static enum verdict compare(const struct stack *shadow, const struct stack *rules)
{
	if (!shadow->is_whole)
		return NO_SHADOW;
	if (rules->frames_size > shadow->frames_size ||
	    memcmp(rules->text, shadow->text, rules->frames_size))
		return WRONG;
	if (rules->frames_size == shadow->frames_size)
		return SAME;
	return rules->is_whole ? CLAIMED : SHORT;
}

/* The top frames tell the most. */
static void show(const char *title, const struct stack *stack)
{
	const char *line = stack->text;

	printf("# %s\n", title);
	for (int i = 0; i < 4 && *line; i++, line = strchr(line, '\n') + 1)
		printf("#   %.*s\n", (int)strcspn(line, "\n"), line);
}

static pid_t start(char **command)
{
	posix_spawn_file_actions_t quiet;
	char path[64];
	pid_t pid;

	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	setenv("GLIBC_TUNABLES", "glibc.cpu.aarch64_gcs=3", 1);
	errno = posix_spawnp(&pid, command[0], &quiet, NULL, command, environ);
	if (errno)
		err(1, "%s", command[0]);

	/* The file would go stale if it were opened before execve() has ended. */
	usleep(100000);
	snprintf(path, sizeof(path), "/proc/%d/user_stack", pid);
	stack_fd = open(path, O_RDONLY);
	if (stack_fd < 0)
		err(1, "%s", path);
	return pid;
}

int main(int argc, char **argv)
{
	static struct stack shadow, rules;
	unsigned int counts[NR_VERDICTS] = {}, shown = 0;
	int samples = argc > 3 ? atoi(argv[2]) : 0, status;
	char **command = argv + 3;
	bool has_passed;
	pid_t pid;

	if (samples <= 0)
		errx(2, "usage: compare_shadow NUMBER SAMPLES COMMAND...");
	methods_fd = open(METHODS, O_WRONLY);
	if (methods_fd < 0)
		err(1, "%s", METHODS);
	pid = start(command);

	for (int i = 0; i < samples; i++) {
		enum verdict verdict;

		usleep(200 + rand() % 200);
		kill(pid, SIGSTOP);
		if (waitpid(pid, &status, WUNTRACED) != pid || (!WIFSTOPPED(status) && status))
			errx(1, "%s has failed after %d samples", command[0], i);
		if (!WIFSTOPPED(status)) {
			close(stack_fd);
			pid = start(command);
			i--;
			continue;
		}

		read_stack(&shadow, "shadow_stack");
		read_stack(&rules, "sframe,eh_frame,code,fp");
		kill(pid, SIGCONT);

		verdict = compare(&shadow, &rules);
		counts[verdict]++;
		if (verdict != SAME && verdict != NO_SHADOW && shown++ < MAX_SHOWN) {
			show("by the shadow stack", &shadow);
			show("by rules", &rules);
		}
	}
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);

	printf("# %u equal, %u short, %u short and claimed, %u wrong\n",
	       counts[SAME], counts[SHORT], counts[CLAIMED], counts[WRONG]);
	printf("# %u without a shadow stack\n", counts[NO_SHADOW]);

	has_passed = !counts[CLAIMED] && !counts[WRONG] && counts[SAME] >= samples * 0.99;
	printf("%s %s %s\n", has_passed ? "ok" : "not ok", argv[1], command[0]);
	return 0;
}
