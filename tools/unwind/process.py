# SPDX-License-Identifier: GPL-2.0
"""The mappings of a running process, and the names of the code in them."""

import ctypes
import fcntl
import functools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import c_uint32, c_uint64
from typing import NamedTuple

import files
from perf_map import PerfMap
from symbols import Elf, Memory, Module, Symbol
from tool import DELETED, T, warn, within

PROCMAP_QUERY = 0xC0686611
PATH_MAX = 4096
BUILD_ID_SIZE_MAX = 20
# Seconds to wait for the process's mmap lock. It may be the very thing that hangs.
LOCK_PATIENCE = 10


class Query(ctypes.Structure):
    """struct procmap_query"""

    _fields_ = (
        *((name, c_uint64) for name in ("size", "query_flags", "address", "start", "end")),
        *((name, c_uint64) for name in ("flags", "page_size", "offset", "inode")),
        *((name, c_uint32) for name in ("major", "minor", "name_size", "build_id_size")),
        *((name, c_uint64) for name in ("name", "build_id")),
    )


class Mapping(NamedTuple):
    start: int
    end: int
    offset: int
    build_id: str
    path: str

    def offset_of(self, address: int) -> int:
        return address - self.start + self.offset


def query_mapping(tid: int, address: int) -> Mapping | None:
    """The kernel reads the build ID from the file that is mapped, whatever became of its path."""
    name, build_id = (ctypes.create_string_buffer(size) for size in (PATH_MAX, BUILD_ID_SIZE_MAX))
    query = Query(size=ctypes.sizeof(Query), address=address)
    query.name, query.name_size = ctypes.addressof(name), len(name)
    query.build_id, query.build_id_size = ctypes.addressof(build_id), len(build_id)
    try:
        with open(f"/proc/{tid}/maps", "rb", buffering=0) as maps:
            fcntl.ioctl(maps, PROCMAP_QUERY, query)
    except OSError:
        return None
    identity = build_id.raw[: query.build_id_size].hex()
    return Mapping(query.start, query.end, query.offset, identity, os.fsdecode(name.value))


class Process:
    """It is reached through a thread that lives, since a leader that has exited has no memory."""

    def __init__(self, tid: int) -> None:
        self.tid = tid
        self.proc = f"/proc/{tid}"
        self.is_locked = False
        self.mappings: list[Mapping] = []
        self.elf = functools.cache(self.find_elf)
        self.image = functools.cache(self.find_image)

    def needing_lock(self, function: Callable[[], T]) -> T | None:
        if not self.is_locked:
            with suppress(TimeoutError):
                return within(LOCK_PATIENCE, function)
            warn("the process's memory map does not answer, so names or build IDs may be missing")
            self.is_locked = True
        return None

    def mapping(self, address: int) -> Mapping | None:
        for known in self.mappings:
            if known.start <= address < known.end:
                return known
        found = self.needing_lock(lambda: query_mapping(self.tid, address))
        if found:
            self.mappings.append(found)
        return found

    def root(self) -> str:
        """A path starts at our own root, unless it is in another tree of mounts."""
        with suppress(OSError):
            if not os.path.samefile(f"{self.proc}/ns/mnt", "/proc/self/ns/mnt"):
                return f"{self.proc}/root"
        return "/"

    def candidates(self, path: str, mapping: Mapping | None) -> Iterator[Elf | None]:
        root, old_path = self.root(), path.removesuffix(DELETED)
        with suppress(OSError):
            if os.readlink(f"{self.proc}/exe") == path:
                yield files.open_elf(root, old_path, [], f"{self.proc}/exe")
        if path == old_path or (mapping and mapping.build_id):
            yield files.open_elf(root, old_path, [])
        if not mapping:
            return
        # This link takes CAP_CHECKPOINT_RESTORE or CAP_SYS_ADMIN.
        link = f"{self.proc}/map_files/{mapping.start:x}-{mapping.end:x}"
        yield self.needing_lock(lambda: files.open_elf(root, old_path, [], link))
        if mapping.build_id:
            yield Elf.with_build_id(mapping.build_id, self.debug_dirs())

    def debug_dirs(self) -> list[str]:
        return [self.root().rstrip("/") + files.DEBUG_DIR, files.DEBUG_DIR]

    def find_elf(self, path: str, mapping: Mapping | None) -> Elf | None:
        build_id = mapping.build_id if mapping else ""
        return files.load(path, lambda: files.first_match(self.candidates(path, mapping), build_id))

    @functools.cached_property
    def memory(self) -> Memory:
        return Memory(self.tid, self.debug_dirs())

    def find_image(self, mapping: Mapping) -> Module | None:
        def read() -> Module | None:
            module = self.memory.module(mapping.start)
            if module:
                module.read_symbols()
            return module

        return self.needing_lock(read)

    @functools.cached_property
    def perf_map(self) -> PerfMap:
        return PerfMap.of_process(self.tid) or PerfMap()

    def symbol(self, address: int, path: str, offset: int, is_return: bool) -> Symbol | None:
        """Path and offset are those in the stack. They serve even if the mapping is unknown."""
        mapping = self.mapping(address) if path else None
        if path.startswith("/") and (elf := self.elf(path, mapping)):
            return elf.symbol(offset, is_return)
        if mapping and (path == "[vdso]" or path.endswith(DELETED)):
            image = self.image(mapping)
            if symbol := image and image.symbol_at(address, is_return):
                return symbol
        # Some run times keep their code in a memfd, or in shared memory.
        return self.perf_map.symbol(address, is_return)
