#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Put function names into stacks that have build IDs.

Those are the reports of kernel.unwind_user_report, as dmesg or journalctl print them, and the
output of pstack.py --raw. Other lines are passed on.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

import finder
import tool
from tool import print_safely, unescape, warn

COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The kernel's lines have the thread's ID, and pstack.py's have an address.
OF_KERNEL = re.compile(r"user_stack\[(\d+)\]:\s*")
START = re.compile(
    rf"{OF_KERNEL.pattern}#(\d{{1,9}})(?:\s+|$)|#(\d{{1,9}})\s+0x[0-9a-f]+\s+(?=[/[])"
)
BOUNDARY = re.compile(rf"{OF_KERNEL.pattern}(?:begin|end)\b")
# A quote ends the message in JSON.
PLACE = re.compile(
    r"([/[][!-~]*?)\+0x([0-9a-f]{1,16})(?:\s+build_id=(none|(?:[0-9a-f]{2})+))?"
    r'(?=\s*$|"\s*(?:[,}]|$))'
)
NO_FILE = re.compile(r"\[\w+\](?!\+)")
# /dev/kmsg and JSON escape the backslashes of the kernel's own escapes.
BACKSLASH = re.compile(r"\\x5c|\\\\")


class Frame(NamedTuple):
    number: int
    line: int
    place: re.Match[str]


def is_whole(line: str) -> bool:
    start = START.search(line)
    return bool(start and PLACE.match(line, start.end()))


def unwrap(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A terminal or a mail program can break a frame's line anywhere, even inside its offset."""
    index = 0
    while index < len(lines):
        first, line = index, lines[index]
        index += 1
        # The line so far can be joined to each next one with or without a space.
        joined = [line] if "user_stack[" in line or START.search(line) else []
        for count, rest in enumerate(lines[index : index + 3], 1):
            if not rest.strip() or "user_stack[" in rest or START.search(rest):
                break
            joined = [text + space + rest for text in joined for space in ("", " ")]
            if whole := next(filter(is_whole, joined), None):
                line, index = whole, first + 1 + count
        yield first + 1, line


def read_stacks(lines: dict[int, str]) -> list[dict[int, Frame]]:
    """Reports can interleave, and journalctl --reverse turns them upside down."""
    stacks: list[dict[int, Frame]] = []
    current: dict[str | None, dict[int, Frame]] = {}
    for line, text in lines.items():
        if boundary := BOUNDARY.search(text):
            current.pop(boundary[1], None)
        elif start := START.search(text):
            tid, number = start[1], int(start[2] or start[3])
            if tid not in current or number in current[tid] or (not tid and not number):
                stacks.append({})
                current[tid] = stacks[-1]
            if place := PLACE.match(text, start.end()):
                current[tid][number] = Frame(number, line, place)
            elif not NO_FILE.match(text, start.end()):
                warn(f"line {line} is cut off or changed; copy it whole, as with --no-pager")
    return stacks


def name_stack(stack: dict[int, Frame], files: finder.Finder) -> Iterator[tuple[int, str]]:
    build_ids: dict[str, str] = {}
    unknown = set()
    for number, line, place in (stack[number] for number in sorted(stack)):
        path, offset = BACKSLASH.sub(r"\\", place[1]), int(place[2], 16)
        if place[3]:
            build_ids[path] = place[3].replace("none", "")
        symbol = None
        if path in build_ids:
            symbol = files.symbol(unescape(path), build_ids[path], offset, number > 0)
        elif path not in unknown:
            unknown.add(path)
            warn(f"line {line}: the build ID of {path} is missing; it is on the file's first frame")
        before, after = (
            text.encode().decode("latin-1")
            for text in (place.string[: place.start()], place.string[place.end(2) :])
        )
        yield line, f"{before}{symbol or '??'} ({path}+{offset:#x}){after}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?", default="-", help="the text; standard input by default")
    finder.add_options(parser)
    args = parser.parse_args()

    files = finder.Finder(args)
    with open(0 if args.log == "-" else args.log, encoding="utf-8-sig", errors="replace") as log:
        plain = COLOUR.sub("", log.read()).replace("\N{NO-BREAK SPACE}", " ")
    lines = dict(unwrap(plain.removesuffix("\n").split("\n")))
    stacks = read_stacks(lines)
    if not stacks and not any(map(BOUNDARY.search, lines.values())):
        sys.exit(
            "error: the text has no stack; it takes the kernel's user_stack[TID] lines or"
            " the output of pstack.py --raw, in UTF-8"
        )
    named = dict(line for stack in stacks for line in name_stack(stack, files))
    for line, text in lines.items():
        print_safely(named.get(line, text.encode().decode("latin-1")).expandtabs())


if __name__ == "__main__":
    tool.run(main)
