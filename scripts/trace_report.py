#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print each event of an ftrace text trace with its symbolised user stack.

The trace is one taken with userstacktrace_delay and userstacktrace_maps.
"""

import argparse
import bisect
import functools
import os
import re
import signal
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

HEX = "[0-9a-f]+"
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
FUNCTION = re.compile(
    rf"(?m)^ *\d+: ({HEX}) +(\d+|0x{HEX}) I?FUNC +\S+ +\S+ +(?:\[.*\] +)?\d+ ([^@\n]+)"
)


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


class Elf:
    """The functions of a file. One that is not ELF, or not there, has none."""

    def __init__(self, path: Path) -> None:
        text = ""
        if os.path.isfile(path):
            command = ["readelf", "--wide", "--demangle", "--segments", "--notes", "--syms"]
            done = subprocess.run([*command, path.absolute()], capture_output=True, check=False)
            text = done.stdout.decode("latin-1")
        build_id = re.search(rf"Build ID: ({HEX})", text)
        self.build_id = build_id[1] if build_id else ""
        self.segments = [
            (int(offset, 16), int(size, 16), int(address, 16))
            for offset, address, size in re.findall(
                rf"(?m)^ +LOAD +0x({HEX}) 0x({HEX}) \S+ 0x({HEX})", text
            )
        ]
        symbols = FUNCTION.findall(text)
        # Of several names for one function, the last is used: make that the shortest.
        self.functions = sorted(
            ((int(start, 16), int(size, 0), name) for start, size, name in symbols),
            key=lambda function: (function[0], function[1], -len(function[2])),
        )

    def name(self, offset: int, is_return: bool) -> str | None:
        # A call can be the last instruction of its function.
        back = int(is_return)
        for segment_offset, segment_size, segment_address in self.segments:
            if 0 <= offset - back - segment_offset < segment_size:
                address = offset - segment_offset + segment_address
                after = bisect.bisect(self.functions, address - back, key=lambda f: f[0])
                start, size, name = self.functions[after - 1] if after else (0, 0, "")
                return f"{name}+{address - start:#x}" if address - back < start + size else None
        return None


def unescape(path: str) -> str:
    raw = re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), path.encode())
    return os.fsdecode(raw)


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


def print_safely(text: str) -> None:
    """Events and symbols hold whatever the traced program put there."""
    print(re.sub("[^ -~]", lambda match: f"\\{ord(match[0]):03o}", text))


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
