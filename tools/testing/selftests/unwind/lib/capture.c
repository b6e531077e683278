// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "capture.h"
#include "files.h"
#include "runner.h"

#define END_EVENT	"unwind/unwind_user_end"
#define RING_SIZE	(64 * 1024)

const char * const method_names[NR_METHODS] = { "sframe", "eh_frame", "fp", "signal" };

struct field {
	unsigned int offset, size;
};

static struct {
	struct field ip, frames, steps[NR_METHODS], misses, reason;
} end_fields;

static struct perf_event_attr end_event, signal_event;

struct record {
	struct perf_event_header	header;
	uint64_t			id;	/* Or a deferred callchain's cookie. */
	union {
		struct {
			uint64_t	nr;
			uint64_t	ip[MAX_STACK_FRAMES];
		};
		struct {
			uint32_t	raw_size;
			unsigned char	raw[];
		};
	};
};

struct perf_event_attr tracepoint_event(const char *name)
{
	char path[128], id[16];

	snprintf(path, sizeof(path), TRACEFS "/events/%s/id", name);
	read_file(path, id, sizeof(id));
	return (struct perf_event_attr) { .type = PERF_TYPE_TRACEPOINT, .config = atoi(id) };
}

int try_open_event(struct perf_event_attr attr, pid_t tid)
{
	attr.size = sizeof(attr);
	attr.sample_period = attr.sample_period ?: 1;
	return syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int open_event(struct perf_event_attr attr, pid_t tid)
{
	int fd;

	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	fd = try_open_event(attr, tid);
	if (fd < 0)
		fail("perf_event_open: %m");
	return fd;
}

static struct field find_field(const char *format, const char *name)
{
	struct field field;
	const char *line;
	char key[32];

	snprintf(key, sizeof(key), " %s;", name);
	line = strstr(format, key);
	if (!line || sscanf(line + strlen(key), " offset:%u; size:%u;",
			    &field.offset, &field.size) != 2)
		fail(END_EVENT " has no field %s", name);
	return field;
}

void capture_init(void)
{
	char format[4096];

	if (access(TRACEFS "/events", F_OK) && mount("nodev", TRACEFS, "tracefs", 0, NULL))
		ksft_exit_skip("Cannot mount tracefs: %m\n");

	read_file(TRACEFS "/events/" END_EVENT "/format", format, sizeof(format));
	end_fields.ip = find_field(format, "ip");
	end_fields.frames = find_field(format, "frames");
	end_fields.misses = find_field(format, "misses");
	end_fields.reason = find_field(format, "reason");
	for (int method = 0; method < NR_METHODS; method++)
		end_fields.steps[method] = find_field(format, method_names[method]);

	end_event = tracepoint_event(END_EVENT);
	end_event.sample_type = PERF_SAMPLE_RAW;
	signal_event = tracepoint_event("signal/signal_generate");

	/* Never closed: a tracepoint's last user waits for a grace period. */
	open_event(end_event, 0);
	open_event(signal_event, 0);
}

static int open_traced_event(struct perf_event_attr attr, const char *filter, pid_t tid)
{
	int fd;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.defer_callchain = 1;
	attr.disabled = 1;

	fd = open_event(attr, tid);
	require(!filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	return fd;
}

void capture_open(struct capture *capture, struct perf_event_attr attr, const char *filter,
		  pid_t tid)
{
	attr.defer_output = 1;

	capture->last_cookie = 0;
	capture->among_others = false;
	capture->fd = open_traced_event(attr, filter, tid);
	capture->ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE,
			     MAP_SHARED, capture->fd, 0);
	require(capture->ring != MAP_FAILED);

	capture->end_fd = open_event(end_event, tid);
	require(!ioctl(capture->end_fd, PERF_EVENT_IOC_ID, &capture->end_id));
	require(!ioctl(capture->end_fd, PERF_EVENT_IOC_SET_OUTPUT, capture->fd));
	require(!ioctl(capture->fd, PERF_EVENT_IOC_ENABLE, 0));
}

void capture_add(struct capture *capture, struct perf_event_attr attr, const char *filter,
		 pid_t tid)
{
	int fd = open_traced_event(attr, filter, tid);

	require(!ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, capture->fd));
	require(!ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

void capture_signal(struct capture *capture, int sig, pid_t tid)
{
	char filter[16];

	snprintf(filter, sizeof(filter), "sig == %d", sig);
	capture_open(capture, signal_event, filter, tid);
}

void capture_close(struct capture *capture)
{
	munmap(capture->ring, getpagesize() + RING_SIZE);
	close(capture->end_fd);
	close(capture->fd);
}

static bool next_record(struct perf_event_mmap_page *ring, struct record *record)
{
	const char *data = (char *)ring + ring->data_offset;
	uint64_t tail = ring->data_tail;
	size_t start = tail % RING_SIZE, size, first;

	if (__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) == tail)
		return false;

	size = ((struct perf_event_header *)(data + start))->size;
	require(size <= sizeof(*record));
	first = size < RING_SIZE - start ? size : RING_SIZE - start;
	memcpy(record, data + start, first);
	memcpy((char *)record + first, data, size - first);

	__atomic_store_n(&ring->data_tail, tail + size, __ATOMIC_RELEASE);
	return true;
}

static uint64_t get_field(const struct record *record, struct field field)
{
	size_t skipped = htobe16(1) == 1 ? sizeof(uint64_t) - field.size : 0;
	uint64_t value = 0;

	memcpy((char *)&value + skipped, record->raw + field.offset, field.size);
	return value;
}

static void take_end(struct trace *trace, const struct record *record)
{
	trace->end.ip = get_field(record, end_fields.ip);
	trace->end.frames = get_field(record, end_fields.frames);
	trace->end.misses = get_field(record, end_fields.misses);
	trace->end.reason = 1 << get_field(record, end_fields.reason);
	for (int method = 0; method < NR_METHODS; method++)
		trace->end.steps[method] = get_field(record, end_fields.steps[method]);
}

static void take_frames(struct trace *trace, const uint64_t *ip, unsigned int nr)
{
	trace->nr = nr;
	memcpy(trace->ip, ip, nr * sizeof(*ip));
}

/* A trace is one or more samples with a cookie, one end event, and the callchain. */
bool capture_read(struct capture *capture, struct trace *trace)
{
	unsigned int ends = 0;
	struct record record;
	uint64_t cookie = 0;

	while (next_record(capture->ring, &record)) {
		trace->deferred = record.header.type == PERF_RECORD_CALLCHAIN_DEFERRED;
		if (trace->deferred) {
			if (capture->among_others && (record.id != cookie || ends != 1)) {
				ends = 0;
				continue;
			}

			/* A sample after the trace is followed by the record once more. */
			if (record.id == capture->last_cookie) {
				trace->deferred = false;
				if (!cookie)
					continue;
			}
			require(record.id == cookie);
			require(ends == trace->deferred);
			capture->last_cookie = cookie;
			take_frames(trace, record.ip, record.nr);
			return true;
		}

		if (capture->among_others && record.header.type == PERF_RECORD_LOST)
			continue;

		require(record.header.type == PERF_RECORD_SAMPLE);
		if (record.id == capture->end_id) {
			take_end(trace, &record);
			ends++;
		} else if (record.nr == 2 && record.ip[0] == PERF_CONTEXT_USER_DEFERRED) {
			require(!cookie || cookie == record.ip[1]);
			cookie = record.ip[1];
		} else {
			require(record.nr && record.ip[0] == PERF_CONTEXT_USER);
			take_frames(trace, record.ip + 1, record.nr - 1);
			return true;
		}
	}

	if ((cookie || ends) && !capture->among_others)
		fail("a deferred callchain never came");
	return false;
}
