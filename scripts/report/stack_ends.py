#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Count the whole stacks in the output of program_cost, and pass its other lines on.

usage: stack_ends.py GUEST-ROOT
"""

import sys
from collections import Counter
from functools import cache
from pathlib import Path

from program import Program


def main(root: str) -> None:
    program_at = cache(lambda path: Program(Path(root + path)))
    whole: Counter[str] = Counter()
    for line in sys.stdin:
        name = line.split()[0]
        series, _, place = name.partition(".end:")
        if place:
            path, _, offset = place.rpartition(":")
            whole[series] += program_at(path).is_outermost(int(offset))
        elif name.endswith(".full"):
            whole[name.removesuffix(".full")] += 1
        else:
            print(line, end="")
    for series, count in whole.items():
        print(f"{series}.whole {count}")


if __name__ == "__main__":
    main(sys.argv[1])
