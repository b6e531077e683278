#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print where each thread of a process is, without stopping it.

Threads with equal stacks are shown together, the rarest stacks first. This needs a kernel
with CONFIG_UNWIND_USER_REMOTE, and elfutils for the names.
"""

import argparse
import errno
import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import tool
from process import Process
from tool import HEX, escape, print_safely, unescape

FRAME = re.compile(rf"0x({HEX})(?: (\S+)\+0x({HEX}))?")
WHOLE = "# outermost"
RUNNING = "# running"
NO_STACK = "# no_user_stack"


class Thread(NamedTuple):
    tid: int
    name: str
    state: str
    stack: str  # As in user_stack.


def read(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return file.read().decode("latin-1")


def read_stack(directory: str) -> str:
    try:
        return read(f"{directory}/user_stack")
    except OSError as error:
        # ESTALE: it has called execve() just now.
        if error.errno in (errno.EBUSY, errno.ESTALE):
            return RUNNING
        raise


def read_thread(pid: int, tid: int) -> Thread | None:
    """None if it has gone meanwhile."""
    directory = f"/proc/{pid}/task/{tid}"
    try:
        name, _, rest = read(f"{directory}/stat").partition("(")[2].rpartition(") ")
        # A zombie's files belong to root.
        stack = NO_STACK if rest[0] in "ZX" else read_stack(directory)
    except (FileNotFoundError, ProcessLookupError):
        return None
    return Thread(tid, name, rest[0], stack)


def read_threads(pid: int) -> list[Thread]:
    try:
        tids = sorted(map(int, os.listdir(f"/proc/{pid}/task")))
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [thread for tid in tids if (thread := read_thread(pid, tid))]


def sampled_stack(process: Process, addresses: list[int]) -> Iterator[str]:
    for address in addresses:
        mapping = process.mapping(address)
        if mapping and (mapping.path.startswith("/") or mapping.path == "[vdso]"):
            yield f"{address:#x} {escape(mapping.path)}+{mapping.offset_of(address):#x}"
        else:
            yield f"{address:#x}"
    yield RUNNING


def with_samples(pid: int, process: Process, threads: list[Thread]) -> Iterator[Thread]:
    """The kernel does not trace a running thread for others, but a timer's interrupt can."""
    running = [thread.tid for thread in threads if thread.stack == RUNNING]
    if not running:
        yield from threads
        return
    from sampling import sample

    samples = sample(running)
    for thread in threads:
        result = samples.get(thread.tid)
        if result is None:
            yield thread
        elif isinstance(result, PermissionError):
            yield thread._replace(stack=f"{RUNNING}; perf_event_paranoid allows no sample")
        elif isinstance(result, OSError):
            yield thread._replace(stack=f"{RUNNING}; no sample: {result.strerror}")
        elif result:
            yield thread._replace(stack="\n".join(sampled_stack(process, result)))
        else:
            # It has probably gone to sleep since.
            yield read_thread(pid, thread.tid) or thread


@functools.cache
def named_frame(process: Process, line: str, is_return: bool) -> str:
    """Threads with different stacks still have most of their frames in common."""
    match = FRAME.fullmatch(line)
    assert match
    address, path, offset = match.groups("")
    symbol = process.symbol(int(address, 16), unescape(path), int(offset or "0", 16), is_return)
    if path:
        return f"0x{address} {symbol or '??'} ({path}+0x{offset})"
    return f"{line} {symbol}" if symbol else line


def named(process: Process, frames: list[str]) -> Iterator[str]:
    return (named_frame(process, line, index > 0) for index, line in enumerate(frames))


def with_build_ids(process: Process, frames: list[str]) -> Iterator[str]:
    """As in the kernel's reports, a frame without one has the latest one of the same path."""
    latest: dict[str, str] = {}
    for line in frames:
        match = FRAME.fullmatch(line)
        assert match
        if match[2] and (mapping := process.mapping(int(match[1], 16))):
            if latest.get(match[2]) != mapping.build_id:
                line += f" build_id={mapping.build_id or 'none'}"
            latest[match[2]] = mapping.build_id
        yield line


def print_group(process: Process, threads: list[Thread], raw: bool) -> None:
    tids: dict[tuple[str, str], list[str]] = defaultdict(list)
    for thread in threads:
        tids[thread.name, thread.state].append(str(thread.tid))
    kinds = (f"{' '.join(ids)} ({name}, {state})" for (name, state), ids in tids.items())
    print_safely(f"{len(threads)} thread{'s' * (len(threads) > 1)}: {', '.join(kinds)}")

    *frames, end = threads[0].stack.splitlines()
    for index, text in enumerate((with_build_ids if raw else named)(process, frames)):
        print_safely(f"  #{index:<3} {text}")
    if end != WHOLE:
        is_short = frames and end != RUNNING
        print(f"  [{'cut short: ' if is_short else ''}{end.removeprefix('# ')}]")


def report(pid: int, raw: bool) -> None:
    threads = read_threads(pid)
    if not threads:
        sys.exit(f"error: there is no process {pid}")
    process = Process(next((thread.tid for thread in threads if thread.stack != NO_STACK), pid))
    groups: dict[str, list[Thread]] = defaultdict(list)
    for thread in with_samples(pid, process, threads):
        groups[thread.stack].append(thread)
    for index, group in enumerate(sorted(groups.values(), key=len)):
        if index:
            print()
        print_group(process, group, raw)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pid", type=int, help="the process")
    parser.add_argument(
        "--raw",
        action="store_true",
        help="print build IDs for symbolize.py instead of names, and so open none of its files,"
        " whose file system may hang too",
    )
    args = parser.parse_args()

    if not os.path.exists("/proc/self/user_stack"):
        sys.exit("error: there is no /proc/self/user_stack; it needs CONFIG_UNWIND_USER_REMOTE")
    try:
        report(args.pid, args.raw)
    except PermissionError as error:
        why = "it takes the right to attach with ptrace"
        sys.exit(f"error: may not read {error.filename or 'a stack'}; {why}")


if __name__ == "__main__":
    tool.run(main)
