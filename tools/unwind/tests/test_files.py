# SPDX-License-Identifier: GPL-2.0
"""Where the names of a recorded stack come from."""

import shutil
import socket
import subprocess
import time
from unittest import mock

import files
from fixture import NAMES, NONE, STRIPPED, Case, shell


class Files(Case):
    def test_own_symbols(self) -> None:
        self.build()
        self.expect(self.record(), NAMES)
        self.assertEqual(self.warnings, "")

    def test_debug_file_by_build_id(self) -> None:
        self.build()
        self.strip()
        frames = self.record()
        self.expect(frames, STRIPPED)
        self.expect(frames, NAMES, "--debug-dir", "debug")
        shell(
            f"mkdir -p root/usr/lib root/$PWD; mv debug root/usr/lib; mv app root/{self.directory}"
        )
        self.expect(frames, NAMES, "--root", "root")

    def test_debug_link(self) -> None:
        self.build("-Wl,--build-id=none")
        shell("""cd app; mkdir .debug
            for pair in program:program.debug library.so:.debug/library.debug; do
                objcopy --only-keep-debug ${pair%:*} ${pair#*:}
                objcopy --strip-all --add-gnu-debuglink=${pair#*:} ${pair%:*}
            done""")
        self.expect(self.record(), NAMES)

    def test_debug_file_alone(self) -> None:
        """Its segments have lost their file offsets, which each linker chooses in its own way."""
        layouts = "", "-no-pie", "-Wl,-z,noseparate-code", "-Wl,-z,max-page-size=0x10000"
        for flags in *layouts, "-fuse-ld=lld", "-fuse-ld=mold":
            with self.subTest(flags):
                self.build(flags)
                self.strip()
                frames = self.record()
                shutil.rmtree("app")
                self.expect(frames, NAMES, "--debug-dir", "debug")

    def test_another_build_gives_no_names(self) -> None:
        self.build()
        frames = self.record()
        self.build("-O0")
        self.expect(frames, NONE)
        self.assertIn(f"library.so with the build ID {frames[0].build_id}", self.warnings)

    def test_build_id_chooses_among_roots(self) -> None:
        self.build("-O0 -Dinner=other", f"first{self.directory}/app")
        self.build()
        frames = self.record()
        shell(f"mkdir -p second{self.directory}; mv app second{self.directory}")
        self.expect(frames, NAMES, "--root", "first", "--root", "second")

    def test_links_stay_in_the_root(self) -> None:
        self.build()
        frames = self.record()
        shell(f"mkdir -p root{self.directory}; mv app root/v1; ln -s /v1 root{self.directory}/app")
        self.expect(frames, NAMES, "--root", "root")

    def test_file_of_a_running_container(self) -> None:
        self.build(directory="image")
        self.build("-O0 -Dinner=other")
        frames = self.start(
            "unshare", "--mount", "sh", "-ec", "mount -B image app; exec app/program"
        )
        self.expect(frames, NAMES)
        self.stop()
        self.expect(frames, NONE)

    def test_debuginfod(self) -> None:
        self.build()
        self.strip()
        frames = self.record()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log = self.enterContext(open("log", "wb"))
        shutil.copytree("debug", "served")
        server = self.enterContext(
            subprocess.Popen(
                [
                    "debuginfod",
                    "-v",
                    "--listen-address=127.0.0.1",
                    f"--port={port}",
                    "-d:memory:",
                    "--concurrency=1",
                    "-F",
                    "served",
                ],
                stdout=log,
                stderr=log,
            )
        )
        self.addCleanup(server.kill)
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}", "no_proxy": "127.0.0.1"}
        deadline = time.monotonic() + 120
        for frame in frames:
            while subprocess.run(
                ["debuginfod-find", "debuginfo", frame.build_id],
                capture_output=True,
                check=False,
                env=env | {"DEBUGINFOD_CACHE_PATH": f"{self.directory}/probe"},
            ).returncode:
                self.assertTrue(
                    server.poll() is None and time.monotonic() < deadline, shell("cat log")
                )
                shutil.rmtree("probe", ignore_errors=True)
                time.sleep(0.2)

        self.expect(frames, STRIPPED)
        self.expect(frames, NAMES, DEBUGINFOD_CACHE_PATH=f"{self.directory}/first", **env)
        shutil.rmtree("app")
        self.expect(frames, NAMES, DEBUGINFOD_CACHE_PATH=f"{self.directory}/second", **env)

    def test_return_to_the_start_of_a_function(self) -> None:
        """It belongs to the function before, unless this one is a signal trampoline."""
        for name, is_own in ("__restore_rt", True), ("inner", False):
            self.build(f"-Dinner={name}")
            top = self.record()[0]
            start = int(shell(f"nm app/library.so | grep ' {name}$'").split()[0], 16)
            symbol = files.open_elf("/", top.path, []).symbol_at(start, is_return=True)
            self.assertEqual(symbol == (name, 0), is_own, symbol)

    def test_mangled_names(self) -> None:
        self.build("-Dinner=_ZN5space5innerEi -Douter=_RNvCs1234_5crate5outer")
        self.expect(self.record(), ["space::inner(int)", "exported", "crate::outer", "main"])

    def test_files_that_are_not_programs(self) -> None:
        self.build()
        frames = [frame._replace(build_id="") for frame in self.record()]
        shell("truncate -s 200 app/program; rm app/library.so; mkfifo app/library.so")
        self.expect(frames, NONE)

    def test_debug_link_to_a_fifo(self) -> None:
        self.build()
        shell(
            "cd app; touch pipe; objcopy -S --add-gnu-debuglink=pipe program; rm pipe; mkfifo pipe"
        )
        path = f"{self.directory}/app/program"
        with mock.patch("files.PATIENCE", 1), mock.patch("files.warn") as warn:
            found = files.load(path, lambda: files.first_match([files.open_elf("/", path, [])], ""))
        self.assertIsNone(found)
        self.assertIn("does not answer", warn.call_args[0][0])
