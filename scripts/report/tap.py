#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Count the cases in TAP or KTAP output, nested by indentation or by "# ".

usage: tap.py DIRECTORY...

Each directory holds one suite's "stdout", its exit "status", and "trouble" if
the run itself went wrong. Only the innermost results count, so a parent adds a
failure only where none of its cases explains it.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

LINE = re.compile(
    r"(?P<prefix>(?:# |\s)*)(?:(?P<version>K?TAP version \d+)|1\.\.(?P<plan>\d+)(?: #.*)?"
    r"|(?P<result>(?:not )?ok \d+\b.*)|(?P<bail>Bail out!.*))"
)


@dataclass
class Tally:
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped

    def __bool__(self) -> bool:
        return bool(self.passed or self.failed or self.skipped)

    def __str__(self) -> str:
        return f"{self.passed} passed, {len(self.failed)} failed, {len(self.skipped)} skipped"


@dataclass
class Level:
    """One list of results, and the tally of all below it."""

    depth: int
    plan: int | None = None
    results: int = 0
    tally: Tally = field(default_factory=Tally)


def close(levels: list[Level], depth: int) -> Tally:
    """End the lists that are nested deeper than depth."""
    tally = Tally()
    while levels and levels[-1].depth > depth:
        level = levels.pop()
        tally.add(level.tally)
        if level.plan is not None and level.plan != level.results:
            tally.failed.append(f"{level.results} results where the plan has {level.plan}")
        elif level.plan is None and level.depth == 0:
            tally.failed.append("results without a plan")
    return tally


def count(text: str) -> Tally:
    total = Tally()
    levels: list[Level] = []
    for match in filter(None, map(LINE.fullmatch, text.splitlines())):
        depth, result = len(match["prefix"]), match["result"]
        # A version line starts a new list, where one at its depth may be open.
        cases = close(levels, depth - bool(match["version"]))
        if not levels or levels[-1].depth < depth:
            levels.append(Level(depth))
        level = levels[-1]
        if match["plan"]:
            level.plan = int(match["plan"])
        elif match["bail"]:
            cases.failed.append(match["bail"])
        elif result:
            level.results += 1
            if result.startswith("not"):
                cases.failed = cases.failed or [result]
            elif not cases and re.search(r"(?i)# *(skip|xfail|todo)", result):
                cases.skipped.append(result)
            elif not cases:
                cases.passed = 1
        level.tally.add(cases)
    total.add(close(levels, -1))
    return total


def judge(directory: Path) -> Tally:
    def text(name: str) -> str:
        path = directory / name
        return path.read_text(errors="replace").strip("\n") if path.exists() else ""

    tally = count(text("stdout"))
    if text("trouble"):
        tally.failed.append(text("trouble"))
    elif not tally:
        tally.failed.append("no results")
    elif text("status") != "0" and not tally.failed:
        tally.failed.append(f"exit status {text('status') or 'missing'}")
    return tally


def main(directories: list[Path]) -> bool:
    total = Tally()
    for directory in directories:
        tally = judge(directory)
        print(f"{directory.name:<24}({tally})")
        for line in tally.failed:
            print(f"    FAILED  {line}")
        for line in tally.skipped:
            print(f"    skipped {line}")
        total.add(tally)
    print(total)
    return bool(total) and not total.failed


if __name__ == "__main__":
    sys.exit(not main([Path(argument) for argument in sys.argv[1:]]))
