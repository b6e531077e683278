# SPDX-License-Identifier: GPL-2.0
"""Opening files at paths that another process has chosen."""

import ctypes
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from ctypes import c_long, c_uint64

from symbols import Elf
from tool import escape, warn, within

SYS_OPENAT2 = 437
RESOLVE_IN_ROOT = 0x10
DEBUG_DIR = "/usr/lib/debug"

# Seconds for a file and its symbols. A download has debuginfod's own limits.
PATIENCE = None if os.environ.get("DEBUGINFOD_URLS") else 30

libc = ctypes.CDLL(None, use_errno=True)


def syscall(number: int, *arguments: object) -> int:
    longs = (c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = libc.syscall(c_long(number), *longs)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def open_regular(root: str, path: str) -> int | None:
    """Open a file for reading. Without a root, the path is one of /proc's links.

    Symbolic links stay within the root, as they do for a process there. A FIFO or a device is not
    opened, since that could block or have effects.
    """
    handles = []
    try:
        handles.append(os.open(root or path, os.O_PATH))
        if root:
            how = (c_uint64 * 3)(os.O_PATH | os.O_CLOEXEC, 0, RESOLVE_IN_ROOT)
            name = os.fsencode(path)
            handles.append(syscall(SYS_OPENAT2, handles[0], name, how, ctypes.sizeof(how)))
        if stat.S_ISREG(os.fstat(handles[-1]).st_mode):
            return os.open(f"/proc/self/fd/{handles[-1]}", os.O_RDONLY)
    except OSError:
        pass
    finally:
        for handle in handles:
            os.close(handle)
    return None


def open_elf(root: str, path: str, debug_dirs: Sequence[str], link: str = "") -> Elf | None:
    """The file at a path under a root or, with a link from /proc, the one that was there."""
    fd = open_regular("", link) if link else open_regular(root, path)
    if fd is None:
        return None
    prefix = root.rstrip("/")
    return Elf.open(fd, prefix + path, [*debug_dirs, prefix + DEBUG_DIR, DEBUG_DIR])


def first_match(candidates: Iterable[Elf | None], build_id: str) -> Elf | None:
    """Any other build than the one that ran would give wrong names."""
    for elf in candidates:
        if elf and build_id in ("", elf.build_id):
            elf.read_symbols()
            return elf
    return None


def load(path: str, find: Callable[[], Elf | None]) -> Elf | None:
    with suppress(TimeoutError):
        return within(PATIENCE, find)
    warn(f"{escape(path)} or its debug file does not answer, so its frames have no names")
    return None
