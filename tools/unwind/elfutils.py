# SPDX-License-Identifier: GPL-2.0
"""The part of elfutils' C interface that the tools use. See <elfutils/libdwfl.h> and <gelf.h>."""

import ctypes
import os
import sys
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

try:
    libdw = ctypes.CDLL("libdw.so.1")
except OSError as error:
    sys.exit(f"error: {error}; install elfutils")


def declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(libdw, name)
    function.restype, function.argtypes = result, arguments


PTR = c_void_p
declare("dwfl_begin", PTR, PTR)
declare("dwfl_end", None, PTR)
declare("dwfl_report_elf", PTR, PTR, c_char_p, c_char_p, c_int, c_uint64, c_bool)
declare("dwfl_report_module", PTR, PTR, c_char_p, c_uint64, c_uint64)
declare("dwfl_report_end", c_int, PTR, PTR, PTR)
declare("dwfl_linux_proc_report", c_int, PTR, c_int)
declare("dwfl_linux_proc_attach", c_int, PTR, c_int, c_bool)
declare("dwfl_addrmodule", PTR, PTR, c_uint64)
declare("dwfl_module_addrinfo", c_char_p, PTR, c_uint64, PTR, PTR, PTR, PTR, PTR)
declare("dwfl_module_build_id", c_int, PTR, PTR, PTR)
declare("dwfl_module_report_build_id", c_int, PTR, c_char_p, c_size_t, c_uint64)
declare("dwfl_module_getelf", PTR, PTR, PTR)
declare("dwfl_module_getsymtab", c_int, PTR)
declare("dwfl_build_id_find_elf", c_int, PTR, PTR, c_char_p, c_uint64, PTR, PTR)
declare(
    "dwfl_standard_find_debuginfo",
    *(c_int, PTR, PTR, c_char_p, c_uint64, c_char_p, c_char_p, c_uint32, PTR),
)
declare("gelf_getphdr", PTR, PTR, c_int, PTR)

PT_LOAD = 1
PF_X, PF_W = 1, 2


class Phdr(ctypes.Structure):
    _fields_ = (
        *((name, c_uint32) for name in ("type", "flags")),
        *((name, c_uint64) for name in ("offset", "vaddr", "paddr", "filesz", "memsz", "align")),
    )


class Sym(ctypes.Structure):
    _fields_ = (("unused", c_uint64), ("value", c_uint64), ("size", c_uint64))


class Dwfl:
    """A session. It looks for debug files beside a file, in .debug there, and in debug_dirs."""

    def __init__(self, debug_dirs: Sequence[str]) -> None:
        # libdw keeps pointers to both.
        self.path = c_char_p(os.fsencode(":".join(["", ".debug", *debug_dirs])))
        self.callbacks = (PTR * 4)(
            ctypes.cast(libdw.dwfl_linux_proc_find_elf, PTR),
            ctypes.cast(libdw.dwfl_standard_find_debuginfo, PTR),
            None,
            ctypes.addressof(self.path),
        )
        self._as_parameter_ = PTR(libdw.dwfl_begin(self.callbacks))
        self.end = libdw.dwfl_end

    def __del__(self) -> None:
        self.end(self)
