#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Summarise what scripts/guest/record left.

usage: profiles.py GUEST-ROOT profile|offcpu DIRECTORY
       profiles.py GUEST-ROOT demo DIRECTORY...

A demo's directory holds one profile for each of some COLUMNS. Writes the
folded stacks beside each profile, and a demo's "name value" lines to "figures" beside
its directories.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from audit import Audit
from program import Program

COLUMNS = {
    "old": "Linux 7.3's -g",
    "dwarf": "perf's DWARF",
    "fp": "this kernel's -g",
    "fp,defer": "with fp,defer",
}
METHODS = ("sframe", "eh_frame", "code", "fp", "signal")
# In these a task has given up its user stack, or has none yet.
NO_USER_STACK = re.compile(r"do_exit|bprm_execve")
KERNEL = "[kernel.kallsyms]"

HEAD = re.compile(r" *(.*?) +(-?\d+) +(\d+)\.(\d{6}): *(.*)")
# A JIT's name for a function can have spaces and parentheses.
FRAME = re.compile(r"\s+[0-9a-f]+ (.*) \(([/[].*?)(?:\+(0x[0-9a-f]+))?\)")
MMAP = re.compile(r"PERF_RECORD_MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ (\w+).*?\]: \S+ (.*)")
FORK = re.compile(r"PERF_RECORD_FORK\((\d+):\d+\):\((\d+):")
END = re.compile(r"\s*(\d+)/(\d+) +(\d+)\.(\d{6}): +(reason=.*)")


class Frame(NamedTuple):
    symbol: str
    file: str
    offset: int


class Record(NamedTuple):
    """A sample, with its frames from the innermost on, or else the text of an event."""

    comm: str
    tid: int
    microseconds: int
    event: str
    frames: list[Frame]


def read_records(text: str) -> list[Record]:
    records: list[Record] = []
    for line in text.splitlines():
        if line.startswith("\t") and (frame := FRAME.fullmatch(line)):
            records[-1].frames.append(Frame(frame[1], frame[2], int(frame[3] or "0", 16)))
        elif head := HEAD.fullmatch(line):
            records.append(Record(head[1], int(head[2]), int(head[3] + head[4]), head[5], []))
    return records


@cache
def load_program(root: str, file: str) -> Program:
    return Program(Path(root + file if file.startswith(("/usr/", "/lib")) else file))


class Profile:
    """Samples from a timer, which all weigh the same."""

    NO_SAMPLES = "perf took no samples; profile something that runs for longer"

    def __init__(self, root: str, directory: Path) -> None:
        self.directory = directory
        self.program = partial(load_program, root)
        text = (directory / "samples").read_text(errors="replace")
        size = re.search(r"(?m)^# data size *: (\d+)", text)
        self.audit = Audit(directory / "audit")
        every = read_records(text)
        records = [r for r in every if not self.audit.is_own_doing(r.tid, r.microseconds)]
        if any(record.event.startswith("PERF_RECORD_LOST") for record in every):
            print("warning: perf's buffer was full, so samples are missing", file=sys.stderr)
        self.samples = list(self.weigh(records))
        if not self.samples or not size:
            sys.exit(f"error: {self.NO_SAMPLES}")
        self.weight = sum(weight for _, weight in self.samples)
        self.judged = [
            (sample.frames, weight)
            for sample, weight in self.samples
            if not any(f.file == KERNEL and NO_USER_STACK.match(f.symbol) for f in sample.frames)
        ]
        complete = sum(n for frames, n in self.judged if frames and self.is_outermost(frames[-1]))
        self.complete = complete / (sum(n for _, n in self.judged) or 1)
        self.bytes_per_sample = int(size[1]) // len(list(self.weigh(every)))
        lines = (f"{';'.join(chain)} {n}\n" for chain, n in sorted(self.chains().items()))
        (directory / "stacks.folded").write_text("".join(lines))

    def weigh(self, records: list[Record]) -> Iterator[tuple[Record, int]]:
        return ((record, 1) for record in records if not record.event.startswith("PERF_RECORD"))

    def is_outermost(self, frame: Frame) -> bool:
        # A program that lived only in the guest's memory has left just its symbols.
        return frame.symbol == "_start" or self.program(frame.file).is_outermost(frame.offset)

    def name(self, frame: Frame, is_return: bool) -> str:
        if frame.file == KERNEL:
            return frame.symbol + "_[k]"
        # perf has seen the guest's own files and its perf maps, but not Debian's debug files.
        name: str | None = frame.symbol.partition("@@")[0]
        if name == "[unknown]":
            name = self.program(frame.file).name(frame.offset, is_return)
        return (name or f"[{Path(frame.file).name.strip('[]')}]").replace(";", ":")

    def chains(self) -> Counter[tuple[str, ...]]:
        chains = Counter[tuple[str, ...]]()
        for sample, weight in self.samples:
            top = sum(frame.file == KERNEL for frame in sample.frames)
            names = [self.name(frame, index > top) for index, frame in enumerate(sample.frames)]
            chains[(sample.comm, *names[::-1])] += weight
        return chains

    def cell(self) -> str:
        return f"{self.complete:8.1%} {self.bytes_per_sample:7,} B"

    def figures(self) -> dict[str, float]:
        return {
            "samples": len(self.judged),
            "complete": self.complete,
            "bytes": self.bytes_per_sample,
            "checked": self.audit.checked,
            "wrong": self.audit.verdicts["wrong"],
        }

    def ends(self) -> Iterator[tuple[dict[str, str], str, int]]:
        """Each unwind_user_end event, with the file and offset of its last frame."""
        maps: dict[str, list[tuple[range, int, str]]] = {}
        for line in (self.directory / "ends").read_text(errors="replace").splitlines():
            if match := MMAP.search(line):
                start, size, offset = (int(number, 16) for number in match.group(2, 3, 4))
                mapping = (range(start, start + size), offset, match[5])
                maps.setdefault(match[1], []).insert(0, mapping)
            elif match := FORK.search(line):
                maps[match[1]] = list(maps.get(match[2], []))
            elif match := END.match(line):
                if self.audit.is_own_doing(int(match[2]), int(match[3] + match[4])):
                    continue
                event = dict(re.findall(r"(\w+)=(\w+)", match[5]))
                ip = int(event["ip"], 16)
                for span, offset, file in maps.get(match[1], []):
                    if ip in span:
                        yield event, file, ip - span.start + offset
                        break
                else:
                    yield event, "[unmapped]", ip

    def print_chains(self, count: int) -> None:
        print("Top call chains:")
        user = Counter[str]()
        for (_, *chain), n in self.chains().items():
            runs = [(name, len(list(run))) for name, run in groupby(chain) if name[-4:] != "_[k]"]
            names = [name if times == 1 else f"{name} x{times}" for name, times in runs]
            if len(names) > 12:
                names[5:-6] = ["..."]
            user[" > ".join(names) or "(kernel only)"] += n
        for text, n in user.most_common(count):
            print(f"  {n / (self.weight or 1):6.1%}  {text}")

    def print_ends(self) -> None:
        reasons, frames = Counter[str](), Counter[str]()
        doubtful = 0
        breaks: dict[tuple[str, str], Counter[int]] = {}
        for event, file, offset in self.ends():
            reasons[event["reason"]] += 1
            frames.update({method: int(event.get(method, 0)) for method in METHODS})
            doubtful += event.get("unchecked", "0") != "0"
            if event["reason"] != "outermost":
                breaks.setdefault((file, event["reason"]), Counter())[offset] += 1
        for title, counts in ("Why traces ended", reasons), ("Frames by method", +frames):
            print(f"{title}:", ", ".join(f"{k} {n}" for k, n in counts.most_common()) or "none")
        if doubtful:
            print(f"Traces in which a frame pointer may have passed over a caller: {doubtful}")
        if breaks:
            print("Where traces stopped early (file offsets):")
        for (file, reason), offsets in sorted(breaks.items(), key=lambda b: -b[1].total())[:10]:
            places = " ".join(f"{offset:#x}" for offset, _ in offsets.most_common(3))
            print(f"  {offsets.total():6}  {reason:<10} {file}  {places}")
        self.audit.print()


class OffCpuProfile(Profile):
    """Samples of threads that block. Each weighs the microseconds until its thread runs again."""

    NO_SAMPLES = "the command never blocked"

    def weigh(self, records: list[Record]) -> Iterator[tuple[Record, int]]:
        blocked: dict[int, Record] = {}
        # perf holds a sample back until its deferred call chain has come.
        records = sorted(records, key=lambda record: record.microseconds)
        for record in records:
            if not record.event.startswith("PERF_RECORD"):
                blocked[record.tid] = record
            elif record.event.split() == ["PERF_RECORD_SWITCH", "IN"] and record.tid in blocked:
                sample = blocked.pop(record.tid)
                yield sample, record.microseconds - sample.microseconds
        # What the command left in the background was blocked to the end.
        for sample in blocked.values():
            yield sample, records[-1].microseconds - sample.microseconds


def print_demo(root: str, directories: list[Path]) -> None:
    columns = [column for column in COLUMNS if (directories[0] / column).exists()]
    head = f"{'':10}" + "".join(f"{COLUMNS[column]:>20}" for column in columns)
    table, audits = [head + "   samples"], [head]
    figures: list[str] = []
    for directory in directories:
        row = {column: Profile(root, directory / column) for column in columns}
        for column, profile in row.items():
            prefix = f"demo.{directory.name}.{column}"
            figures += (f"{prefix}.{name} {value}\n" for name, value in profile.figures().items())
        print(f"\n== {directory.name}")
        row["fp"].print_chains(3)
        row["fp"].print_ends()
        cells = "".join(f"{profile.cell():>20}" for profile in row.values())
        table.append(f"{directory.name:10}{cells}{len(row['fp'].judged):10}")
        if row["fp"].audit.stops:
            cells = "".join(f"{profile.audit.cell():>20}" for profile in row.values())
            audits.append(f"{directory.name:10}{cells}")
    directories[0].with_name("figures").write_text("".join(figures))
    print("\nStacks that reach the outermost frame, and bytes per sample:", *table, sep="\n")
    if audits[1:]:
        print("\nWrong stacks, of those that were checked:", *audits, sep="\n")


def main(root: str, action: str, *directories: str) -> None:
    if action == "demo":
        print_demo(root, list(map(Path, directories)))
        return

    profile = (OffCpuProfile if action == "offcpu" else Profile)(root, Path(directories[0]))
    profile.print_chains(10)
    count, complete = len(profile.samples), f"{profile.complete:.1%} complete stacks"
    if action == "offcpu":
        seconds = profile.weight / 1e6
        print(f"Blocked {count} times, for {seconds:.3f} s in all threads; by time, {complete}")
    else:
        profile.print_ends()
        print(f"{count} samples, {complete}, {profile.bytes_per_sample:,} bytes per sample")


if __name__ == "__main__":
    main(*sys.argv[1:])
