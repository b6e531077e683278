#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print where each thread of a process is asleep, without stopping it.

Threads with equal stacks are shown together, the rarest stacks first. This needs a kernel
with CONFIG_UNWIND_USER_REMOTE, and readelf for the names.
"""

import argparse
import errno
import functools
import os
import re
import signal
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from symbols import HEX, Elf, print_safely, unescape

FRAME = re.compile(rf"(0x{HEX})(?: (\S+)\+0x({HEX}))?")
WHOLE = "# outermost"
RUNNING = "# running"
NO_STACK = "# no_user_stack"


class Thread(NamedTuple):
    directory: Path
    name: str
    state: str
    stack: str


def read_stack(directory: Path) -> str:
    try:
        return (directory / "user_stack").read_text()
    except OSError as error:
        # ESTALE: it has called execve() just now.
        if error.errno in (errno.EBUSY, errno.ESTALE):
            return RUNNING
        raise


def read_thread(directory: Path) -> Thread | None:
    """None if it has gone meanwhile."""
    try:
        stat = (directory / "stat").read_bytes().decode("latin-1")
        name, _, rest = stat.partition("(")[2].rpartition(") ")
        # A zombie's files belong to root.
        stack = NO_STACK if rest[0] in "ZX" else read_stack(directory)
    except (FileNotFoundError, ProcessLookupError):
        return None
    return Thread(directory, name, rest[0], stack)


def read_threads(pid: int) -> list[Thread]:
    try:
        directories = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda d: int(d.name))
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [thread for thread in map(read_thread, directories) if thread]


def own_vdso() -> Elf | None:
    """Reading the other process's copy would wait for its mmap lock."""
    maps = Path("/proc/self/maps").read_bytes().decode("latin-1")
    match = re.search(rf"(?m)^({HEX})-({HEX}) .* \[vdso\]$", maps)
    if not match:
        return None
    start, end = int(match[1], 16), int(match[2], 16)
    with open("/proc/self/mem", "rb") as memory, tempfile.NamedTemporaryFile() as copy:
        copy.write(os.pread(memory.fileno(), end - start, start))
        copy.flush()
        return Elf(Path(copy.name))


class Files:
    """Finds the files that the stacks of one process name."""

    def __init__(self) -> None:
        self.found: dict[str, Elf | None] = {}
        self.vdso = functools.cache(own_vdso)

    @staticmethod
    def locate(thread: Thread, path: str) -> Path | None:
        link = thread.directory / "exe"
        try:
            # This leads to the program even after an upgrade has replaced it.
            if os.readlink(link) == path:
                return link
            # A path starts at our own root, unless it is in another tree of mounts.
            mounts = thread.directory / "ns/mnt"
            if mounts.exists() and not mounts.samefile("/proc/self/ns/mnt"):
                return thread.directory / "root" / path.lstrip("/")
        except (FileNotFoundError, ProcessLookupError):
            return None
        return Path(path)

    def elf(self, thread: Thread, address: int, path: str) -> Elf | None:
        if path == "[vdso]":
            # A 32-bit program has another vDSO.
            return self.vdso() if address >> 32 else None
        if path not in self.found:
            place = self.locate(thread, unescape(path))
            self.found[path] = Elf(place) if place else None
        return self.found[path]


def describe(thread: Thread, line: str, index: int, files: Files | None) -> str:
    match = FRAME.fullmatch(line)
    if not match or not match[2] or not files:
        return line
    elf = files.elf(thread, int(match[1], 16), match[2])
    name = elf and elf.name(int(match[3], 16), is_return=index > 0)
    return f"{match[1]} {name or '??'} ({match[2]}+0x{match[3]})"


def print_group(threads: list[Thread], files: Files | None) -> None:
    tids: dict[tuple[str, str], list[str]] = defaultdict(list)
    for thread in threads:
        tids[thread.name, thread.state].append(thread.directory.name)
    kinds = (f"{' '.join(ids)} ({name}, {state})" for (name, state), ids in tids.items())
    print_safely(f"{len(threads)} thread{'s' * (len(threads) > 1)}: {', '.join(kinds)}")

    *frames, end = threads[0].stack.splitlines()
    for index, line in enumerate(frames):
        print_safely(f"  #{index:<3} {describe(threads[0], line, index, files)}")
    if end != WHOLE:
        print(f"  [{'cut short: ' if frames else ''}{end.removeprefix('# ')}]")


def report(threads: list[Thread], files: Files | None) -> None:
    groups: dict[str, list[Thread]] = defaultdict(list)
    for thread in threads:
        groups[thread.stack].append(thread)
    for index, group in enumerate(sorted(groups.values(), key=len)):
        if index:
            print()
        print_group(group, files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pid", type=int, help="the process")
    parser.add_argument(
        "--raw",
        action="store_true",
        help="look up no names, and so open none of its files, whose file system may hang too",
    )
    args = parser.parse_args()

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not os.path.exists("/proc/self/user_stack"):
        sys.exit("error: there is no /proc/self/user_stack; it needs CONFIG_UNWIND_USER_REMOTE")
    try:
        threads = read_threads(args.pid)
        if not threads:
            sys.exit(f"error: there is no process {args.pid}")
        report(threads, None if args.raw else Files())
    except PermissionError as error:
        why = "it takes the right to attach with ptrace"
        sys.exit(f"error: may not read {error.filename or 'a stack'}; {why}")
    except OSError as error:
        sys.exit(f"error: {error.filename or f'process {args.pid}'}: {error.strerror}")


if __name__ == "__main__":
    main()
