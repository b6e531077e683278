# SPDX-License-Identifier: GPL-2.0
"""The stack of a thread that keeps running, from perf's timer."""

import mmap
import os
import struct
import time

from files import syscall

SYS_PERF_EVENT_OPEN = {"x86_64": 298, "i686": 336, "aarch64": 241, "s390x": 331}
PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK = 1, 0
PERF_SAMPLE_CALLCHAIN = 1 << 5
PERF_RECORD_SAMPLE = 9
PERF_FLAG_FD_CLOEXEC = 8
PERF_CONTEXT_MAX = 2**64 - 4095
# Positions in the bit field of struct perf_event_attr.
EXCLUDE_KERNEL, EXCLUDE_CALLCHAIN_KERNEL = 5, 21
ATTR_SIZE = 64
DATA_HEAD = 1024

PERIOD_NS = 5_000_000
DATA_PAGES = 4
# A sample never waits for a table that is on disk, but has it read. So the first ones can be
# short, and the last of several is used.
SAMPLES = 8
SECONDS = 2


def attribute_flags(*positions: int) -> int:
    is_big_endian = struct.pack("=H", 1)[1]
    return sum(1 << (63 - position if is_big_endian else position) for position in positions)


def open_event(tid: int, *flags: int) -> int:
    attr = struct.pack(
        "=IIQQQQQ",
        *(PERF_TYPE_SOFTWARE, ATTR_SIZE, PERF_COUNT_SW_CPU_CLOCK, PERIOD_NS),
        *(PERF_SAMPLE_CALLCHAIN, 0, attribute_flags(EXCLUDE_CALLCHAIN_KERNEL, *flags)),
    ).ljust(ATTR_SIZE, b"\0")
    number = SYS_PERF_EVENT_OPEN[os.uname().machine]
    return syscall(number, attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)


class Sampler:
    def __init__(self, tid: int) -> None:
        try:
            # A thread can spin in a system call too.
            fd = open_event(tid)
        except PermissionError:
            fd = open_event(tid, EXCLUDE_KERNEL)
        try:
            self.buffer = mmap.mmap(fd, (1 + DATA_PAGES) * mmap.PAGESIZE)
        finally:
            os.close(fd)

    def stacks(self) -> list[list[int]]:
        """Nothing is ever marked as read, so the buffer does not wrap."""
        found = []
        position = mmap.PAGESIZE
        end = position + struct.unpack_from("=Q", self.buffer, DATA_HEAD)[0]
        while position < end:
            kind, _, size, count = struct.unpack_from("=IHHQ", self.buffer, position)
            if kind == PERF_RECORD_SAMPLE:
                chain = struct.unpack_from(f"={count}Q", self.buffer, position + 16)
                found.append([address for address in chain if address < PERF_CONTEXT_MAX])
            position += size or end
        return found


def sample(tids: list[int]) -> dict[int, list[int] | OSError]:
    """For each thread its stack, which is empty if it has not run, or why it cannot be sampled."""
    results: dict[int, list[int] | OSError] = {}
    samplers = {}
    for tid in tids:
        try:
            samplers[tid] = Sampler(tid)
        except OSError as error:
            results[tid] = error
    deadline = time.monotonic() + SECONDS
    while samplers:
        time.sleep(SAMPLES * PERIOD_NS / 1e9)
        for tid, sampler in list(samplers.items()):
            stacks = sampler.stacks()
            # Deep stacks fill the buffer sooner.
            is_full = sum(map(len, stacks)) * 8 > DATA_PAGES * mmap.PAGESIZE / 2
            if len(stacks) >= SAMPLES or is_full or time.monotonic() > deadline:
                results[tid] = stacks[-1] if stacks else []
                samplers.pop(tid).buffer.close()
    return results
