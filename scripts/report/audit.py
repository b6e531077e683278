# SPDX-License-Identifier: GPL-2.0
"""What tools/testing/unwind/audit has printed."""

import re
from collections import Counter
from pathlib import Path


class Audit:
    def __init__(self, path: Path) -> None:
        text = path.read_text(errors="replace") if path.exists() else ""
        self.stops = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in text.splitlines()]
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
