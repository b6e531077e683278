#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Test trace_report.py on one event, as each option of ftrace and trace-cmd prints it."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import trace_report

from tools import NATIVE, Skip, run_all, server

INSTANCE = Path(f"/sys/kernel/tracing/instances/unwind_{os.getpid()}")
EVENT = "sys_enter_epoll_create1"
# With these, the kernel's text lacks what it takes.
REFUSED = {"raw", "hex", "bin", "fields", "context-info"}


@contextmanager
def traced(*options: str) -> Iterator[None]:
    """The server stays, so that sym-userobj finds its files."""
    INSTANCE.mkdir()
    try:
        for option in "userstacktrace_delay", "userstacktrace_maps", *options:
            (INSTANCE / "trace_options").write_text(option)
        (INSTANCE / "set_event").write_text(EVENT)
        with server(NATIVE):
            (INSTANCE / "tracing_on").write_text("0")
            yield
    finally:
        INSTANCE.rmdir()


def folded(text: bytes) -> str:
    """The user frames and the event, or the error. Starting Python each time would be slow."""
    output = io.StringIO()
    with tempfile.NamedTemporaryFile() as file, redirect_stdout(output), redirect_stderr(output):
        Path(file.name).write_bytes(text)
        sys.argv[1:] = "--folded", file.name
        try:
            trace_report.main()
        except SystemExit as error:
            return str(error)
    return ";".join(box for box in output.getvalue().split(";")[1:] if not box.endswith("_[k]"))


def read_trace() -> str:
    return folded((INSTANCE / "trace").read_bytes())


def expected_stack() -> str:
    stack = read_trace()
    assert stack.startswith("_start;"), stack
    assert stack.endswith(f";main;event_loop;epoll_create1;{EVENT} 1\n"), stack
    return stack


@contextmanager
def flipped(name: str) -> Iterator[None]:
    option = INSTANCE / "options" / name
    old = option.read_text()
    option.write_text(str(1 - int(old)))
    yield
    option.write_text(old)


def test_each_option_of_the_reader() -> None:
    with traced():
        expected = expected_stack()
        for name in sorted(set(os.listdir(INSTANCE / "options")) - {"test_nop_refuse"}):
            try:
                with flipped(name):
                    found = read_trace()
            except OSError:
                # A few belong to another tracer or to the top instance.
                assert name not in REFUSED
                continue
            assert f"{name}' hides" in found if name in REFUSED else found == expected, (
                name,
                found,
            )
        for pair in ("latency-format", "verbose"), ("sym-userobj", "sym-addr"):
            with flipped(pair[0]), flipped(pair[1]):
                assert read_trace() == expected, (pair, read_trace())


def test_options_that_add_entries() -> None:
    with traced("stacktrace", "userstacktrace", "record-tgid"):
        expected_stack()


def test_trace_cmd() -> None:
    if not shutil.which("trace-cmd"):
        raise Skip
    with traced("stacktrace", "userstacktrace"), tempfile.TemporaryDirectory() as directory:
        expected, data = expected_stack(), f"{directory}/trace.dat"
        command = ["trace-cmd", "extract", "-o", data, "-B", INSTANCE.name]
        # An open file keeps trace-cmd from removing the instance. Whatever -o says, it writes
        # temporary files to its working directory, and the tests may be installed read-only.
        with open(INSTANCE / "tracing_on"):
            done = subprocess.run(command, cwd=directory, capture_output=True, check=False)
        assert done.returncode == 0, done
        assert "this is a trace.dat" in folded(Path(data).read_bytes())
        for options in [], ["-l"], ["-t", "--ts-diff"], ["-R"]:
            found = folded(subprocess.check_output(["trace-cmd", "report", "-i", data, *options]))
            assert "without -R" in found if "-R" in options else found == expected, (options, found)


if __name__ == "__main__":
    run_all([test_each_option_of_the_reader, test_options_that_add_entries, test_trace_cmd])
