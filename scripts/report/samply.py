#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Check that samply has read the same stacks from a recording as perf has.

usage: samply.py PERF-SCRIPT-OUTPUT SAMPLY-PROFILE

The first comes from "perf script -F ip,dso,dsoff". A frame is a file's name and an
offset, which in Debian's programs is the same in the file as in memory.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Frame = tuple[str, int]
Stack = tuple[Frame, ...]

# spin(), its three callers, and at least libc's start.
KNOWN_DEPTH = 5


def perf_stacks(text: str) -> Iterator[Stack]:
    for sample in text.split("\n\n"):
        frames = re.findall(r"\((\S+)\+0x([0-9a-f]+)\)", sample)
        if frames:
            yield tuple((Path(path).name, int(offset, 16)) for path, offset in frames)


def samply_frames(libs: list[Any], thread: Any, index: int | None) -> Iterator[Frame]:
    # samply moves a caller's address back by one byte, into the call instruction.
    is_caller = False
    while index is not None:
        frame = thread["stackTable"]["frame"][index]
        resource = thread["funcTable"]["resource"][thread["frameTable"]["func"][frame]]
        name = libs[thread["resourceTable"]["lib"][resource]]["name"] if resource >= 0 else ""
        yield name, thread["frameTable"]["address"][frame] + is_caller
        index, is_caller = thread["stackTable"]["prefix"][index], True


def samply_stacks(profile: Any) -> Iterator[Stack]:
    for thread in profile["threads"]:
        for index in thread["samples"]["stack"]:
            yield tuple(samply_frames(profile["libs"], thread, index))


def main(script: str, profile: str) -> None:
    expected = Counter(perf_stacks(Path(script).read_text()))
    found = Counter(samply_stacks(json.loads(Path(profile).read_text())))
    print(f"samply has {(expected & found).total()} of perf's {expected.total()} stacks")
    if not any(len(stack) >= KNOWN_DEPTH for stack in expected):
        sys.exit("error: the recording has no whole stack")
    if found != expected:
        sys.exit(f"error: only perf has {expected - found}, and only samply {found - expected}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
