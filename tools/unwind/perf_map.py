# SPDX-License-Identifier: GPL-2.0
"""Names of JIT code, from the /tmp/perf-PID.map that run times write for perf."""

import bisect
import os
import re

from files import open_regular
from symbols import Symbol
from tool import warn

LINE = re.compile(r"(?im)^(?:0x)?([0-9a-f]{1,16})[ \t]+(?:0x)?([0-9a-f]{1,16})[ \t]+(.+)\n")
MAX_BYTES = 1 << 30


class PerfMap:
    def __init__(self, text: str = "") -> None:
        self.entries = sorted(
            (int(start, 16), number, int(size, 16), name.rstrip())
            for number, (start, size, name) in enumerate(LINE.findall(text))
        )
        self.longest = max((size for _, _, size, _ in self.entries), default=0)

    @classmethod
    def under(cls, root: str, pid: int, owner: int | None = None) -> "PerfMap | None":
        path = f"/tmp/perf-{pid}.map"
        fd = open_regular(root, path)
        if fd is None:
            return None
        with open(fd, encoding="latin-1") as file:
            # Anybody can make that file.
            if owner is not None and os.fstat(fd).st_uid not in (0, owner):
                warn(f"{path} is ignored, because it belongs to another user than the process")
                return None
            return cls(file.read(min(os.fstat(fd).st_size, MAX_BYTES)))

    @classmethod
    def of_process(cls, tid: int) -> "PerfMap | None":
        """A process in a container has its own /tmp, and knows itself by another ID."""
        try:
            with open(f"/proc/{tid}/status", "rb") as status:
                fields = {line.split()[0]: line.split()[1:] for line in status}
        except (FileNotFoundError, ProcessLookupError):
            return None
        pid = fields.get(b"NStgid:", fields[b"Tgid:"])[-1]
        return cls.under(f"/proc/{tid}/root", int(pid), int(fields[b"Uid:"][-1]))

    def symbol(self, address: int, is_return: bool) -> Symbol | None:
        inside = address - is_return
        first = bisect.bisect(self.entries, (inside - self.longest,))
        near = self.entries[first : bisect.bisect(self.entries, (inside + 1,))]
        # Run times reuse memory and only ever append, so the last line is the valid one.
        found = [
            (number, name, start) for start, number, size, name in near if inside < start + size
        ]
        if not found:
            return None
        _, name, start = max(found)
        return Symbol(name, address - start)
