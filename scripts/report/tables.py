# SPDX-License-Identifier: GPL-2.0
"""The cells of each table in docs/figures.rst, from the figures of one architecture."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bench import per_frame, programs
from bounds import attacks
from figures import Figures

ARCH_COLUMN = "Arch"
Row = dict[str, str]

# What the workloads of make demo run, where their names do not say it.
WORKLOADS = {
    "c++": "ninja (C++)",
    "rust": "rg (Rust)",
    "go": "gojq (Go)",
    "openssl": "openssl speed",
    "aes-gcm": "its AES-GCM",
    "gmp": "factor (GMP)",
    "sframe": "kallsyms",
    "nginx": "nginx, TLS",
    "postgres": "PostgreSQL",
    "luajit": "LuaJIT",
}


class Table(NamedTuple):
    """With a corner, the table is turned, so that each architecture has a column under that."""

    rows: Callable[[Figures], Iterator[Row]]
    corner: str = ""


def groups(f: Figures, pattern: str) -> list[str]:
    return [match[1] for name in f if (match := re.fullmatch(pattern, name))]


def under(f: Figures, prefix: str) -> Callable[[str], float]:
    return lambda name: f[f"{prefix}.{name}"]


def cell(work_out: Callable[[], float], style: str = ",.0f") -> str:
    """Empty if the architecture has no such figure. Figures.lost has those that it should have."""
    try:
        return format(work_out(), style)
    except KeyError:
        return ""


def counts(f: Figures, *names: str, unit: float = 1) -> str:
    return "; ".join(f"{f[name] / unit:,.0f}" for name in names) if f.has(*names) else ""


def more(f: Figures, name: str, base: str) -> str:
    return cell(lambda: f[name] / f[base] - 1, ".1%")


def share(fraction: float) -> str:
    """Only all is 100%."""
    return "100%" if fraction == 1 else f"{min(fraction, 0.999):.1%}"


def stacks(f: Figures) -> Iterator[Row]:
    for name in groups(f, r"demo\.(.*)\.fp\.complete"):
        get = under(f, f"demo.{name}")
        wrong, checked = (get(f"fp.{n}") + get(f"fp,defer.{n}") for n in ("wrong", "checked"))
        yield {
            "Program": WORKLOADS.get(name, name),
            "Samples": f"{get('fp.samples'):,.0f}",
            "Linux 7.3": share(get("old.complete")),
            "DWARF": share(get("dwarf.complete")),
            "This kernel": share(get("fp.complete")),
            "Deferred": share(get("fp,defer.complete")),
            "Bytes": f"{get('fp.bytes'):,.0f}",
            "Wrong: 7.3": f"{get('old.wrong'):.0f}/{get('old.checked'):.0f}",
            "Wrong: this": f"{wrong:.0f}/{checked:.0f}",
        }


def real_programs(f: Figures) -> Iterator[Row]:
    for name in programs(f):
        get = under(f, f"program.{name}")
        # A program that is measured from its start has no steady state.
        steady = f"program.{name}.steady.mean" in f
        ours, later, old = (
            share(f.get(f"program.{name}.{phase}.whole", 0) / get(f"{phase}.samples"))
            for phase in ("ours", "steady" if steady else "ours", "old")
        )
        yield {
            "Program": name,
            **{kind.title(): f"{get(f'ours.{kind}'):,.0f}" for kind in ("mean", "median", "worst")},
            "Frames": f"{get('ours.depth'):.1f}",
            "Complete": ours,
            "Later: mean": f"{get('steady.mean'):,.0f}" if steady else "",
            "Later: complete": later if steady else "",
            "Checked": share(get("checked") / (get("outermost") or 1)),
            "7.3: mean": f"{get('old.mean'):,.0f}",
            "7.3: complete": old,
        }


def code(f: Figures) -> Iterator[Row]:
    for abi in groups(f, r"compare_code\.(.*)\.interrupted\.frames"):
        get = under(f, f"compare_code.{abi}")
        yield {
            "ABI": abi,
            "Instructions": f"{get('interrupted.frames'):,.0f}",
            "Answered": f"{get('interrupted.answered%'):.1f}%",
            "Unchecked": f"{get('interrupted.unchecked%'):.1f}%",
            "Wrong": f"{get('interrupted.wrong%'):.2g}%",
            "Bad CFI": f"{get('interrupted.bad-cfi%'):.2g}%",
            "Returns: answered": f"{get('return.answered%'):.1f}%",
            "Returns: wrong": f"{get('return.wrong%'):.2g}%",
        }


def cost(f: Figures) -> Iterator[Row]:
    def frame(*methods: str) -> str:
        return cell(lambda: max(per_frame(f, f"{method}.depth") for method in methods))

    count = partial(counts, f)
    yield {
        "A warm frame, SFrame or ``.eh_frame``": frame("immediate.sframe", "immediate.eh_frame"),
        "A warm frame, by a rule from its code": frame("immediate.code"),
        "A warm frame, frame pointer": frame("immediate.fp"),
        "A warm frame, shadow stack": frame("immediate.shadow_stack"),
        "A frame with Linux 7.3's walker": frame("old_walker"),
        "An immediate sample at depth 20": count("immediate.whole.20"),
        "The same after an mmap()": count("immediate.eh_frame.churn.20"),
        "The same from a shadow stack": count("immediate.shadow_stack.depth.20"),
        "The same with Linux 7.3's walker": count("old_walker.depth.20"),
        "A deferred sample at depth 20": count("whole.20"),
        "The same at depth 400": count("growth.depth.400"),
        "A new process's first sample, immediate": count("immediate.first.20"),
        "The same, deferred": count("first.20"),
        "The same, in a file that was never traced": count("first.new_file"),
        "Each object of a stack through 480": count("growth.objects.480", unit=480),
        "The first miss in cc1's longest functions": count("miss.first"),
        "Later ones: the median": count("miss.median"),
        "Later ones: the worst": count("miss.worst"),
        "The worst hostile immediate walk": count(attacks(f)[0][1] if attacks(f) else "hostile.*"),
        "Memory before any trace, KiB": count("memory.untraced"),
        "Memory for the first tracer, KiB": count("memory.shared"),
        "Memory with 2,000 traced processes, KiB": count("memory.total"),
        "Kernel stack of an immediate walk, bytes": count("stack.bytes"),
    }


def overhead(f: Figures) -> Iterator[Row]:
    modes = {"immediate": "immediate", "deferred": "deferred", "old_walker": "Linux 7.3's walker"}
    yield {
        f"``{loop}``, {title}": more(f, f"{loop}.{mode}", f"{loop}.alone")
        for loop in ("true", "gcc")
        for mode, title in modes.items()
    }


def baseline(f: Figures) -> Iterator[Row]:
    idle = {
        "syscall": "``getppid()``",
        "mmap": "``mmap()`` and ``munmap()``",
        "fork": "``fork()`` and ``wait()``",
        "exec": "The same with ``execve()``",
    }
    yield {
        **{title: counts(f, f"ours.{name}", f"unpatched.{name}") for name, title in idle.items()},
        "A deferred sample at depth 20": counts(f, "whole.fp.20", "unpatched.depth.20"),
    }


def sleeping(f: Figures) -> Iterator[Row]:
    commands = {"raw": "``cat /proc/PID/task/*/user_stack``", "names": "``pstack.py``"}
    yield {
        f"{title}, {n:,}": counts(f, f"sleeping.{kind}.{n}", f"sleeping.eu_stack.{kind}.{n}", unit=1e6)
        for kind, title in commands.items()
        for n in (100, 1000)
    }


def native(f: Figures) -> Iterator[Row]:
    tracers = {
        "unwind_user": "This one",
        "libunwind": "libunwind's ``unw_backtrace()``",
        "glibc": "glibc's ``backtrace()``",
    }
    for name, title in tracers.items():
        yield {
            "Unwinder": title,
            **{
                f"Depth {n}": counts(f, f"{name}.{n}.ns", f"{name}.{n}.instructions")
                for n in (40, 400)
            },
        }


def livepatch(f: Figures) -> Iterator[Row]:
    for option in "on", "off":
        get = under(f, f"livepatch.{option}")
        yield {
            "Option": option,
            "Open after 5 s": f"{get('late'):.0f} of {get('transitions'):.0f}",
            **{kind.title(): f"{get(kind):,.0f} ms" for kind in ("median", "worst")},
            "Reliable stacks": f"{get('reliable'):,.0f} of {get('stacks'):,.0f}",
            "Table's bytes": f"{get('table'):,.0f}" if option == "on" else "",
            "Of ``.text``": f"{get('table') / get('text'):.1%}" if option == "on" else "",
        }


TABLES = {
    "stacks": Table(stacks),
    "programs": Table(real_programs),
    "code": Table(code),
    "cost": Table(cost, "Instructions, unless a unit is given"),
    "overhead": Table(overhead, "Loop and mode"),
    "baseline": Table(baseline, "Instructions: this kernel; 7.3"),
    "sleeping": Table(sleeping, "Command and threads"),
    "native": Table(native),
    "livepatch": Table(livepatch),
}
