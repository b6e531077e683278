#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print the results of make bench beside their targets, from files of "name value" lines."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from math import isnan
from pathlib import Path

from bounds import MAX_STACK_BYTES, MAX_WALK_INSTRUCTIONS, attacks, bounded
from figures import Figures, read_figures

SHALLOW, DEEP = 20, 84
METHODS = ("sframe", "eh_frame", "code", "fp")


def ratio(title: str, ours: float, other: float, name: str) -> str:
    return f"{title:<36}{ours:>14,.0f}{other:>14,.0f}  {ours / other:7.3f} of {name}"


def per_frame(figures: Figures, series: str) -> float:
    return (figures[f"{series}.{DEEP}"] - figures[f"{series}.{SHALLOW}"]) / (DEEP - SHALLOW)


def frame_costs(figures: Figures) -> Iterator[str]:
    immediate = (f"immediate.{method}" for method in (*METHODS, "shadow_stack"))
    for method in (*METHODS, "unpatched", *immediate, "old_walker"):
        series = product(("depth", "churn"), (SHALLOW, DEEP))
        if figures.has(*(f"{method}.{mode}.{depth}" for mode, depth in series)):
            quiet, churn = (per_frame(figures, f"{method}.{mode}") for mode in ("depth", "churn"))
            whole, churned = (figures[f"{method}.{mode}.{SHALLOW}"] for mode in ("depth", "churn"))
            yield (
                f"{method:<22} {quiet:5.1f} a frame, {whole:6,.0f} a {SHALLOW}-frame sample;"
                f" after mmap and munmap {churn:5.1f}, {churned:6,.0f}"
            )


def pairs() -> Iterator[tuple[str, str, str, str]]:
    """A title, the two figures to compare, and what to call the second."""
    yield "a whole sample, no frame pointers", "whole.20", "unpatched.depth.20", "unpatched"
    yield "the same, with frame pointers", "whole.fp.20", "unpatched.depth.20", "unpatched"
    yield "the same, with tables turned off", "fp.depth.20", "unpatched.depth.20", "unpatched"
    yield "immediate, with frame pointers", "immediate.whole.fp.20", "old_walker.depth.20", "7.3's"
    yield "the first sample in a new file", "first.new_file", "first.20", "a known one"
    for operation in ("fork", "exec", "mmap", "syscall"):
        yield f"{operation}, not traced", f"ours.{operation}", f"unpatched.{operation}", "unpatched"
    for what, count in (("depth", 40), ("objects", 10), ("threads", 2)):
        large, small = (f"growth.{what}.{n}" for n in (10 * count, count))
        yield f"a sample, {what} {10 * count}", large, small, f"{what} {count}"
    for what, count in product(("raw", "names"), (100, 1000)):
        ours, theirs = (f"sleeping.{tool}{what}.{count}" for tool in ("", "eu_stack."))
        yield f"{count} sleeping threads, {what}", ours, theirs, "eu-stack"
    yield "perf.data, bytes", "fp,defer.bytes", "dwarf.bytes", "DWARF mode"
    yield "record and report, microseconds", "fp,defer.microseconds", "dwarf.microseconds", "DWARF mode"
    for other, unit, depth in product(("libunwind", "glibc"), ("ns", "instructions"), (40, 400)):
        ours, theirs = (f"{tracer}.{depth}.{unit}" for tracer in ("unwind_user", other))
        yield f"a warm trace of {depth}, {unit}", ours, theirs, other


def hostile_costs(figures: Figures) -> Iterator[str]:
    """The dearest attack of each kind."""
    kinds: dict[str, str] = {}
    for _, name in attacks(figures):
        kinds.setdefault(name.partition(":")[0], name)
    if not kinds:
        figures.has("hostile.*")
    for name in kinds.values():
        yield f"{name:<42}{figures[name]:>12,.0f} for {figures[name + '.frames']:.0f} frames"


def programs(figures: Figures) -> list[str]:
    found = (re.fullmatch(r"program\.(.*)\.old\.mean", name) for name in figures)
    return [match[1] for match in found if match]


def program_costs(figures: Figures) -> Iterator[str]:
    """A table of bpf_get_stack() in real programs, with this kernel's walker and with 7.3's."""
    columns = f"{'mean':>8}{'worst':>9}{'frames':>7}{'whole':>8}"
    if programs(figures):
        yield f"{'program':<12}{columns}{'checked':>9}   7.3:{columns}"
    else:
        figures.has("program.*")
    for program in programs(figures):
        prefix = f"program.{program}."
        f = {name.removeprefix(prefix): value for name, value in figures.items()}
        ours, old = (
            f"{f[w + '.mean']:>8,.0f}{f[w + '.worst']:>9,.0f}{f[w + '.depth']:>7.1f}"
            f"{f.get(w + '.whole', 0) / f[w + '.samples']:>8.1%}"
            for w in ("ours", "old")
        )
        yield f"{program:<12}{ours}{f['checked'] / (f['outermost'] or 1):>9.1%}{'':7}{old}"


def targets(f: Figures) -> Iterator[tuple[str, Callable[[], float], float | None]]:
    """A title, how to work out the result, and the most that it should be."""

    def frame(prefix: str) -> float:
        return max(per_frame(f, f"{prefix}{method}.depth") for method in ("sframe", "eh_frame"))

    def more(name: str, base: str) -> Callable[[], float]:
        return lambda: 100 * (f[name] / f[base] - 1)

    yield "a warm deferred frame", lambda: frame(""), 75
    yield "a warm deferred sample of 20", lambda: f["whole.20"], 12_000
    yield "a warm immediate frame", lambda: frame("immediate."), 70
    yield "  with 7.3's walker", lambda: per_frame(f, "old_walker.depth"), None
    yield "a warm immediate sample of 20", lambda: f["immediate.whole.20"], None
    yield "  with 7.3's walker", lambda: f["old_walker.depth.20"], None
    yield "  % more than that", more("immediate.whole.20", "old_walker.depth.20"), 25
    shadow = "immediate.shadow_stack.depth"
    yield "a warm frame from a shadow stack", lambda: per_frame(f, shadow), 14
    yield "  % more than 7.3's sample of 20", more(f"{shadow}.20", "old_walker.depth.20"), 0
    yield "a sample of 100 JIT frames", lambda: f["jit"], None
    yield "  % more than without rules from code", more("jit", "jit.without_code"), 20
    for program in programs(f):
        phase, most = ("ours", 20_000) if program == "clang++" else ("steady", 7_000)
        mean = partial(f.__getitem__, f"program.{program}.{phase}.mean")
        yield f"the mean sample of {program}", mean, most
    yield "a new process's first sample, deferred", lambda: f["first.20"], 25_000
    yield "  immediate", lambda: f["immediate.first.20"], 25_000
    yield "  with a shadow stack, in a new file", lambda: f["immediate.first.shadow_stack"], None
    yield "% more after 2,000 other rules", more("rules.after", "rules.before"), 10
    yield "an object, in a stack through 480", lambda: f["growth.objects.480"] / 480, 1_000
    yield "a miss in cc1's longest functions, first", lambda: f["miss.first"], None
    yield "  later ones, median", lambda: f["miss.median"], None
    yield "  later ones, worst", lambda: f["miss.worst"], 30_000
    for loop in ("true", "gcc"):
        alone = f"{loop}.alone"
        yield f"% that perf adds to {loop}, deferred", more(f"{loop}.deferred", alone), 8
        yield "  immediate", more(f"{loop}.immediate", alone), 8
        yield "  with 7.3's walker", more(f"{loop}.old_walker", alone), None

    def percent(name: str, base: str) -> Callable[[], float]:
        return lambda: 100 * f[f"sleeping.{name}"] / f[f"sleeping.{base}"]

    yield "100 sleeping stacks, % of eu-stack's", percent("raw.100", "eu_stack.raw.100"), 10
    yield "  1,000", percent("raw.1000", "eu_stack.raw.1000"), 10
    yield "  reading only 1,000 threads' names", percent("comm.1000", "eu_stack.raw.1000"), None
    yield "  1,000, % of our 100", percent("raw.1000", "raw.100"), 1100
    yield "workers, % of a CPU: too many indexes", lambda: f["workers.indexes"], 2
    yield "  files that are linked five times a second", lambda: f["workers.links"], 2
    yield "KiB from vmalloc before any trace", lambda: f["memory.untraced"], 0
    yield "KiB for the first tracer", lambda: f["memory.shared"], None
    yield "KiB with 2,000 traced processes", lambda: f["memory.total"], 16 * 1024
    yield "the worst hostile walk", lambda: attacks(f)[0][0], MAX_WALK_INSTRUCTIONS
    yield "bytes of kernel stack for a walk", lambda: f["stack.bytes"], MAX_STACK_BYTES
    yield "livepatch transitions under load", lambda: f["livepatch.transitions"], None
    yield "  still open after 5 s", lambda: f["livepatch.late"], 0
    yield "  milliseconds, median", lambda: f["livepatch.median"], None
    yield "  milliseconds, worst", lambda: f["livepatch.worst"], 5000
    yield "  interrupted stacks under that load", lambda: f["livepatch.stacks"], None
    yield "  reliable ones", lambda: f["livepatch.reliable"], None


def verdicts(figures: Figures) -> Iterator[str]:
    for title, work_out, most in targets(figures):
        # A part that was not run has left no figures. One that was is noted in figures.lost.
        with suppress(LookupError):
            result = work_out()
            line = f"{title:<42}{result:>12,.{1 if result < 200 else 0}f}"
            if most is not None:
                line += f"  target {most:>7,}  {'met' if result <= most else 'MISSED'}"
            yield line


def report(figures: Figures) -> Iterator[str]:
    yield from frame_costs(figures)
    yield from hostile_costs(figures)
    yield from program_costs(figures)
    for title, ours, other, name in pairs():
        if figures.has(ours, other):
            yield ratio(title, figures[ours], figures[other], name)
    for program in ("python3", "c++"):
        if figures.has(*(f"{program}.{count}" for count in ("frames", "misses", "traces"))):
            hits = 1 - figures[f"{program}.misses"] / figures[f"{program}.frames"]
            yield f"cache hits, {program}: {hits:.1%} in {figures[f'{program}.traces']:,.0f} traces"
    yield from verdicts(figures)


def failures(figures: Figures) -> Iterator[str]:
    """Call this after report(), which finds what is lost."""
    yield from (f"could not measure {name}" for name, value in figures.items() if isnan(value))
    yield from (f"the run has not measured {name}; was it renamed?" for name in sorted(figures.lost))
    for name, value, bound in bounded(figures):
        if value > bound:
            yield f"{name} is {value:,.0f}, and its bound is {bound:,}"


def main(paths: list[str]) -> None:
    errors = []
    for path in paths:
        figures = read_figures(path)
        print(f"== {Path(path).name}", *report(figures), sep="\n")
        errors += [f"error: {Path(path).name}: {failure}" for failure in failures(figures)]
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main(sys.argv[1:])
