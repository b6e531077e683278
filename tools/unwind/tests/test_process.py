# SPDX-License-Identifier: GPL-2.0
"""Names in a process that still runs. selftests/unwind/sleeping tests pstack.py itself."""

import gc
import os
from pathlib import Path
from unittest import mock

from fixture import NAMES, NONE, Case, Frame, names, shell, trace
from perf_map import PerfMap
from process import Process, query_mapping


class Running(Case):
    def start(self, *command: str) -> list[Frame]:
        frames = super().start(*command)
        if not query_mapping(self.pid, frames[0].address):
            self.skipTest("this kernel has no PROCMAP_QUERY")
        return frames

    def live_names(self, frames: list[Frame], suffix: str = "") -> list[str]:
        process = Process(self.pid)
        found = (process.symbol(f.address, f.path + suffix, f.file_offset, True) for f in frames)
        return [symbol.name if symbol else "??" for symbol in found]

    def test_replaced_library(self) -> None:
        self.build()
        frames = self.start()
        self.build("-O0 -Dinner=other")
        if not os.path.exists(f"/proc/{self.pid}/map_files/{frames[0].start:x}-{frames[0].end:x}"):
            self.skipTest("map_files needs privileges")
        self.assertEqual(self.live_names(frames, " (deleted)"), NAMES)
        # libdw has mapped the old files here too.
        gc.collect()
        self.expect(frames, NAMES)
        self.stop()
        self.expect(frames, NONE)

    def test_container_has_its_own_debug_files_and_perf_map(self) -> None:
        self.build()
        self.strip()
        frames = self.start(
            "unshare",
            "--mount",
            "--pid",
            "--fork",
            "sh",
            "-ec",
            """
            mount -t tmpfs none /tmp; mkdir $PWD; cp -r app $PWD
            mount -t tmpfs none /usr/lib/debug; cp -r debug/.build-id /usr/lib/debug
            echo '1000 20 compiled (a.js:1)' >/tmp/perf-1.map; exec $PWD/app/program""",
        )
        self.assertEqual(self.own_pid, 1)
        self.assertEqual(self.live_names(frames), NAMES)
        self.assertEqual(
            str(Process(self.pid).symbol(0x1004, "", 0, False)), "compiled (a.js:1)+0x4"
        )

    def test_perf_map_of_another_user(self) -> None:
        Path("tmp").mkdir()
        Path("tmp/perf-7.map").write_text("1000 20 planted\n")
        os.chown("tmp/perf-7.map", 1, 1)
        self.assertTrue(PerfMap.under(self.directory, 7, owner=1))
        with mock.patch("perf_map.warn") as warn:
            self.assertIsNone(PerfMap.under(self.directory, 7, owner=2))
        self.assertIn("another user", warn.call_args[0][0])

    def test_perf_map_of_a_trace(self) -> None:
        """Memory is reused, the lines differ among run times, and the last one is half written."""
        shell(r"""mkdir tmp; printf '%b' '1000 100 old\n0x0000000000001040 0x20 new one\r\n' \
            'rubbish\n1100 10 ends;in a call\n1110 10 \033[next\n1200 10 half' >tmp/perf-7.map""")
        addresses = 0x1044, 0x1080, 0x1110, 0x1111, 0x1204
        text = trace([Frame(address, 0x1000, 0x2000, 0, "[anon]", "") for address in addresses])
        expected = ["new one", "old", "ends;in a call", r"\033[next", "??"]
        self.assertEqual(names(self.tool("trace_report", text, "--root", ".")), expected)
        self.assertEqual(
            self.tool("trace_report", text, "--root", ".", "--folded"),
            "program;[anon];\\033[next;ends:in a call;old;new one;sys_enter_getpgrp 1\n",
        )

    def test_lock_that_stays_taken(self) -> None:
        self.build()
        frames = self.start()
        with (
            mock.patch("process.within", side_effect=TimeoutError) as within,
            mock.patch("process.warn") as warn,
        ):
            self.assertEqual(self.live_names(frames), NAMES)
        self.assertEqual((within.call_count, warn.call_count), (1, 1))
