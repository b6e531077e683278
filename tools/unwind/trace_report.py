#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print each event of an ftrace text trace with its symbolised user stack.

The trace is one taken with userstacktrace_delay and userstacktrace_maps.
"""

import argparse
import functools
import re
import signal
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symbols import HEX, Elf, print_safely, unescape

COMMENT = re.compile(r"(?m)^##### CPU \d+ buffer started ####\n")
# The task's name fills 16 columns, and can hold newlines.
HEADER = re.compile(r"(?ms)^(.{16}-(\d+) +\[\d+\] \S+ +[\d.]+: )")
COOKIE = re.compile(rf"user_unwind_cookie: cookie=({HEX})")
STACK = re.compile(rf"user_unwind_stack: cookie=({HEX}) ")
MAP = re.compile(
    rf"user_unwind_map: cookie=({HEX}) start=({HEX}) end=({HEX}) offset=({HEX})"
    r" build_id=([0-9a-f]*) path=([!-~]+)"
)
FRAME = re.compile(rf" => +<({HEX})>")
MORE_FRAMES = re.compile(r" (\[\d+ more frames\])")


class Map(NamedTuple):
    start: int
    end: int
    offset: int
    build_id: str
    path: str  # As the kernel has escaped it.


@dataclass
class Stack:
    maps: list[Map] = field(default_factory=list)
    frames: list[int] = field(default_factory=list)
    rest: str = ""


@dataclass
class Event:
    text: str
    stack: Stack | None = None


def parse(text: str) -> list[Event]:
    events: list[Event] = []
    stacks: dict[str, Stack] = defaultdict(Stack)
    # An interrupt's event and cookie can come between another event and its cookie.
    waiting: dict[str, list[Event]] = defaultdict(list)
    parts = HEADER.split(COMMENT.sub("", text))
    for header, pid, body in zip(parts[1::3], parts[2::3], parts[3::3]):
        if match := COOKIE.match(body):
            if waiting[pid]:
                waiting[pid].pop().stack = stacks[match[1]]
        elif match := STACK.match(body):
            stacks[match[1]].frames = [int(address, 16) for address in FRAME.findall(body)]
            stacks[match[1]].rest = "".join(MORE_FRAMES.findall(body))
        elif match := MAP.match(body):
            start, end, offset = (int(number, 16) for number in match.group(2, 3, 4))
            stacks[match[1]].maps.append(Map(start, end, offset, match[5], match[6]))
        else:
            events.append(Event((header + body).strip()))
            waiting[pid].append(events[-1])
    return events


class Symboliser:
    def __init__(self, root: Path, vdso: Path | None) -> None:
        self.root = root
        self.vdso = vdso
        self.elf = functools.cache(Elf)

    def file_of(self, mapping: Map) -> Elf | None:
        # A 32-bit program has another vDSO.
        if mapping.path == "[vdso]" and self.vdso and mapping.start >> 32:
            return self.elf(self.vdso)
        if not mapping.path.startswith("/"):
            return None
        elf = self.elf(self.root / unescape(mapping.path).lstrip("/"))
        # A file that has been replaced since would give wrong names.
        return elf if mapping.build_id in ("", elf.build_id) else None

    def describe(self, stack: Stack, index: int) -> str:
        address = stack.frames[index]
        mapping = next((m for m in stack.maps if m.start <= address < m.end), None)
        if not mapping:
            return f"?? ({address:#x})"
        offset = address - mapping.start + mapping.offset
        elf = self.file_of(mapping)
        name = elf and elf.name(offset, is_return=index > 0)
        return f"{name or '??'} ({mapping.path}+{offset:#x})"


def report(events: list[Event], symboliser: Symboliser) -> None:
    for event in events:
        print_safely(event.text)
        if not event.stack:
            continue
        for index in range(len(event.stack.frames)):
            print_safely(" => " + symboliser.describe(event.stack, index))
        if event.stack.rest:
            print(" " + event.stack.rest)
        if not event.stack.frames:
            print(" [no user stack was recorded]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help='a copy of the "trace" file')
    parser.add_argument("--root", type=Path, default=Path("/"), help="where the traced files are")
    parser.add_argument("--vdso", type=Path, help="the kernel's 64-bit vDSO")
    args = parser.parse_args()

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        events = parse(args.trace.read_bytes().decode("latin-1"))
        report(events, Symboliser(args.root, args.vdso))
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}")
    if not events:
        print("warning: the trace has no events", file=sys.stderr)


if __name__ == "__main__":
    main()
