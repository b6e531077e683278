# SPDX-License-Identifier: GPL-2.0
"""From the paths and file offsets that the kernel gives to function names, with readelf."""

import bisect
import os
import re
import subprocess
from pathlib import Path

HEX = "[0-9a-f]+"
FUNCTION = re.compile(
    rf"(?m)^ *\d+: ({HEX}) +(\d+|0x{HEX}) I?FUNC +\S+ +\S+ +(?:\[.*\] +)?\d+ ([^@\n]+)"
)


class Elf:
    """The functions of a file. One that is not ELF, or not there, has none."""

    def __init__(self, path: Path) -> None:
        text = ""
        if os.path.isfile(path):
            command = ["readelf", "--wide", "--demangle", "--segments", "--notes", "--syms"]
            done = subprocess.run([*command, path.absolute()], capture_output=True, check=False)
            text = done.stdout.decode("latin-1")
        build_id = re.search(rf"Build ID: ({HEX})", text)
        self.build_id = build_id[1] if build_id else ""
        self.segments = [
            (int(offset, 16), int(size, 16), int(address, 16))
            for offset, address, size in re.findall(
                rf"(?m)^ +LOAD +0x({HEX}) 0x({HEX}) \S+ 0x({HEX})", text
            )
        ]
        symbols = FUNCTION.findall(text)
        # Of several names for one function, the last is used: make that the shortest.
        self.functions = sorted(
            ((int(start, 16), int(size, 0), name) for start, size, name in symbols),
            key=lambda function: (function[0], function[1], -len(function[2])),
        )

    def name(self, offset: int, is_return: bool) -> str | None:
        # A call can be the last instruction of its function.
        back = int(is_return)
        for segment_offset, segment_size, segment_address in self.segments:
            if 0 <= offset - back - segment_offset < segment_size:
                address = offset - segment_offset + segment_address
                after = bisect.bisect(self.functions, address - back, key=lambda f: f[0])
                start, size, name = self.functions[after - 1] if after else (0, 0, "")
                return f"{name}+{address - start:#x}" if address - back < start + size else None
        return None


def unescape(path: str) -> str:
    raw = re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), path.encode())
    return os.fsdecode(raw)


def print_safely(text: str) -> None:
    """Events and symbols hold whatever the traced program put there."""
    print(re.sub("[^ -~]", lambda match: f"\\{ord(match[0]):03o}", text))
