#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Hold the figures in files of "name value" lines against the bounds of a walk, and print TAP.

usage: bounds.py FILE...
"""

import re
import sys

from figures import read_figures

MAX_STACK_BYTES = 2048
MAX_WALK_INSTRUCTIONS = 300_000


def attacks(figures: dict[str, float]) -> list[tuple[float, str]]:
    """The cost and name of each hostile walk, the most expensive first."""
    names = (name for name in figures if name.startswith("hostile.") and not name.endswith(".frames"))
    return sorted(((figures[name], name) for name in names), reverse=True)


def bounded(figures: dict[str, float]) -> list[tuple[str, float, int]]:
    """The name, value and bound of the worst figure of each kind that was measured."""
    found = [(name, cost, MAX_WALK_INSTRUCTIONS) for cost, name in attacks(figures)[:1]]
    real = [(cost, name) for name, cost in figures.items() if re.match(r"program.*worst", name)]
    found += [(name, cost, MAX_WALK_INSTRUCTIONS) for cost, name in sorted(real)[-1:]]
    if "stack.bytes" in figures:
        found.append(("stack.bytes", figures["stack.bytes"], MAX_STACK_BYTES))
    return found


def main(paths: list[str]) -> None:
    # A figure that is missing leaves the plan unfulfilled.
    print("TAP version 13", "1..2", sep="\n")
    for number, (name, value, bound) in enumerate(bounded(read_figures(*paths)), 1):
        print(f"{'ok' if value <= bound else 'not ok'} {number} {name}: {value:,.0f} of {bound:,}")


if __name__ == "__main__":
    main(sys.argv[1:])
