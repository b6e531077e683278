/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MERGE_CALLCHAIN_H
#define __PERF_MERGE_CALLCHAIN_H

#include <stdint.h>

struct perf_sample;
union perf_event;

int perf_event__merge_callchain(union perf_event *merged, union perf_event *event,
				struct perf_sample *sample, uint16_t e_machine);

#endif /* __PERF_MERGE_CALLCHAIN_H */
