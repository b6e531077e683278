// SPDX-License-Identifier: GPL-2.0
/*
 * Rewrite a sample that has a cookie into what the kernel would have written
 * without deferring, for readers that do not know PERF_RECORD_CALLCHAIN_DEFERRED.
 */
#include "merge-callchain.h"

#include <elf.h>
#include <string.h>

#include <linux/kernel.h>

#include "event.h"
#include "evsel.h"
#include "perf_regs.h"
#include "sample.h"

#define perf_event_arm_regs perf_event_arm64_regs
#include "../../arch/arm64/include/uapi/asm/perf_regs.h"
#undef perf_event_arm_regs

#define MAX_EVENT_SIZE	round_down(UINT16_MAX, sizeof(u64))

/*
 * On arm64, perf takes frames after PERF_CONTEXT_USER for a walk of frame
 * records, and inserts LR - 1 as a leaf's caller unless that is there already.
 */
static void keep_leaf_caller_single(u64 *second_frame, struct perf_sample *sample)
{
	u64 lr;

	if (sample->user_regs && sample->user_regs->regs &&
	    !perf_reg_value(&lr, sample->user_regs, PERF_REG_ARM64_LR) && *second_frame == lr)
		(*second_frame)--;
}

/**
 * perf_event__merge_callchain() - Put the user frames into a sample's event.
 * @merged: Receives the new event, of up to PERF_SAMPLE_MAX_SIZE bytes.
 * @event: A sample whose callchain ends with a cookie.
 * @sample: @event as the session delivers it, with the user frames if they came.
 * @e_machine: The recording's architecture.
 *
 * Without user frames, only the kernel's are left.
 */
int perf_event__merge_callchain(union perf_event *merged, union perf_event *event,
				struct perf_sample *sample, uint16_t e_machine)
{
	size_t head_size, tail_size, nr_kernel, nr_user = 0;
	struct ip_callchain *callchain;
	struct perf_sample raw;
	const void *tail;
	int err;

	/* @sample's callchain is a copy, so find the one in the event. */
	err = evsel__parse_sample(sample->evsel, event, &raw);
	if (err)
		goto out;

	nr_kernel = raw.callchain->nr - 2;
	head_size = (void *)&raw.callchain->ips[nr_kernel] - (void *)event;
	tail = &raw.callchain->ips[raw.callchain->nr];
	tail_size = (void *)event + event->header.size - tail;

	memcpy(merged, event, head_size);
	callchain = (void *)merged + ((void *)raw.callchain - (void *)event);
	callchain->nr = nr_kernel;

	if (sample->merged_callchain) {
		size_t room = (MAX_EVENT_SIZE - head_size - tail_size) / sizeof(u64) - 1;

		nr_user = min_t(size_t, sample->callchain->nr - nr_kernel - 1, room);
	}
	if (nr_user) {
		u64 *user = &callchain->ips[nr_kernel + 1];

		callchain->ips[nr_kernel] = PERF_CONTEXT_USER;
		memcpy(user, &sample->callchain->ips[nr_kernel + 1], nr_user * sizeof(u64));
		callchain->nr += 1 + nr_user;
		if (e_machine == EM_AARCH64 && nr_user > 1)
			keep_leaf_caller_single(&user[1], &raw);
	}

	memcpy(&callchain->ips[callchain->nr], tail, tail_size);
	merged->header.size = (void *)&callchain->ips[callchain->nr] + tail_size - (void *)merged;
out:
	perf_sample__exit(&raw);
	return err;
}
