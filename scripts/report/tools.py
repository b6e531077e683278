#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Judge what scripts/guest/tools left, and print TAP.

usage: tools.py GUEST-ROOT DIRECTORY TOOL...

Each check returns what it saw, and whether that is right.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from profiles import KERNEL, Profile, read_records

Verdict = tuple[str, bool]

# What known_stack.c has below its leaves. The C library's names may be stripped.
CALLERS = r" middle outer main \S+ __libc_start_main\S* _start"
# How often block() makes each of its system calls.
CALLS = 10
DEMOS = ("python3", "bash", "xz")
SYMBOLIZE = Path(__file__).resolve().parents[2] / "tools/unwind/symbolize.py"


def all_match(stacks: list[str], leaf: str, least: int) -> Verdict:
    """At least so many stacks pass through leaf, and each has exactly the right callers."""
    found = Counter(stack[stack.index(leaf) :] for stack in stacks if leaf in stack.split())
    right = all(re.fullmatch(leaf + CALLERS, stack) for stack in found)
    return str(dict(found)), right and found.total() >= least


def check_samples(output: Path) -> Verdict:
    """On arm64, perf adds a leaf's caller itself unless it sees that the kernel has."""
    records = read_records(output.read_text())
    stacks = [" ".join(f.symbol for f in r.frames if f.file != KERNEL) for r in records]
    return all_match(stacks, "spin", 1)


def check_top(output: Path) -> Verdict:
    """Below a function's own line, its callers have a line each."""
    found = re.findall(r"\[\.\] spin\b.*\n((?:[ |]+.*\n)+)", output.read_text())
    stacks = [" ".join(re.findall(r"(?m)^[ |]+(?:---)?(\w\S*)$", chain)) for chain in found]
    return all_match(stacks[:1], "spin", 1)


def check_trace(output: Path) -> Verdict:
    events = output.read_text().split("getppid")[1:]
    stacks = [" ".join(re.findall(r"(?m)^ +(\S+) \(/.*\)$", event)) for event in events]
    return all_match(stacks, "block", CALLS)


def check_timehist(output: Path) -> Verdict:
    """A sleep that is over before it begins, as on a busy host, does not block."""
    lines = output.read_text().splitlines()
    return all_match([" ".join(line.replace(" <- ", " ").split()) for line in lines], "block", 1)


def check_ftrace(output: Path) -> Verdict:
    """Of its 8 frames, the first two are syscall() and block()."""
    wanted = output.with_name("backtrace").read_text().split()[:6]
    traces = output.read_text().split("<user stack trace>")[1:]
    stacks = [re.findall(r"=> +<0*(\w+)>", trace)[2:] for trace in traces]
    return f"{stacks[:1]}, and backtrace() has {wanted}", stacks == [wanted] * CALLS


def check_symbolize(root: str, output: Path) -> Verdict:
    """The guest has named the report in its own log. The host stands for another machine."""
    command = [str(SYMBOLIZE), "--root", root, "--root", "/", str(output.with_name("dmesg"))]
    on_host = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    frame = re.compile(r"user_stack\[\d+\]: #\d+ ([^+ ]+)")
    stacks = [" ".join(frame.findall(text)) for text in (output.read_text(), on_host)]
    return all_match(stacks, "crash", 2)


def check_demo(root: str, output: Path) -> Verdict:
    plain, deferred = (Profile(root, output / name).complete for name in ("fp", "fp,defer"))
    return f"{plain:.1%} complete, fp,defer {deferred:.1%}", plain >= max(deferred - 0.01, 0.9)


def main(root: str, directory: str, *tools: str) -> None:
    checks: dict[str, tuple[str, Callable[[Path], Verdict]]] = {
        "record": ("perf record -g has each caller of a leaf once", check_samples),
        "inject": ("perf inject keeps the stacks", check_samples),
        "top": ("perf top -g", check_top),
        "trace": ("perf trace --call-graph fp", check_trace),
        "timehist": ("perf sched timehist -g", check_timehist),
        "ftrace": ("ftrace's userstacktrace", check_ftrace),
        "symbolize": ("symbolize.py names a crash from dmesg", partial(check_symbolize, root)),
    }
    for name in DEMOS:
        title = f"perf record -g on {name} is as complete as fp,defer"
        checks[name] = (title, partial(check_demo, root))

    print(f"1..{len(tools + DEMOS)}")
    for number, name in enumerate(tools + DEMOS, 1):
        title, check = checks[name]
        try:
            seen, right = check(Path(directory, name))
        except OSError as error:
            seen, right = str(error), False
        print(f"# {seen}\n{'' if right else 'not '}ok {number} {title}")


if __name__ == "__main__":
    main(*sys.argv[1:])
