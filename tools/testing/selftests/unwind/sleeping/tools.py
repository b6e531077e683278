#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Compare /proc/PID/task/TID/user_stack with eu-stack, and test pstack.py."""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent.parent / "kselftest"))
import ksft

NATIVE, COMPAT = HERE / "hung_server", HERE / "hung_server32"
THREADS = 7
PATIENCE = 120
NOBODY = 65534
os.environ.pop("DEBUGINFOD_URLS", None)
FRAME = re.compile(r"0x([0-9a-f]+) ([!-~]+)\+0x([0-9a-f]+)")


class Skip(Exception):
    pass


def tasks(pid: int) -> list[Path]:
    return sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda task: int(task.name))


def wait_for_states(pid: int, states: str) -> None:
    """Until the threads have these states, and none has run between two looks."""
    deadline, last = time.monotonic() + PATIENCE, None
    while True:
        now = [(task / "status").read_bytes() for task in tasks(pid)]
        found = b"".join(re.findall(rb"(?m)^State:\t(.)", b"".join(now))).decode()
        switches = [re.findall(rb"(?m)^voluntary.*", status) for status in now]
        if found == states and switches == last:
            return
        assert time.monotonic() < deadline, f"the threads are in the states {found}"
        last = switches
        time.sleep(0.1)


@contextmanager
def server(program: Path, *arguments: str, leader: str = "S", **how: Any) -> Iterator[int]:
    if not program.exists():
        raise Skip
    with subprocess.Popen([program, *arguments], stdout=subprocess.PIPE, **how) as process:
        try:
            assert process.stdout and process.stdout.readline() == b"started\n"
            wait_for_states(process.pid, leader + "S" * (THREADS - 1))
            yield process.pid
        finally:
            process.kill()


def frames_of(task: Path) -> list[tuple[int, str, int]]:
    *lines, end = (task / "user_stack").read_text().splitlines()
    assert end == "# outermost", (lines, end)
    matches = [FRAME.fullmatch(line) for line in lines]
    assert all(matches), lines
    return [(int(match[1], 16), match[2], int(match[3], 16)) for match in matches if match]


def stacks_of(pid: int) -> dict[int, list[int]]:
    return {int(task.name): [frame[0] for frame in frames_of(task)] for task in tasks(pid)}


def eu_stack(pid: int) -> dict[int, list[int]]:
    if not shutil.which("eu-stack"):
        raise Skip
    command = ["eu-stack", "--quiet", f"--pid={pid}"]
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    parts = re.split(r"(?m)^TID (\d+):$", text)
    return {
        int(tid): [int(address, 16) for address in re.findall(r"(?m)^#\d+ +0x(\w+)", body)]
        for tid, body in zip(parts[1::2], parts[2::2])
    }


def vdso_of(pid: int) -> range:
    found = re.search(r"(?m)^(\w+)-(\w+) .*\[vdso\]$", Path(f"/proc/{pid}/maps").read_text())
    assert found
    return range(int(found[1], 16), int(found[2], 16))


def cut_after_return_to(stacks: dict[int, list[int]], code: range) -> None:
    for stack in stacks.values():
        del stack[next((i + 1 for i, ip in enumerate(stack) if i and ip in code), len(stack)) :]


def expect_same(ours: dict[int, list[int]], theirs: dict[int, list[int]], slack: int) -> None:
    assert len(ours) == THREADS and ours.keys() == theirs.keys(), (ours, theirs)
    for tid, stack in ours.items():
        other = theirs[tid]
        text = f"thread {tid}: {[hex(ip) for ip in stack]}, not {[hex(ip) for ip in other]}"
        assert 0 <= stack[0] - other[0] <= slack and stack[1:] == other[1:], text


def compare_with_eu_stack(program: Path) -> None:
    with server(program) as pid:
        asleep = stacks_of(pid)
        os.kill(pid, signal.SIGSTOP)
        wait_for_states(pid, "T" * THREADS)
        stopped = stacks_of(pid)
        theirs = eu_stack(pid)
        # eu-stack finds no CFI for these signal trampolines. Other tests check what is beyond.
        if platform.machine() == "aarch64" or program == COMPAT:
            for stacks in asleep, stopped, theirs:
                cut_after_return_to(stacks, vdso_of(pid))
    expect_same(stopped, theirs, slack=0)
    # On arm64, a stop has moved the thread back to the system call that it will make again.
    expect_same(asleep, theirs, slack=4 if platform.machine() == "aarch64" else 0)


def test_same_as_eu_stack() -> None:
    compare_with_eu_stack(NATIVE)


def test_i386_same_as_eu_stack() -> None:
    compare_with_eu_stack(COMPAT)


def test_aarch32_has_its_top_frame() -> None:
    with server(COMPAT) as pid:
        for task in tasks(pid):
            top, end = (task / "user_stack").read_text().splitlines()
            assert top.split()[0] == (task / "syscall").read_text().split()[-1]
            assert end == "# no_info"


def test_files_and_offsets_are_those_of_maps() -> None:
    with server(NATIVE) as pid:
        maps = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
        frames = [frame for task in tasks(pid) for frame in frames_of(task)]
        assert frames_of(Path(f"/proc/{pid}")) == frames_of(tasks(pid)[0])
    for address, path, offset in frames:
        found = []
        for fields in maps:
            start, end = (int(number, 16) for number in fields[0].split("-"))
            if start <= address < end:
                found.append((fields[5], address - start + int(fields[2], 16)))
        assert found == [(path, offset)], (hex(address), path, hex(offset), found)


def tool(name: str, *arguments: object, **how: Any) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", str(HERE / name), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **how)


def pstack(*arguments: object, **how: Any) -> subprocess.CompletedProcess[str]:
    return tool("pstack.py", *arguments, **how)


def groups_of(text: str) -> list[tuple[int, str]]:
    """How many threads each group has, and the server's own functions in its stack."""
    own = "deposit|withdraw|lock_both|worker|wait_for_work|handler|signalled|event_loop|main"
    own += "|livelock|spin"
    return sorted(
        (int(group.split()[0]), " ".join(re.findall(rf"(?m)^  #\d+ +0x\w+ ({own})\+", group)))
        for group in text.split("\n\n")
    )


THREAD_GROUPS = [
    (1, "lock_both deposit"),
    (1, "lock_both withdraw"),
    (1, "wait_for_work handler signalled"),
    (3, "wait_for_work worker"),
]


def test_pstack_names_and_groups() -> None:
    """The program has a hostile name, and has been replaced by another since it started."""
    with tempfile.TemporaryDirectory() as directory:
        program = Path(shutil.copy(NATIVE, directory + "/a b\n# \033\\é"))
        with server(program) as pid:
            program.unlink()
            shutil.copy(HERE / "sleeping", program)
            done = pstack(pid)
    assert done.returncode == 0 and not done.stderr, done
    assert groups_of(done.stdout) == [(1, "event_loop main"), *THREAD_GROUPS], done.stdout
    assert r"/a\040b\012#\040\033\134\303\251\040(deleted)+0x" in done.stdout, done.stdout
    assert re.search(r" epoll_p?wait\+0x\w+ \(/\S+/libc", done.stdout), done.stdout
    assert re.fullmatch("[ -~\n]*", done.stdout), done.stdout


def test_pstack_on_i386() -> None:
    with server(COMPAT) as pid:
        done = pstack(pid)
    assert done.returncode == 0, done
    assert groups_of(done.stdout) == [(1, "event_loop main"), *THREAD_GROUPS], done.stdout


def test_pstack_without_a_leader() -> None:
    with server(NATIVE, "--leader-exits", leader="Z") as pid:
        done = pstack(pid)
    assert done.returncode == 0 and groups_of(done.stdout) == [(1, ""), *THREAD_GROUPS], done


def expect_names_of_eu_stack(pid: int, **how: Any) -> None:
    if not shutil.which("eu-stack"):
        raise Skip
    done = pstack(pid, **how)
    assert done.returncode == 0 and not done.stderr, done
    ours = dict(re.findall(r"(?m)^  #\d+ +0x(\w+) (\w+)\+", done.stdout))
    command = ["eu-stack", f"--pid={pid}"]
    text = subprocess.run(command, capture_output=True, text=True, check=False, **how).stdout
    # A stop can move the first frame.
    theirs = dict(re.findall(r"(?m)^#[1-9]\d* +0x0*(\w+) (\w+)", text))
    assert "sigsuspend" in " ".join(ours.values()) and "main" in theirs.values(), (done, text)
    missing = {at: name for at, name in theirs.items() if at in done.stdout and at not in ours}
    assert not missing, (missing, done.stdout)


def test_pstack_names_what_eu_stack_does() -> None:
    for program in NATIVE, *[COMPAT] * (platform.machine() == "x86_64"):
        with server(program) as pid:
            expect_names_of_eu_stack(pid)


def test_pstack_after_a_library_is_replaced() -> None:
    """Root can open the old file. Other users have only what is in the process's memory."""
    libc = re.findall(r"/\S+/libc\.so\.6", Path("/proc/self/maps").read_text())[0]
    for user in 0, NOBODY:
        with tempfile.TemporaryDirectory() as directory:
            os.chmod(directory, 0o755)
            copy = Path(shutil.copy(libc, directory))
            with server(NATIVE, user=user, group=user, env={"LD_LIBRARY_PATH": directory}) as pid:
                copy.unlink()
                shutil.copy(HERE / "sleeping", copy)
                expect_names_of_eu_stack(pid, user=user, group=user)


def test_pstack_samples_a_running_thread() -> None:
    with server(NATIVE, "--busy", leader="R") as pid:
        done = pstack(pid)
    assert done.returncode == 0 and "[running]" in done.stdout, done
    assert groups_of(done.stdout) == sorted([(1, "spin livelock main"), *THREAD_GROUPS]), done


def test_pstack_names_generated_code() -> None:
    with server(NATIVE, "--generated", leader="R") as pid:
        done = pstack(pid)
        os.unlink(f"/tmp/perf-{pid}.map")
    assert re.search(r"#0 +0x\w+ generated code\+0x", done.stdout), done


def test_pstack_raw_can_be_named_elsewhere() -> None:
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryDirectory() as root:
        with server(Path(shutil.copy(NATIVE, directory)), "--busy", leader="R") as pid:
            raw = pstack("--raw", pid)
        assert raw.returncode == 0 and groups_of(raw.stdout) == [(1, "")] * 4 + [(3, "")], raw
        shutil.copytree(directory, root + directory)
        shutil.copy(HERE / "sleeping", f"{directory}/{NATIVE.name}")
        done = tool("symbolize.py", "--root", "/", "--root", root, input=raw.stdout)
    assert groups_of(done.stdout) == sorted([(1, "spin livelock main"), *THREAD_GROUPS]), done


def test_pstack_says_what_is_wrong() -> None:
    done = pstack(2**22 + 1)
    assert done.returncode == 1 and "there is no process 4194305" in done.stderr, done


def run(test: Callable[[], None]) -> None:
    name = test.__name__.removeprefix("test_")
    try:
        test()
    except Skip:
        ksft.test_result_skip(name)
    except (AssertionError, OSError, ValueError):
        for line in traceback.format_exc().splitlines():
            ksft.print_msg(line)
        ksft.test_result_fail(name)
    else:
        ksft.test_result_pass(name)


def run_all(tests: list[Callable[[], None]]) -> None:
    ksft.print_header()
    ksft.set_plan(len(tests))
    for test in tests:
        run(test)
    ksft.finished()


def main() -> None:
    compat = {
        "x86_64": [test_i386_same_as_eu_stack, test_pstack_on_i386],
        "aarch64": [test_aarch32_has_its_top_frame],
    }
    tests = [
        test_same_as_eu_stack,
        *compat.get(platform.machine(), []),
        test_files_and_offsets_are_those_of_maps,
        test_pstack_names_and_groups,
        test_pstack_without_a_leader,
        test_pstack_names_what_eu_stack_does,
        test_pstack_after_a_library_is_replaced,
        test_pstack_samples_a_running_thread,
        test_pstack_names_generated_code,
        test_pstack_raw_can_be_named_elsewhere,
        test_pstack_says_what_is_wrong,
    ]
    run_all(tests)


if __name__ == "__main__":
    main()
