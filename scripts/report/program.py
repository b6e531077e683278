# SPDX-License-Identifier: GPL-2.0
"""Where a complete stack ends, as a program's ELF file tells it.

This asks neither the kernel nor perf, so it can judge the stacks of both alike.
Symbols are no help: Debian strips them.
"""

import re
import struct
import subprocess
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

# An entry point makes its calls within this many bytes. The longest is that of s390's loader,
# which has no CFI, and whose call to the libraries' constructors returns to byte 76.
ENTRY_SIZE = 80
GO_TABLE_MAGIC = 0xFFFFFFF1
# The roots of a goroutine's stack, and of a thread's own.
GO_OUTERMOST = [f"runtime.{name}" for name in ("goexit", "mcall", "clone", "mstart", "rt0_go")]


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.headers = self.readelf("--headers")

    def readelf(self, option: str) -> str:
        if not self.path.is_file():
            return ""
        command = ["readelf", "--wide", option, str(self.path)]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    @cached_property
    def segments(self) -> list[list[int]]:
        """The file offset, address and size of each."""
        found = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", self.headers)
        return [[int(number, 16) for number in segment] for segment in found]

    def address(self, offset: int) -> int:
        for start, address, size in self.segments:
            if start <= offset < start + size:
                return address + offset - start
        return -1

    @cached_property
    def outermost_code(self) -> list[range]:
        """The entry point, and all code whose CFI says that it has no caller."""
        entry = re.search(r"Entry point address: +(0x\w+)", self.headers)
        found = [range(int(entry[1], 16), int(entry[1], 16) + ENTRY_SIZE)] if entry else []
        cies = {}
        for record in self.readelf("--debug-dump=frames").split("\n\n"):
            record = record.strip()
            if column := re.search(r"Return address column: (\d+)", record):
                cies[record.split()[0]] = (rf"DW_CFA_undefined: r{column[1]}\b", record)
            elif fde := re.search(r"FDE cie=(\w+) pc=(\w+)\.\.(\w+)", record):
                undefined, cie = cies[fde[1]]
                before, *after = re.split(undefined, cie + record)
                if after:
                    start = [fde[2], *re.findall(r" to (\w+)", before)][-1]
                    found.append(range(int(start, 16), int(fde[3], 16)))
        return found

    @cached_property
    def go_functions(self) -> list[tuple[int, str]]:
        """Addresses and names from the Go runtime's own table, which is never stripped."""
        table = re.search(r"\.gopclntab +\w+ +\w+ (\w+)", self.headers)
        text = re.search(r" \.text +\w+ +(\w+)", self.headers)
        if not table or not text:
            return []
        data = self.path.read_bytes()[int(table[1], 16) :]
        order = ">" if "big endian" in self.headers else "<"
        magic, count, _, start, names, _, _, _, index = struct.unpack_from(order + "I4x8Q", data)
        if magic != GO_TABLE_MAGIC:
            return []
        functions = []
        for entry, function in struct.iter_unpack(order + "II", data[index : index + 8 * count]):
            name = names + struct.unpack_from(order + "I", data, index + function + 4)[0]
            address = (start or int(text[1], 16)) + entry
            functions.append((address, data[name : data.index(0, name)].decode()))
        return functions

    def go_name(self, offset: int) -> str | None:
        index = bisect_right(self.go_functions, self.address(offset), key=lambda f: f[0])
        return self.go_functions[index - 1][1] if index else None

    def is_outermost(self, offset: int) -> bool:
        if name := self.go_name(offset):
            return name in GO_OUTERMOST
        address = self.address(offset)
        return any(address in code for code in self.outermost_code)
