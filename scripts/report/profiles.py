#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Summarise what scripts/guest/record left.

usage: profiles.py GUEST-ROOT profile DIRECTORY
       profiles.py GUEST-ROOT demo DIRECTORY...

A demo's directory holds one profile for each of COLUMNS. Writes the folded
stacks beside each profile.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from program import Program

COLUMNS = {"fp": "frame pointers", "dwarf": "perf's DWARF", "fp,defer": "this kernel"}
METHODS = ("sframe", "eh_frame", "fp", "signal")
# In these a task has given up its user stack, or has none yet.
NO_USER_STACK = re.compile(r"do_exit|bprm_execve")
KERNEL = "[kernel.kallsyms]"

FRAME = re.compile(r"\s+[0-9a-f]+ (.*?) \((.*?)(?:\+(0x[0-9a-f]+))?\)")
MMAP = re.compile(r"PERF_RECORD_MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ (\w+).*?\]: \S+ (.*)")
FORK = re.compile(r"PERF_RECORD_FORK\((\d+):\d+\):\((\d+):")
END = re.compile(r"\s*(\d+) +(reason=.*)")


class Frame(NamedTuple):
    symbol: str
    file: str
    offset: int


class Profile:
    def __init__(self, directory: Path, program: Callable[[str], Program]) -> None:
        self.directory = directory
        self.program = program
        text = (directory / "samples").read_text(errors="replace")
        size = re.search(r"(?m)^# data size *: (\d+)", text)
        # Each sample's command and frames, innermost first.
        self.samples: list[tuple[str, list[Frame]]] = []
        for line in text.splitlines():
            if line.startswith("\t") and (frame := FRAME.fullmatch(line)):
                self.samples[-1][1].append(Frame(frame[1], frame[2], int(frame[3] or "0", 16)))
            elif line.strip() and line[0] not in "#\t":
                self.samples.append((line.rsplit(None, 1)[0].strip(), []))
        if not self.samples or not size:
            sys.exit("error: perf took no samples; profile something that runs for longer")
        self.judged = [
            frames
            for _, frames in self.samples
            if not any(f.file == KERNEL and NO_USER_STACK.match(f.symbol) for f in frames)
        ]
        complete = sum(self.is_outermost(frames[-1]) for frames in self.judged if frames)
        self.complete = complete / (len(self.judged) or 1)
        self.bytes_per_sample = int(size[1]) // len(self.samples)
        lines = (f"{';'.join(chain)} {n}\n" for chain, n in sorted(self.chains().items()))
        (directory / "stacks.folded").write_text("".join(lines))

    def is_outermost(self, frame: Frame) -> bool:
        # A program that lived only in the guest's memory has left just its symbols.
        return frame.symbol == "_start" or self.program(frame.file).is_outermost(frame.offset)

    def name(self, frame: Frame) -> str:
        if frame.file == KERNEL:
            return frame.symbol + "_[k]"
        if frame.symbol != "[unknown]":
            return frame.symbol.replace(";", ":").partition("@@")[0]
        name = self.program(frame.file).go_name(frame.offset)
        return name or f"[{Path(frame.file).name.strip('[]')}]"

    def chains(self) -> Counter[tuple[str, ...]]:
        return Counter((comm, *map(self.name, frames[::-1])) for comm, frames in self.samples)

    def cell(self) -> str:
        return f"{self.complete:8.1%} {self.bytes_per_sample:7,} B"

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
                event = dict(re.findall(r"(\w+)=(\w+)", match[2]))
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
            print(f"  {n / len(self.samples):6.1%}  {text}")

    def print_ends(self) -> None:
        reasons, frames = Counter[str](), Counter[str]()
        breaks: dict[tuple[str, str], Counter[int]] = {}
        for event, file, offset in self.ends():
            reasons[event["reason"]] += 1
            frames.update({method: int(event[method]) for method in METHODS})
            if event["reason"] != "outermost":
                breaks.setdefault((file, event["reason"]), Counter())[offset] += 1
        for title, counts in ("Why traces ended", reasons), ("Frames by method", +frames):
            print(f"{title}:", ", ".join(f"{k} {n}" for k, n in counts.most_common()) or "none")
        if breaks:
            print("Where traces stopped early (file offsets):")
        for (file, reason), offsets in sorted(breaks.items(), key=lambda b: -b[1].total())[:10]:
            places = " ".join(f"{offset:#x}" for offset, _ in offsets.most_common(3))
            print(f"  {offsets.total():6}  {reason:<10} {file}  {places}")


def main(root: str, action: str, *directories: str) -> None:
    @cache
    def program(file: str) -> Program:
        return Program(Path(root + file if file.startswith(("/usr/", "/lib")) else file))

    if action == "profile":
        profile = Profile(Path(directories[0]), program)
        profile.print_chains(10)
        profile.print_ends()
        print(
            f"{len(profile.samples)} samples, {profile.complete:.1%} complete stacks, "
            f"{profile.bytes_per_sample:,} bytes per sample"
        )
        return

    table = [f"{'':10}" + "".join(f"{title:>20}" for title in COLUMNS.values()) + "   samples"]
    for directory in map(Path, directories):
        row = [Profile(directory / column, program) for column in COLUMNS]
        print(f"\n== {directory.name}")
        row[-1].print_chains(3)
        row[-1].print_ends()
        cells = "".join(f"{profile.cell():>20}" for profile in row)
        table.append(f"{directory.name:10}{cells}{len(row[-1].judged):10}")
    print("\nStacks that reach the outermost frame, and bytes per sample:", *table, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
