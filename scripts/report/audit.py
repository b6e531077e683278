#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""What tools/testing/unwind/audit has printed. As a program, judge that and print TAP.

usage: audit.py GUEST-ROOT FILE...
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from program import Program

MIN_RIGHT = 0.95
CLAIMS_PER_FALSE_ONE = 10_000


class Audit:
    def __init__(self, path: Path) -> None:
        text = path.read_text(errors="replace") if path.exists() else ""
        lines = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in text.splitlines()]
        self.stops = [line for line in lines if "tid" in line]
        self.claims: Counter[str] = Counter()
        for line in lines:
            if "claims" in line:
                self.claims[line["end"]] += int(line["claims"])
        self.verdicts = Counter(stop.get("verdict", "unknown") for stop in self.stops)
        self.checked = self.verdicts.total() - self.verdicts["unknown"]
        self.copies = {int(stop["copy"]) for stop in self.stops}
        self.pauses: dict[int, list[range]] = {}
        for stop in self.stops:
            pause = range(int(stop["from"]), int(stop["to"]))
            self.pauses.setdefault(int(stop["tid"]), []).append(pause)

    def is_own_doing(self, tid: int, microseconds: int) -> bool:
        """Whether an event comes from the audit, and not from the program's own work."""
        pauses = self.pauses.get(tid, [])
        return tid in self.copies or any(microseconds in pause for pause in pauses)

    def cell(self) -> str:
        return f"{self.verdicts['wrong']} of {self.checked}" if self.stops else "-"

    def print(self) -> None:
        if not self.stops:
            return
        counts = ", ".join(f"{self.verdicts[word]} {word}" for word in ("right", "short", "wrong"))
        print(f"Of {self.checked} stacks that were checked against their returns: {counts}")
        places = Counter(stop["at"] for stop in self.stops if stop.get("verdict") == "wrong")
        for place, count in places.most_common(5):
            print(f"  {count:6}  wrong at {place}")


def judge_stops(name: str, audit: Audit) -> Iterator[tuple[bool, str]]:
    failed = [stop for stop in audit.stops if stop.get("verdict") in ("short", "wrong")]
    lost = [stop for stop in audit.stops if int(stop.get("lost", 0))]
    for stop in audit.stops:
        if stop in failed or stop in lost:
            print(f"# {name}:", *(f"{key}={value}" for key, value in stop.items()))

    right = audit.verdicts["right"]
    claimed = any(stop["reason"] == stop["unchecked"] == "0" for stop in failed)
    yield not audit.verdicts["wrong"], f"{name}: no stack is wrong"
    yield not claimed, f"{name}: none that claims to be complete is short or wrong"
    yield not lost, f"{name}: no frame that Linux 7.3 finds is lost"
    yield right >= max(1, MIN_RIGHT * audit.checked), f"{name}: {right} of {audit.checked} are right"


def judge_claims(root: str, claims: Counter[str]) -> tuple[bool, str]:
    program_at = cache(lambda path: Program(Path(root + path)))
    false = 0
    for end, count in claims.items():
        path, _, offset = end.rpartition("+")
        if not program_at(path).is_outermost(int(offset, 16)):
            print(f"# {count} stacks claim to be complete, but end at {end}")
            false += count
    # With fewer samples, not even one false claim would be allowed, and none might show.
    passed = claims.total() >= max(false, 1) * CLAIMS_PER_FALSE_ONE
    return passed, f"{false} of {claims.total():,} claims to be complete are false"


def main(root: str, *paths: str) -> None:
    print("TAP version 13")
    audits = {Path(path).stem: Audit(Path(path)) for path in paths}
    results = [result for name, audit in audits.items() for result in judge_stops(name, audit)]
    results.append(judge_claims(root, sum((audit.claims for audit in audits.values()), Counter())))
    print(f"1..{len(results)}")
    for number, (passed, title) in enumerate(results, 1):
        print(f"{'ok' if passed else 'not ok'} {number} {title}")


if __name__ == "__main__":
    main(*sys.argv[1:])
