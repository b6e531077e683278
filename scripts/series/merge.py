# SPDX-License-Identifier: GPL-2.0
"""A three-way merge that accepts changes to adjacent lines.

diff3 and git call those a conflict, but they are the rule here: patch after
patch adds its line to the same list in a Makefile or a Kconfig file.
"""

from difflib import SequenceMatcher

from series import File

# Replace the lines from the first index up to the second.
Edit = tuple[int, int, tuple[bytes, ...]]


def edits(old: list[bytes], new: list[bytes]) -> set[Edit]:
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    return {(a, b, tuple(new[c:d])) for tag, a, b, c, d in opcodes if tag != "equal"}


def merge(base: File | None, ours: File | None, theirs: File) -> File | None:
    """Both sets of changes to base, or None if they collide."""
    if ours in (base, theirs):
        return theirs
    if base is None or ours is None:
        return None
    old, left, right = (f.data.splitlines(keepends=True) for f in (base, ours, theirs))
    merged: list[bytes] = []
    previous = (-1, 0)
    for start, end, lines in sorted(edits(old, left) | edits(old, right)):
        if start < previous[1] or (start, end) == previous:
            return None
        merged += old[previous[1] : start] + list(lines)
        previous = (start, end)
    return File(b"".join(merged + old[previous[1] :]), ours.executable)
