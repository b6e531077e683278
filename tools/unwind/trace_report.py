#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print each event of an ftrace text trace with its symbolised user stack.

The trace is one taken with userstacktrace_delay and userstacktrace_maps.
"""

import argparse
import functools
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import finder
import tool
from ftrace_text import BadTrace, Event, Stack, parse
from perf_map import PerfMap
from process import Mapping, query_mapping
from symbols import Symbol
from tool import escape, print_safely, warn


class Frame(NamedTuple):
    symbol: Symbol | None
    path: str  # Escaped. It is empty if the mapping is unknown.
    place: str

    def __str__(self) -> str:
        return f"{self.symbol or '??'} ({self.place})"

    def box(self) -> str:
        """Its name in a flame graph."""
        file = self.path.rpartition("/")[2].strip("[]")
        return self.symbol.name if self.symbol else f"[{file or 'unknown'}]"


class Symboliser:
    def __init__(self, files: finder.Finder) -> None:
        self.files = files
        self.frame = functools.cache(self.find_frame)
        self.live_map = functools.cache(PerfMap.of_process)
        self.saved_map = functools.cache(PerfMap.under)

    def perf_maps(self, tgid: int, mapping: Mapping, address: int) -> Iterator[PerfMap | None]:
        # The ID may be another process's by now, or the trace from another machine.
        now = query_mapping(tgid, address)
        if now and (now.start == mapping.start or now.end == mapping.end):
            yield self.live_map(tgid)
        else:
            yield from (self.saved_map(root, tgid) for root in self.files.roots)

    def find_frame(self, tgid: int, mapping: Mapping, address: int, is_return: bool) -> Frame:
        offset, path = mapping.offset_of(address), escape(mapping.path)
        # A 32-bit program has another vDSO.
        if path == "[vdso]" and not address >> 32:
            return Frame(None, path, f"{path}+{offset:#x}")
        symbol = self.files.symbol(mapping.path, mapping.build_id, offset, is_return)
        if not symbol and not mapping.build_id:
            perf_map = next(filter(None, self.perf_maps(tgid, mapping, address)), None)
            symbol = perf_map.symbol(address, is_return) if perf_map else None
        return Frame(symbol, path, f"{path}+{offset:#x}")

    def frames(self, stack: Stack) -> Iterator[Frame]:
        for index, address in enumerate(stack.frames):
            if isinstance(address, str):
                yield Frame(None, address.rpartition("[+")[0], address)
            elif mapping := next((m for m in stack.maps if m.start <= address < m.end), None):
                yield self.frame(stack.tgid, mapping, address, index > 0)
            else:
                yield Frame(None, "", f"{address:#x}")


def print_events(events: list[Event], symboliser: Symboliser) -> None:
    for event in events:
        print_safely((event.header + event.body).rstrip())
        for name in event.kernel_frames:
            print_safely(f" => {name}")
        if not event.stack:
            continue
        for frame in symboliser.frames(event.stack):
            print_safely(f" => {frame}")
        if event.stack.rest:
            print(" " + event.stack.rest)
        if not event.stack.frames:
            print(" [no user stack was recorded]")


def event_name(event: Event) -> str:
    """ftrace prints a system call's two events without their names."""
    if match := re.match(r"sys_(\w+)(\(| -> )", event.body):
        return f"sys_{'enter' if match[2] == '(' else 'exit'}_{match[1]}"
    return re.split(r"[:\s]", event.body, maxsplit=1)[0]


def print_folded(events: list[Event], symboliser: Symboliser) -> None:
    counts: Counter[str] = Counter()
    for event in events:
        user = [frame.box() for frame in symboliser.frames(event.stack or Stack())]
        kernel = [re.split("[+ ]", name)[0] + "_[k]" for name in event.kernel_frames]
        boxes = event.task, *user[::-1], *kernel[::-1], event_name(event)
        counts[";".join(box.replace(";", ":") for box in boxes)] += 1
    for chain, count in sorted(counts.items()):
        print_safely(f"{chain} {count}")


def explain_gaps(events: list[Event]) -> None:
    stacks = [event.stack for event in events if event.stack and event.stack.frames]
    if not events:
        warn("the trace has no events")
    elif not stacks:
        warn("the trace has no user stacks; set userstacktrace_delay and userstacktrace_maps")
    elif not any(stack.tgid for stack in stacks):
        warn(
            "userstacktrace records no mappings, so its frames have no names;"
            " set userstacktrace_delay and userstacktrace_maps"
        )
    elif not any(stack.maps for stack in stacks):
        warn("the trace has no mappings, so its frames have no names; set userstacktrace_maps")
    elif any(isinstance(frame, str) for stack in stacks if stack.tgid for frame in stack.frames):
        warn("the option 'sym-userobj' hides some addresses; clear it and read the trace again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "trace", help='a copy of the "trace" file or the text of trace-cmd report; - for the input'
    )
    finder.add_options(parser)
    parser.add_argument(
        "--folded",
        action="store_true",
        help="print each stack once with its count, for flame graphs",
    )
    args = parser.parse_args()

    symboliser = Symboliser(finder.Finder(args))
    with open(0 if args.trace == "-" else args.trace, encoding="latin-1") as file:
        text = file.read().removeprefix("\xef\xbb\xbf")
    try:
        events = parse(text)
    except BadTrace as error:
        sys.exit(f"error: {args.trace}: {error}")
    (print_folded if args.folded else print_events)(events, symboliser)
    explain_gaps(events)


if __name__ == "__main__":
    tool.run(main)
