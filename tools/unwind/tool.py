# SPDX-License-Identifier: GPL-2.0
"""What the commands have in common: how they start, print, wait and fail."""

import os
import re
import resource
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

HEX = "[0-9a-f]+"
DELETED = " (deleted)"


def run(main: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Each file with a frame stays open, and so does its debug file.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    try:
        main()
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror}")


def within(seconds: float | None, function: Callable[[], T]) -> T:
    """Raises TimeoutError if the function blocks, on a dead file system or a process's lock."""
    results: list[T] = []
    errors: list[BaseException] = []

    def call() -> None:
        try:
            results.append(function())
        except BaseException as error:  # noqa: BLE001
            errors.append(error)

    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    thread.join(seconds)
    if not results:
        raise errors[0] if errors else TimeoutError
    return results[0]


def octal(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda match: f"\\{ord(match[0]):03o}", text)


def escape(path: str) -> str:
    """As the kernel does it, so that a path is one word of ASCII."""
    return octal(r"[^!-\[\]-~]", os.fsencode(path).decode("latin-1"))


def unescape(path: str) -> str:
    raw = re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), path.encode())
    return os.fsdecode(raw.replace(b"\0", b""))


def printable(text: str) -> str:
    """Events and symbols hold whatever the traced program put there."""
    return octal("[^ -~]", text)


def print_safely(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(f"warning: {printable(text)}", file=sys.stderr)
