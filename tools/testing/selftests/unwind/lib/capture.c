// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "capture.h"
#include "files.h"
#include "runner.h"

#define END_EVENT	"unwind/unwind_user_end"
#define RING_SIZE	(64 * 1024)

const char * const method_names[NR_METHODS] = { "sframe", "eh_frame", "code", "fp", "signal" };

bool capture_twins;

struct field {
	unsigned int offset, size;
};

static struct {
	struct field ip, frames, steps[NR_METHODS], unchecked, shadow_stack, misses;
	struct field reason, immediate;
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
	return syscall(SYS_perf_event_open, &attr, tid, attr.inherit ? sched_getcpu() : -1, -1,
		       PERF_FLAG_FD_CLOEXEC);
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
	end_fields.unchecked = find_field(format, "unchecked");
	end_fields.shadow_stack = find_field(format, "shadow_stack");
	end_fields.misses = find_field(format, "misses");
	end_fields.reason = find_field(format, "reason");
	if (strstr(format, " immediate;"))
		end_fields.immediate = find_field(format, "immediate");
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

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.disabled = 1;

	fd = open_event(attr, tid);
	require(!filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	return fd;
}

/* Return: the ID of the event @fd, whose samples now go to the capture's buffer. */
static uint64_t join_buffer(struct capture *capture, int fd)
{
	uint64_t id;

	require(!ioctl(fd, PERF_EVENT_IOC_ID, &id));
	require(!ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, capture->fd));
	require(!ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	return id;
}

static void open_buffer(struct capture *capture, struct perf_event_attr attr, const char *filter,
			pid_t tid)
{
	struct perf_event_attr end_attr = end_event;

	*capture = (struct capture) { .immediate = !attr.defer_callchain };
	capture->fd = open_traced_event(attr, filter, tid);
	capture->ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE,
			     MAP_SHARED, capture->fd, 0);
	require(capture->ring != MAP_FAILED);

	end_attr.inherit = attr.inherit;
	capture->end_fd = open_event(end_attr, tid);
	capture->end_id = join_buffer(capture, capture->end_fd);
}

void capture_open(struct capture *capture, struct perf_event_attr attr, const char *filter,
		  pid_t tid)
{
	struct perf_event_attr deferred = attr;

	deferred.defer_callchain = 1;
	deferred.defer_output = 1;
	open_buffer(capture, deferred, filter, tid);

	if (capture_twins && attr.type == PERF_TYPE_TRACEPOINT) {
		capture->twin_fd = open_traced_event(attr, filter, tid);
		capture->twin_id = join_buffer(capture, capture->twin_fd);
	}
	require(!ioctl(capture->fd, PERF_EVENT_IOC_ENABLE, 0));
}

void capture_open_immediate(struct capture *capture, struct perf_event_attr attr,
			    const char *filter, pid_t tid)
{
	open_buffer(capture, attr, filter, tid);
	require(!ioctl(capture->fd, PERF_EVENT_IOC_ENABLE, 0));
}

void capture_add(struct capture *capture, struct perf_event_attr attr, const char *filter,
		 pid_t tid)
{
	require(!capture->twin_id);
	attr.defer_callchain = !capture->immediate;
	join_buffer(capture, open_traced_event(attr, filter, tid));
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
	if (capture->twin_id)
		close(capture->twin_fd);
	close(capture->end_fd);
	close(capture->fd);
	capture->ring = NULL;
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
	trace->end.unchecked = get_field(record, end_fields.unchecked);
	trace->end.shadow_stack = get_field(record, end_fields.shadow_stack);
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

static void take_immediate(struct trace *trace, const struct record *record)
{
	require(record->nr && record->ip[0] == PERF_CONTEXT_USER);
	take_frames(trace, record->ip + 1, record->nr - 1);
}

/*
 * A deferred trace is one or more samples with a cookie, and perhaps their twins,
 * then one end event, and the callchain. An immediate one is a single sample.
 */
bool capture_read(struct capture *capture, struct trace *trace)
{
	const struct trace *twin = NULL;
	unsigned int ends = 0;
	struct record record;
	uint64_t cookie = 0;

	while (next_record(capture->ring, &record)) {
		trace->deferred = record.header.type == PERF_RECORD_CALLCHAIN_DEFERRED;
		if (trace->deferred) {
			if (capture->among_others && (record.id != cookie || ends != 1)) {
				capture->missed_own |= record.id == cookie;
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
			require(twin || !capture->twin_id || !trace->deferred);
			capture->last_cookie = cookie;
			trace->has_end = ends;
			trace->twin = twin;
			take_frames(trace, record.ip, record.nr);
			return true;
		}

		/* Such as those for lost samples, and for throttling. */
		if (capture->among_others && record.header.type != PERF_RECORD_SAMPLE)
			continue;

		require(record.header.type == PERF_RECORD_SAMPLE);
		if (record.id == capture->end_id) {
			if (get_field(&record, end_fields.immediate) != capture->immediate)
				continue;
			take_end(trace, &record);
			ends++;
		} else if (record.id == capture->twin_id) {
			take_immediate(&capture->twin, &record);
			twin = &capture->twin;
		} else if (record.nr == 2 && record.ip[0] == PERF_CONTEXT_USER_DEFERRED) {
			require(!cookie || cookie == record.ip[1] || capture->among_others);
			cookie = record.ip[1];
		} else {
			/* A task that is exiting or between programs has no user stack. */
			if (capture->among_others && !record.nr)
				continue;
			take_immediate(trace, &record);
			trace->has_end = capture->immediate && ends;
			trace->twin = NULL;
			return true;
		}
	}

	if ((cookie || ends) && !capture->among_others && !capture->immediate)
		fail("a deferred callchain never came");
	return false;
}
