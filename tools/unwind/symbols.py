# SPDX-License-Identifier: GPL-2.0
"""From a place in an ELF file to the name of its function.

elfutils chooses the symbols: the file's own, those of a debug file that its build ID or debug
link leads to, those of a server in DEBUGINFOD_URLS, or MiniDebugInfo.
"""

import bisect
import ctypes
import functools
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from ctypes import byref, c_uint64, c_void_p
from typing import NamedTuple

from elfutils import PF_W, PF_X, PT_LOAD, Dwfl, Phdr, Sym, libdw

SIGRETURN = re.compile(r"__kernel_(rt_)?sigreturn$|__restore(_rt)?$")


class Symbol(NamedTuple):
    """A function, and how far into it a place is. The name has one character for each byte."""

    name: str
    offset: int

    def __str__(self) -> str:
        return f"{self.name}+{self.offset:#x}"


class Demangler:
    """c++filt knows Rust's names too, which the C++ run time's demangler does not."""

    def __init__(self) -> None:
        # This import is slow, and a C program's stacks do not need it.
        from subprocess import PIPE, Popen

        command = ["c++filt", "--no-verbose"]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, bufsize=1, encoding="latin-1")

    def demangle(self, name: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(name + "\n")
        answer = self.process.stdout.readline().rstrip("\n")
        if not answer:
            # The name has crashed it.
            demangler.cache_clear()
        return answer or name


demangler = functools.cache(Demangler)


@functools.cache
def readable(symbol: bytes) -> str:
    name = symbol.decode("latin-1").partition("@")[0]
    is_mangled = re.fullmatch(r"_[ZR][\w.$]{1,4000}", name, re.ASCII)
    return demangler().demangle(name) if is_mangled else name


class Module:
    """An ELF image that libdw has open."""

    def __init__(self, dwfl: Dwfl, module: int) -> None:
        self.dwfl, self.module = dwfl, module
        # libdw goes through all symbols at each lookup, so keep the functions that it finds.
        self.functions: list[tuple[int, int, str]] = []
        # That leaves the addresses that have no name.
        self.function_at = functools.cache(self.find_function)

    def read_symbols(self) -> None:
        libdw.dwfl_module_getsymtab(self.module)

    def find_function(self, address: int) -> tuple[int, int, str] | None:
        """Its start, end and name."""
        after = bisect.bisect(self.functions, (address + 1,))
        if after and address < self.functions[after - 1][1]:
            return self.functions[after - 1]
        offset, sym = c_uint64(), Sym()
        name = libdw.dwfl_module_addrinfo(
            self.module, address, byref(offset), byref(sym), None, None, None
        )
        # Arm's $x and $d only mark where code and data start.
        if not name or name.startswith(b"$"):
            return None
        start = address - offset.value
        function = start, max(start + sym.size, address + 1), readable(name)
        bisect.insort(self.functions, function)
        return function

    def symbol_at(self, address: int, is_return: bool) -> Symbol | None:
        function = self.function_at(address)
        # A call can be the last instruction of its function. But a signal handler returns to the
        # start of a trampoline, which follows no call.
        if is_return and not (function and (function[0] < address or SIGRETURN.match(function[2]))):
            function = self.function_at(address - 1)
        return Symbol(function[2], address - function[0]) if function else None


class Elf(Module):
    """A program, a library, or the debug file of one."""

    def __init__(self, dwfl: Dwfl, module: int) -> None:
        super().__init__(dwfl, module)
        self.elf = libdw.dwfl_module_getelf(module, byref(c_uint64()))
        bits = c_void_p()
        size = libdw.dwfl_module_build_id(module, byref(bits), byref(c_uint64()))
        self.build_id = ctypes.string_at(bits, size).hex() if size > 0 else ""
        self.segments = list(self.read_segments())
        code = [segment for segment in self.segments if segment.flags & (PF_X | PF_W) == PF_X]
        if any(segment.filesz < segment.memsz for segment in code):
            self.restore_offsets()

    @classmethod
    def open(cls, fd: int, path: str, debug_dirs: Sequence[str]) -> "Elf | None":
        """Takes over the descriptor. A debug link is relative to the path."""
        dwfl, name = Dwfl(debug_dirs), os.fsencode(path)
        # libdw would also unpack a compressed file, however large it gets.
        is_elf = os.pread(fd, 4, 0) == b"\x7fELF"
        module = is_elf and libdw.dwfl_report_elf(dwfl, name, name, fd, 0, True)
        if not module:
            os.close(fd)
            return None
        libdw.dwfl_report_end(dwfl, None, None)
        return cls(dwfl, module)

    @classmethod
    def with_build_id(cls, build_id: str, debug_dirs: Sequence[str]) -> "Elf | None":
        """From a .build-id directory or from debuginfod: the file, or else its debug file."""
        dwfl, bits = Dwfl(debug_dirs), bytes.fromhex(build_id)
        module = libdw.dwfl_report_module(dwfl, b"", 0, 1)
        libdw.dwfl_module_report_build_id(module, bits, len(bits), 0)
        libdw.dwfl_report_end(dwfl, None, None)
        name, elf = byref(c_void_p()), byref(c_void_p())
        fd = libdw.dwfl_build_id_find_elf(module, None, b"", 0, name, elf)
        if fd < 0:
            fd = libdw.dwfl_standard_find_debuginfo(module, None, b"", 0, None, None, 0, name)
        return cls.open(fd, os.readlink(f"/proc/self/fd/{fd}"), debug_dirs) if fd >= 0 else None

    def read_segments(self) -> Iterator[Phdr]:
        for index in itertools.count():
            header = Phdr()
            if not libdw.gelf_getphdr(self.elf, index, byref(header)):
                return
            if header.type == PT_LOAD:
                yield header

    def restore_offsets(self) -> None:
        """objcopy leaves a debug file the addresses of its segments, but not their offsets.

        Linkers put each segment at the first free offset that is congruent to its address. That
        can be followed up to the first writable one, of which an unknown part is not in the file.
        """
        end = 0
        self.segments = list(itertools.takewhile(lambda s: not s.flags & PF_W, self.segments))
        for segment in self.segments:
            segment.offset = end + (segment.vaddr - end) % max(segment.align, 1)
            segment.filesz = segment.memsz
            end = segment.offset + segment.memsz

    def address(self, offset: int) -> int | None:
        for segment in self.segments:
            if 0 <= offset - segment.offset < segment.filesz:
                return int(offset - segment.offset + segment.vaddr)
        return None

    def symbol(self, offset: int, is_return: bool) -> Symbol | None:
        address = self.address(offset - is_return)
        return None if address is None else self.symbol_at(address + is_return, is_return)


class Memory:
    """The ELF images in a process's memory, where only the exported symbols are.

    That is all there is of the vDSO, and of a deleted file for a user without privileges.
    """

    def __init__(self, pid: int, debug_dirs: Sequence[str]) -> None:
        self.dwfl = Dwfl(debug_dirs)
        libdw.dwfl_linux_proc_report(self.dwfl, pid)
        libdw.dwfl_report_end(self.dwfl, None, None)
        # Told that the process is stopped already, libdw leaves it alone.
        libdw.dwfl_linux_proc_attach(self.dwfl, pid, True)

    def module(self, address: int) -> Module | None:
        module = libdw.dwfl_addrmodule(self.dwfl, address)
        return Module(self.dwfl, module) if module else None
