# SPDX-License-Identifier: GPL-2.0
"""A program with a known stack, and that stack in the kernel's formats."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
NAMES = ["inner", "exported", "outer", "main"]
STRIPPED = ["??", "exported", "??", "??"]
NONE = ["??"] * 4


class Frame(NamedTuple):
    address: int
    start: int
    end: int
    offset: int
    path: str
    build_id: str

    @property
    def file_offset(self) -> int:
        return self.address - self.start + self.offset


def shell(command: str) -> str:
    return subprocess.check_output(["bash", "-ec", command], text=True)


def build_id(path: str) -> str:
    return "".join(re.findall(r"Build ID: (\w+)", shell(f"readelf -n {path} 2>/dev/null")))


def names(text: str) -> list[str]:
    return re.findall(r"(?:#\d+|=>)\s+(\?\?|\S.*?(?=\+0x\w+ \())\S* \(", text)


def report(frames: list[Frame], tid: int = 7) -> list[str]:
    """As kernel.unwind_user_report logs it."""
    lines, seen = [f"begin signal=6 pid={tid} comm=program"], set()
    for index, frame in enumerate(frames):
        suffix = "" if frame.path in seen else f" build_id={frame.build_id or 'none'}"
        lines.append(f"#{index} {frame.path}+{frame.file_offset:#x}{suffix}")
        seen.add(frame.path)
    return [f"user_stack[{tid}]: {line}" for line in (*lines, "end outermost")]


def entry(text: str, pid: int = 7) -> str:
    return f"{'program':>16}-{pid:<7} [000] .....     5.120100: {text}\n"


def stack_entries(frames: list[Frame], cookie: int = 1, pid: int = 7) -> str:
    maps = {
        f"user_unwind_map: cookie={cookie} start={f.start:x} end={f.end:x} offset={f.offset:x}"
        f" build_id={f.build_id} path={f.path}"
        for f in frames
    }
    stack = f"user_unwind_stack: cookie={cookie} tgid={pid}"
    stack += "".join(f"\n =>  <{frame.address:016x}>" for frame in frames)
    return "".join(entry(text, pid) for text in (*sorted(maps), stack))


def trace(frames: list[Frame], cookie: int = 1, pid: int = 7) -> str:
    event = entry("sys_getpgrp()", pid) + entry(f"user_unwind_cookie: cookie={cookie}", pid)
    return event + stack_entries(frames, cookie, pid)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = self.enterContext(tempfile.TemporaryDirectory())
        os.chdir(self.directory)
        self.addCleanup(os.chdir, "/")
        self.warnings = ""

    def build(self, flags: str = "", directory: str = "app") -> None:
        cc = f"gcc -O2 -g -fno-optimize-sibling-calls -Wl,--build-id {flags} {HERE}/subject.c"
        shell(f"""mkdir -p {directory}; cd {directory}; rm -f library.so program
            {cc} -DLIBRARY -fPIC -shared -o library.so
            {cc} library.so -Wl,-rpath,'$ORIGIN' -o program""")

    def strip(self) -> None:
        """Leaves the debug files in debug/, by their build IDs."""
        for file in "app/program", "app/library.so":
            identity = build_id(file)
            place = f"debug/.build-id/{identity[:2]}"
            shell(f"""mkdir -p {place}
                objcopy --only-keep-debug {file} {place}/{identity[2:]}.debug; strip {file}""")

    def start(self, *command: str) -> list[Frame]:
        """Sets self.process, and self.pid to the subject's ID as we see it."""
        self.process = self.enterContext(
            subprocess.Popen(
                command or "app/program", stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        )
        self.own_pid, *addresses = (int(word, 0) for word in self.process.stdout.readline().split())
        self.pid = self.process.pid
        if self.own_pid != self.pid:
            self.pid = int(
                shell(f"grep -ls '^PPid:.{self.pid}$' /proc/*/status || :").split("/")[2]
            )
        maps = [line.split() for line in Path(f"/proc/{self.pid}/maps").read_text().splitlines()]
        frames = []
        for address in addresses:
            for span, _, offset, _, _, *path in maps:
                start, end = (int(number, 16) for number in span.split("-"))
                if start <= address < end:
                    # In another mount namespace, the path starts above a chroot.
                    name = self.directory + path[0].partition(self.directory)[2]
                    identity = build_id(f"/proc/{self.pid}/root{name}")
                    frames.append(Frame(address, start, end, int(offset, 16), name, identity))
        return frames

    def stop(self) -> None:
        self.process.communicate()

    def record(self) -> list[Frame]:
        frames = self.start()
        self.stop()
        return frames

    def tool(self, name: str, text: str | bytes, *options: str, status: int = 0, **env: str) -> str:
        done = subprocess.run(
            [sys.executable, "-B", HERE.parent / f"{name}.py", "-", *options],
            input=text.encode() if isinstance(text, str) else text,
            capture_output=True,
            check=False,
            env=os.environ | env,
            timeout=300,
        )
        self.warnings = done.stderr.decode()
        self.assertEqual(done.returncode, status, self.warnings)
        self.assertNotIn("Traceback", self.warnings)
        self.assertRegex(done.stdout, rb"\A[ -~\n]*\Z")
        return done.stdout.decode()

    def expect(self, frames: list[Frame], expected: list[str], *options: str, **env: str) -> None:
        """Of both a trace and a report."""
        for name, text in ("trace_report", trace(frames)), ("symbolize", "\n".join(report(frames))):
            self.assertEqual(names(self.tool(name, text, *options, **env)), expected, self.warnings)
