// SPDX-License-Identifier: GPL-2.0
/*
 * Run the cases of a program, or those named on its command line, and print TAP.
 */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "capture.h"
#include "files.h"
#include "objects.h"
#include "runner.h"

/* Only a hang gets anywhere near this, even in emulation. */
#define CASE_TIMEOUT_SECONDS	120

#define IN_PLACE		"--in-place"

/* What a case leaves for the runner. */
static struct {
	char		skip_reason[128];
	unsigned int	nr_undos;
	struct {
		char	path[128];
		char	text[128];
	} undos[32];
} *notes;

static struct test_case *cases, **last_case = &cases;

void add_case(struct test_case *test)
{
	*last_case = test;
	last_case = &test->next;
}

void end_case(int result, const char *format, ...)
{
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);

	if (result == KSFT_SKIP)
		snprintf(notes->skip_reason, sizeof(notes->skip_reason), "%.127s", message);
	else
		ksft_print_msg("%s\n", message);
	_exit(result);
}

void undo_later(const char *path, const char *text)
{
	unsigned int slot = notes->nr_undos;

	require(slot < ARRAY_SIZE(notes->undos));
	snprintf(notes->undos[slot].path, sizeof(notes->undos[slot].path), "%s", path);
	snprintf(notes->undos[slot].text, sizeof(notes->undos[slot].text), "%s", text);
	notes->nr_undos++;
}

void exec_case(const char *name)
{
	execl("/proc/self/exe", program_invocation_name, IN_PLACE, name, NULL);
	fail("cannot execute the program again: %m");
}

static int wait_for_result(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);

	ksft_print_msg("%s\n", WTERMSIG(status) == SIGALRM ? "Hung" : strsignal(WTERMSIG(status)));
	return KSFT_FAIL;
}

void require_child_passed(pid_t child)
{
	require(wait_for_result(child) == KSFT_PASS);
}

static void run_case(const struct test_case *test)
{
	pid_t child;
	int result;

	/*
	 * After fork(), a page that the child has not used yet faults on some processors. Keep
	 * main() on such a page always, or only an unlucky address of the stack would show that.
	 */
	asm volatile("" : : "r"(__builtin_alloca(2 * getpagesize())) : "memory");

	child = fork();
	require(child >= 0);
	if (!child) {
		alarm(CASE_TIMEOUT_SECONDS);
		test->run();
		_exit(KSFT_PASS);
	}
	result = wait_for_result(child);

	while (notes->nr_undos) {
		unsigned int slot = --notes->nr_undos;

		if (write_file(notes->undos[slot].path, notes->undos[slot].text)) {
			ksft_perror(notes->undos[slot].path);
			result = KSFT_FAIL;
		}
	}

	if (result == KSFT_SKIP)
		ksft_test_result_code(KSFT_SKIP, test->name, "%s", notes->skip_reason);
	else
		ksft_test_result(result == KSFT_PASS, "%s\n", test->name);
}

static const struct test_case *find_case(const char *name)
{
	for (const struct test_case *test = cases; test; test = test->next) {
		if (!strcmp(test->name, name))
			return test;
	}
	ksft_exit_fail_msg("There is no case named %s\n", name);
}

int main(int argc, char **argv)
{
	const struct test_case *test;
	unsigned int count = 0;

	notes = mmap(NULL, sizeof(*notes), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(notes != MAP_FAILED);

	if (argc == 3 && !strcmp(argv[1], IN_PLACE)) {
		capture_init();
		find_case(argv[2])->run();
		return KSFT_PASS;
	}

	ksft_print_header();
	if (geteuid())
		ksft_exit_skip("Tracepoints and sysctls need root\n");
	capture_init();
	cache_loaded_files();

	for (test = cases; test; test = test->next)
		count++;
	ksft_set_plan(argc > 1 ? argc - 1 : count);

	for (int i = 1; i < argc; i++)
		run_case(find_case(argv[i]));
	for (test = cases; test && argc == 1; test = test->next)
		run_case(test);

	ksft_finished();
}
