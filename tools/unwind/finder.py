# SPDX-License-Identifier: GPL-2.0
"""Finding the file that a trace or a report has recorded, after its process has gone."""

import argparse
import ctypes
import functools
import os
from collections.abc import Iterator
from contextlib import suppress

import files
from process import query_mapping
from symbols import Elf, Symbol
from tool import DELETED, escape, warn

AT_SYSINFO_EHDR = 33


def directory(path: str) -> str:
    if not os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"{path} is not a directory")
    if ":" in os.path.abspath(path):
        raise argparse.ArgumentTypeError(f"{path} has a colon, at which elfutils would split it")
    return os.path.abspath(path)


def add_options(parser: argparse.ArgumentParser) -> None:
    for option, meaning in (
        ("--root", "where the traced files are, instead of /"),
        ("--debug-dir", f"a directory like {files.DEBUG_DIR}"),
    ):
        text = f"{meaning}; can be repeated"
        parser.add_argument(option, type=directory, action="append", metavar="DIR", help=text)
    parser.add_argument("--vdso", metavar="FILE", help="the kernel's 64-bit vDSO")


def own_vdso() -> Elf | None:
    files.libc.getauxval.restype = ctypes.c_ulong
    mapping = query_mapping(os.getpid(), files.libc.getauxval(AT_SYSINFO_EHDR))
    if not mapping:
        return None
    fd = os.memfd_create("vdso")
    os.write(fd, ctypes.string_at(mapping.start, mapping.end - mapping.start))
    return Elf.open(fd, "/[vdso]", [files.DEBUG_DIR])


class Finder:
    def __init__(self, options: argparse.Namespace) -> None:
        self.roots: list[str] = options.root or ["/"]
        self.debug_dirs: list[str] = options.debug_dir or []
        self.debug_dirs += [root.rstrip("/") + files.DEBUG_DIR for root in self.roots]
        self.vdso: str | None = options.vdso
        if self.vdso:
            # Fail now if it is not there.
            os.stat(self.vdso)
        self.elf = functools.cache(self.find)

    @functools.cached_property
    def processes(self) -> list[str]:
        return [f"/proc/{name}" for name in os.listdir("/proc") if name.isdigit()]

    @functools.cached_property
    def containers(self) -> list[str]:
        """The root of one process for each view of the file system."""
        roots: dict[tuple[int, ...], str] = {}
        for process in self.processes:
            with suppress(OSError):
                root, mounts = os.stat(f"{process}/root"), os.stat(f"{process}/ns/mnt")
                roots.setdefault((root.st_dev, root.st_ino, mounts.st_ino), f"{process}/root")
        return list(roots.values())

    @functools.cached_property
    def deleted_files(self) -> dict[tuple[bytes, bytes], tuple[str, str, str]]:
        """For each device and inode that is still mapped: the path, a process, and the range."""
        found = {}
        for process in self.processes:
            with suppress(OSError), open(f"{process}/maps", "rb") as maps:
                for line in maps:
                    if line.endswith(f"{DELETED}\n".encode()):
                        span, _, _, device, inode, path = line[:-1].split(maxsplit=5)
                        # The names in map_files have no leading zeros.
                        name = "-".join(f"{int(number, 16):x}" for number in span.split(b"-"))
                        found[device, inode] = os.fsdecode(path), process, name
        return found

    def candidates(self, path: str, build_id: str) -> Iterator[Elf | None]:
        """Without a build ID to check, only the file at that very path will do."""
        old_path = path.removesuffix(DELETED)
        if path == "[vdso]":
            if self.vdso:
                yield files.open_elf("/", os.path.abspath(self.vdso), self.debug_dirs)
            if build_id:
                yield own_vdso()
        elif build_id or path == old_path:
            yield from (files.open_elf(root, old_path, self.debug_dirs) for root in self.roots)
        if not build_id:
            return
        yield from (files.open_elf(root, old_path, self.debug_dirs) for root in self.containers)
        yield Elf.with_build_id(build_id, [*self.debug_dirs, files.DEBUG_DIR])
        for mapped_path, process, span in self.deleted_files.values():
            if mapped_path.endswith(old_path + DELETED):
                link = f"{process}/map_files/{span}"
                yield files.open_elf(f"{process}/root", old_path, self.debug_dirs, link)

    def find(self, path: str, build_id: str) -> Elf | None:
        elf = files.load(path, lambda: files.first_match(self.candidates(path, build_id), build_id))
        if not elf and build_id:
            warn(
                f"found no {escape(path)} with the build ID {build_id};"
                " give --root or --debug-dir, or set DEBUGINFOD_URLS"
            )
        return elf

    def symbol(self, path: str, build_id: str, offset: int, is_return: bool) -> Symbol | None:
        elf = self.elf(path, build_id) if path.startswith("/") or path == "[vdso]" else None
        return elf.symbol(offset, is_return) if elf else None
