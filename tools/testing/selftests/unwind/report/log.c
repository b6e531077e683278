// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "files.h"
#include "log.h"
#include "wait.h"

static int log_fd;

void log_start(void)
{
	set_sysctl(SYSCTL_INTERVAL, "0");
	set_sysctl(SYSCTL_REPORT, "1");
	log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	require(log_fd >= 0 && !lseek(log_fd, 0, SEEK_END));
}

/* /dev/kmsg escapes backslashes and what is not printable. A report has only the former. */
static char *unescape(char *text)
{
	for (char *at = text; (at = strchr(at, '\\')); at++) {
		require(!strncmp(at, "\\x5c", 4));
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	}
	return text;
}

/* Return: the thread's next line without its prefix, or NULL. */
static char *next_line(pid_t tid)
{
	static char record[8192];
	char prefix[32];
	int prefix_len = snprintf(prefix, sizeof(prefix), ";user_stack[%d]: ", tid);
	ssize_t len;

	while ((len = read(log_fd, record, sizeof(record) - 1)) > 0) {
		char *text;

		record[len] = '\0';
		*strchrnul(record, '\n') = '\0';
		text = strchrnul(record, ';');
		if (!strncmp(text, prefix, prefix_len))
			return unescape(text + prefix_len);
	}
	require(errno == EAGAIN);
	return NULL;
}

static const char *last_build_id(const struct report *report, const char *name)
{
	for (int i = report->nr_lines - 1; i >= 0; i--) {
		if (!strcmp(report->lines[i].name, name))
			return report->lines[i].build_id;
	}
	return NULL;
}

static void parse_frame(struct report *report, const char *text)
{
	struct report_line line = {};
	const char *earlier;
	int len = 0;
	char *plus;

	require(sscanf(text, "#%u %1023s%n build_id=%128s%n", &line.nr, line.name, &len,
		       line.build_id, &len) >= 2 && !text[len]);

	if (!strcmp(line.name, "[anon]") || !strcmp(line.name, "[unknown]")) {
		require(!*line.build_id);
	} else {
		plus = strrchr(line.name, '+');
		require(plus && sscanf(plus, "+0x%lx%n", &line.offset, &len) == 1 && !plus[len]);
		*plus = '\0';

		/* A file's ID comes once, with its first frame. */
		earlier = last_build_id(report, line.name);
		require(*line.build_id ? !earlier || strcmp(earlier, line.build_id) : !!earlier);
		if (!*line.build_id)
			snprintf(line.build_id, sizeof(line.build_id), "%s", earlier);
	}

	require(line.nr == report->nr_frames++ && report->nr_lines < ARRAY_SIZE(report->lines));
	report->lines[report->nr_lines++] = line;
}

const struct report *log_find(pid_t tid)
{
	static struct report report;
	char *text = next_line(tid);

	if (!text)
		return NULL;

	memset(&report, 0, sizeof(report));
	require(sscanf(text, "begin %127[^\n]", report.header) == 1);

	for (;;) {
		unsigned int skipped;

		wait_until((text = next_line(tid)));
		if (sscanf(text, "end %31s", report.end) == 1)
			return &report;

		if (sscanf(text, "skipped %u frames", &skipped) == 1) {
			require(skipped && report.nr_frames == INNER_FRAMES);
			report.nr_frames += skipped;
		} else {
			parse_frame(&report, text);
		}
	}
}

const struct report *log_wait(pid_t tid)
{
	const struct report *report;

	wait_until((report = log_find(tid)));
	return report;
}
