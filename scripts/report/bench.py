#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print the comparisons of make bench, from files of "name value" lines."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

Figures = dict[str, float]

SHALLOW, DEEP = 20, 84


def ratio(title: str, ours: float, other: float, name: str) -> str:
    return f"{title:<36}{ours:>14,.0f}{other:>14,.0f}  {ours / other:7.3f} of {name}"


def per_frame(figures: Figures, series: str) -> float:
    return (figures[f"{series}.{DEEP}"] - figures[f"{series}.{SHALLOW}"]) / (DEEP - SHALLOW)


def frame_costs(figures: Figures) -> Iterator[str]:
    for method in ("sframe", "eh_frame", "fp", "unpatched"):
        if f"{method}.depth.{DEEP}" in figures:
            quiet, churn = (per_frame(figures, f"{method}.{mode}") for mode in ("depth", "churn"))
            whole, churned = (figures[f"{method}.{mode}.{SHALLOW}"] for mode in ("depth", "churn"))
            yield (
                f"{method:<10} {quiet:5.1f} a frame, {whole:6,.0f} a {SHALLOW}-frame sample;"
                f" after mmap and munmap {churn:5.1f}, {churned:6,.0f}"
            )


def pairs() -> Iterator[tuple[str, str, str, str]]:
    """A title, the two figures to compare, and what to call the second."""
    yield "a whole sample, no frame pointers", "whole.20", "unpatched.depth.20", "unpatched"
    yield "the same, with frame pointers", "whole.fp.20", "unpatched.depth.20", "unpatched"
    yield "the same, with tables turned off", "fp.depth.20", "unpatched.depth.20", "unpatched"
    yield "the first sample of a process", "first.20", "whole.20", "a warm one"
    for operation in ("fork", "exec", "mmap", "syscall"):
        yield f"{operation}, not traced", f"ours.{operation}", f"unpatched.{operation}", "unpatched"
    for what, count in (("depth", 40), ("objects", 10), ("threads", 2)):
        large, small = (f"growth.{what}.{n}" for n in (10 * count, count))
        yield f"a sample, {what} {10 * count}", large, small, f"{what} {count}"
    yield "perf.data, bytes", "fp,defer.bytes", "dwarf.bytes", "DWARF mode"
    yield "record and report, microseconds", "fp,defer.microseconds", "dwarf.microseconds", "DWARF mode"
    for other, unit, depth in product(("libunwind", "glibc"), ("ns", "instructions"), (40, 400)):
        ours, theirs = (f"{tracer}.{depth}.{unit}" for tracer in ("unwind_user", other))
        yield f"a warm trace of {depth}, {unit}", ours, theirs, other


def report(figures: Figures) -> Iterator[str]:
    yield from frame_costs(figures)
    for title, ours, other, name in pairs():
        if ours in figures and other in figures:
            yield ratio(title, figures[ours], figures[other], name)
    for program in ("python3", "c++"):
        if f"{program}.frames" in figures:
            hits = 1 - figures[f"{program}.misses"] / figures[f"{program}.frames"]
            yield f"cache hits, {program}: {hits:.1%} in {figures[f'{program}.traces']:,.0f} traces"


def main(paths: list[str]) -> None:
    for path in map(Path, paths):
        lines = map(str.split, path.read_text().splitlines())
        print(f"== {path.name}", *report({name: float(value) for name, value in lines}), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
