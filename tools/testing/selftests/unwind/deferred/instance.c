// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "instance.h"
#include "runner.h"

#define TEXT_SIZE	(16 << 20)

/* Cases end with _exit(), so this runs once, in the runner. */
static void __attribute__((__destructor__)) instance_remove(void)
{
	rmdir(INSTANCE);
}

void instance_set(const char *file, const char *text)
{
	char path[256];

	snprintf(path, sizeof(path), INSTANCE "/%s", file);
	if (write_file(path, text))
		fail("cannot write \"%s\" to %s: %m", text, path);
}

void instance_create(pid_t tid)
{
	char pid[16];

	instance_remove();
	require(!mkdir(INSTANCE, 0700));

	snprintf(pid, sizeof(pid), "%d", tid ?: gettid());
	instance_set("set_event_pid", pid);
	instance_set("set_ftrace_pid", pid);
	instance_set(DELAY_OPTION, "1");
}

void instance_enable(const char *event, const char *filter)
{
	char file[128];

	if (filter) {
		snprintf(file, sizeof(file), "events/%s/filter", event);
		instance_set(file, filter);
	}
	snprintf(file, sizeof(file), "events/%s/enable", event);
	instance_set(file, "1");
}

const char *instance_text(void)
{
	static char text[TEXT_SIZE];

	read_file(INSTANCE "/trace", text, sizeof(text));
	require(strlen(text) < sizeof(text) - 2);
	return text;
}

unsigned int count_in(const char *text, const char *needle)
{
	unsigned int count = 0;

	for (; (text = strstr(text, needle)); text++)
		count++;
	return count;
}

uint64_t next_cookie(const char **text, const char *entry)
{
	const char *found = strstr(*text, entry);
	uint64_t cookie;

	if (!found)
		return 0;

	cookie = strtoull(found + strlen(entry), (char **)text, 16);
	require(cookie);
	return cookie;
}

void parse_frames(const char *text, struct trace *trace)
{
	*trace = (struct trace) {};
	while ((text = strchr(text, '\n')) && !strncmp(++text, " => ", 4)) {
		require(trace->nr < MAX_STACK_FRAMES);
		trace->ip[trace->nr++] = strtoull(strchr(text, '<') + 1, NULL, 16);
	}
}

bool find_stack(const char *text, uint64_t cookie, struct trace *trace)
{
	uint64_t found;

	while ((found = next_cookie(&text, STACK_ENTRY)) != cookie) {
		if (!found)
			return false;
	}
	parse_frames(text, trace);
	return true;
}
