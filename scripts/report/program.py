# SPDX-License-Identifier: GPL-2.0
"""The names in a guest's program, and where a complete stack ends, as its ELF file tells it.

This asks neither the kernel nor perf, so it can judge the stacks of both alike.
Symbols are no help with that: Debian strips them.
"""

import os
import struct
import sys
from bisect import bisect_right
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, create_string_buffer
from functools import cache, cached_property
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/unwind"))

from elfutils import PTR, declare, libdw
from files import open_elf

declare("gelf_getehdr", PTR, PTR, PTR)
declare("gelf_getshdr", PTR, PTR, PTR)
declare("elf_nextscn", PTR, PTR, PTR)
declare("elf_strptr", c_char_p, PTR, c_size_t, c_size_t)
declare("dwfl_module_eh_cfi", PTR, PTR, PTR)
declare("dwarf_cfi_addrframe", c_int, PTR, c_uint64, PTR)
declare("dwarf_frame_info", c_int, PTR, PTR, PTR, PTR)
declare("dwarf_frame_register", c_int, PTR, c_int, PTR, PTR, PTR)
declare("free", None, PTR)

# From a GElf_Ehdr: the byte order, the entry point, and the section that has the names.
EHDR = struct.Struct("=5xB18xQ30xH")
# From a GElf_Shdr: the name, the address and the file offset.
SHDR = struct.Struct("=I12xQQ32x")
ELFDATA2MSB = 2
DWARF_OP_SIZE = 32

# An entry point makes its calls within this many bytes. The longest is that of s390's loader,
# which has no CFI, and whose call to the libraries' constructors returns to byte 76.
ENTRY_SIZE = 80
GO_TABLE_MAGIC = 0xFFFFFFF1
# The roots of a goroutine's stack, and of a thread's own.
GO_OUTERMOST = [f"runtime.{name}" for name in ("goexit", "mcall", "clone", "mstart", "rt0_go")]


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path
        # need_debug_files() sets this.
        self.elf = open_elf("/", str(path), os.environ.get("GUEST_DEBUG_DIR", "").split())
        header = create_string_buffer(EHDR.size)
        if self.elf:
            libdw.gelf_getehdr(self.elf.elf, header)
        self.byte_order, self.entry, self.section_names = EHDR.unpack(header.raw)
        self.name = cache(self.find_name)

    def address(self, offset: int) -> int:
        address = self.elf.address(offset) if self.elf else None
        return -1 if address is None else address

    def section(self, wanted: bytes) -> tuple[int, int] | None:
        """Its address and file offset."""
        section, header = None, create_string_buffer(SHDR.size)
        while self.elf and (section := libdw.elf_nextscn(self.elf.elf, section)):
            libdw.gelf_getshdr(section, header)
            name, address, offset = SHDR.unpack(header.raw)
            if libdw.elf_strptr(self.elf.elf, self.section_names, name) == wanted:
                return address, offset
        return None

    def has_no_caller(self, address: int) -> bool:
        """Whether the CFI leaves the return address undefined."""
        assert self.elf
        cfi, frame = libdw.dwfl_module_eh_cfi(self.elf.module, byref(c_uint64())), c_void_p()
        if libdw.dwarf_cfi_addrframe(cfi, address, byref(frame)):
            return False
        column = libdw.dwarf_frame_info(frame, None, None, None)
        space, ops, count = create_string_buffer(3 * DWARF_OP_SIZE), c_void_p(), c_size_t()
        failed = libdw.dwarf_frame_register(frame, column, space, byref(ops), byref(count))
        libdw.free(frame)
        # With a null pointer, no operations would mean that the register keeps its value.
        return not failed and not count.value and bool(ops)

    @cached_property
    def go_functions(self) -> list[tuple[int, str]]:
        """Addresses and names from the Go runtime's own table, which is never stripped."""
        table, text = self.section(b".gopclntab"), self.section(b".text")
        if not table or not text:
            return []
        data = self.path.read_bytes()[table[1] :]
        order = ">" if self.byte_order == ELFDATA2MSB else "<"
        magic, count, _, start, names, _, _, _, index = struct.unpack_from(order + "I4x8Q", data)
        if magic != GO_TABLE_MAGIC:
            return []
        functions = []
        for entry, function in struct.iter_unpack(order + "II", data[index : index + 8 * count]):
            name = names + struct.unpack_from(order + "I", data, index + function + 4)[0]
            address = (start or text[0]) + entry
            functions.append((address, data[name : data.index(0, name)].decode()))
        return functions

    def go_name(self, offset: int) -> str | None:
        index = bisect_right(self.go_functions, self.address(offset), key=lambda f: f[0])
        return self.go_functions[index - 1][1] if index else None

    def find_name(self, offset: int, is_return: bool) -> str | None:
        symbol = self.elf.symbol(offset, is_return) if self.elf else None
        return symbol.name if symbol else self.go_name(offset)

    def is_outermost(self, offset: int) -> bool:
        if name := self.go_name(offset):
            return name in GO_OUTERMOST
        address = self.address(offset)
        return address >= 0 and (
            0 <= address - self.entry < ENTRY_SIZE or self.has_no_caller(address)
        )
