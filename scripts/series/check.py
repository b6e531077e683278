# SPDX-License-Identifier: GPL-2.0
"""What keeps the series from being exported as it is tested, or from being reviewed."""

import os
import re
from collections.abc import Iterator

from series import Error, Series, covers, diff

MAX_ADDED_LINES = 700
MAX_OWN_DIFF_LINES = 1000

TESTS_AND_DOCS = re.compile(r"(^|/)(Documentation|testing|tests)/")


def ownership(series: Series) -> Iterator[str]:
    for path, owners in series.owners.items():
        if len(owners) != 1:
            names = " and ".join(str(series.patches[index]) for index in owners)
            yield f"{path} is listed by {names or 'no patch'}"
        if series.before(0, path):
            yield f"{path} would replace the kernel's file; make it a diff"
    for patch, change in zip(series.patches, series.changes):
        if not change:
            yield f"{patch} changes nothing"
        for entry in patch.listed:
            if not any(covers(entry, path) for path in series.whole):
                yield f"{patch} lists {entry}, which is not in the checkout"


def cover_letters(series: Series) -> Iterator[str]:
    for patch in series.patches:
        if not series.letter_of(patch):
            yield f"{patch} comes before the first patches/NNN-cover-letter.txt"
    for letter in series.letters:
        if letter not in map(series.letter_of, series.patches):
            yield f"patches/{letter.name} has no patches after it"


def includes(series: Series) -> Iterator[str]:
    """The commonest reason why a patch does not compile, found without a compiler."""
    for path, file in series.whole.items():
        if not file or not path.endswith((".c", ".h")) or not series.owners[path]:
            continue
        for mark, name in re.findall(r'(?m)^#include ([<"])(.*)[>"]', file.data.decode()):
            folder = "include" if mark == "<" else os.path.dirname(path)
            header = os.path.normpath(f"{folder}/{name}")
            if series.owners.get(header) and series.arrival(header) > series.arrival(path):
                yield (
                    f"{series.patches[series.arrival(path)]} brings {path}, which includes "
                    f"{header} from the later {series.patches[series.arrival(header)]}"
                )


def sizes(series: Series) -> Iterator[str]:
    own_diff_lines = 0
    for index, (patch, change) in enumerate(zip(series.patches, series.changes)):
        added = 0
        for path, new in change.items():
            old = series.before(index, path)
            if old:
                text = patch.diffs.get(path) or diff(path, old, new) if new else b""
                lines = len(re.findall(rb"(?m)^\+(?!\+\+ b/)", text))
                own_diff_lines += 0 if series.before(0, path) else text.count(b"\n")
            else:
                lines = new.data.count(b"\n") if new else 0
            added += 0 if TESTS_AND_DOCS.search(path) else lines
        if added > MAX_ADDED_LINES:
            yield (
                f"{patch} adds {added} lines outside tests and docs; the limit is {MAX_ADDED_LINES}"
            )
    if own_diff_lines > MAX_OWN_DIFF_LINES:
        yield (
            f"the patches have {own_diff_lines} lines of diffs to files that the series adds; "
            f"the limit is {MAX_OWN_DIFF_LINES}"
        )


def check(series: Series) -> None:
    """Fail with all findings at once."""
    tests = (ownership, cover_letters, includes, sizes)
    if found := series.stale + [line for test in tests for line in test(series)]:
        raise Error("\nerror: ".join(found))
