#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Carry the series into the assembled tree, and the tree's edits back.

usage: tree.py CHECKOUT SOURCE WORK COMMAND [ARGUMENT...]

Beside the tree, assembled/ records what the series last made of each file.
Where the tree differs from that record, a developer has edited it.
"""

import os
import subprocess
import sys
from pathlib import Path

import export
from check import check
from series import (
    Error,
    File,
    Files,
    Series,
    apply_diff,
    diff,
    is_litter,
    list_files,
    merge,
    read,
    write,
)


def bounds(series: Series, names: list[str]) -> tuple[int, int]:
    """The indexes that slice out the patches from the first named one to the last, or all."""
    if not names:
        return 0, len(series.patches)
    return series.index(names[0]), series.index(names[-1]) + 1


class Tree:
    def __init__(self, work: Path, series: Series) -> None:
        self.root = work / "linux"
        self.record = work / "assembled"
        self.series = series

    def assemble(self, count: int | None = None) -> None:
        """Write only what changes, and nothing at all if an edit is in the way."""
        result = self.series.result(count)
        plan: Files = {}
        record: Files = {}
        for path in sorted({*result, *list_files(self.record)}):
            pristine = read(self.series.source / path)
            old, new = read(self.record / path) or pristine, result.get(path, pristine)
            # A removed file is recorded as it was, so that it comes back when the removal goes.
            record[path] = (new or pristine) if path in result else None
            current = read(self.root / path)
            if current is None or current in (old, new):
                plan[path] = new
                continue
            plan[path] = merge(old, new, current)
            if plan[path] is None:
                where = f"{os.environ.get('HOST_WORK', self.root.parent)}/linux/{path}"
                raise Error(
                    f"the series now collides with your unrefreshed edit of {where}; "
                    "move that file away, and make the edit again after the next build"
                )
        for path, file in plan.items():
            write(self.root / path, file)
            write(self.record / path, record[path])

    def step_through(self, names: list[str]) -> None:
        """From the first named patch to the last: assemble, print what changed, wait for a line.

        A patch that only adds sources cannot change how earlier ones compile, as check() makes
        sure that they include none of those. So such a patch shares the stop before it.
        """
        series = self.series
        start, end = bounds(series, names)
        changed: list[str] = []
        for count in range(start + 1, end + 1):
            changed += series.changes[count - 1]
            if count < end and all(
                path.endswith((".c", ".h")) and not series.before(count, path)
                for path in series.changes[count]
            ):
                continue
            self.assemble(count)
            print(series.patches[count - 1], *changed, flush=True)
            changed = []
            if not sys.stdin.readline():
                return

    def edited(self) -> list[str]:
        """The files that differ from what the series makes of them."""
        command = ["rsync", "-rltn", "--out-format=%n", f"{self.root}/", "."]
        touched = subprocess.check_output(command, cwd=self.series.source, text=True)
        result = self.series.result()
        return [
            path
            for path in sorted({*result, *touched.splitlines()})
            if not is_litter(path)
            and read(self.root / path) != result.get(path, read(self.series.source / path))
        ]

    def fold(self, index: int, path: str, edited: File) -> None:
        """Make the edit part of one patch; the later ones keep their changes."""
        series = self.series
        final = series.before(len(series.patches), path)
        series.changes[index].setdefault(path, series.before(index, path))
        for change in series.changes[index:]:
            if path in change:
                change[path] = merge(final, change[path], edited)
                if change[path] is None:
                    raise Error(
                        f"your edit of {path} changes or adjoins lines of a patch after "
                        f"{series.patches[index]}; fold it into that one, or edit the diffs by hand "
                        "as docs/workbench.rst says"
                    )

    def refresh(self, name: str, paths: list[str]) -> None:
        series = self.series
        if not name:
            if paths:
                raise Error("FILES needs a PATCH to go into")
            self.save(None)
            return
        index = series.index(name)
        whole: Files = {}
        for path in map(os.path.normpath, paths or self.edited()):
            edited = read(self.root / path)
            if edited is None or path.startswith(("/", "../")):
                raise Error(f"the tree has no file {path}")
            if path in series.whole:
                whole[path] = edited
            elif series.before(index + 1, path):
                self.fold(index, path, edited)
            else:
                raise Error(f'{path} is new: put it in the checkout, with a "File:" line')
        for path, file in whole.items():
            print(f"  {path}: copied to the checkout", file=sys.stderr)
            write(series.checkout / path, file)
        self.save(index)

    def save(self, target: int | None) -> None:
        """Rewrite the target's diffs (None: all), and others that would not apply."""
        series = self.series
        for index, (patch, change) in enumerate(zip(series.patches, series.changes)):
            diffs = {}
            for path in change.keys() - series.whole.keys() - set(patch.removed):
                old, new, text = series.before(index, path), change[path], patch.diffs.get(path)
                if target in (None, index) or not (text and old and apply_diff(text, old, 0) == new):
                    text = diff(path, old, new)
                if text:
                    diffs[path] = text
            if diffs != patch.diffs:
                print(f"  {patch}: {' '.join(sorted(diffs)) or 'no diff'}", file=sys.stderr)
                patch.diffs = diffs
                patch.save()
        Tree(self.root.parent, Series(series.checkout, series.source)).assemble()


def main(checkout: str, source: str, work: str, *command: str) -> None:
    series = Series(Path(checkout), Path(source))
    tree = Tree(Path(work), series)
    match command:
        case ["assemble"]:
            for line in series.stale:
                print(f"warning: {line}", file=sys.stderr)
            tree.assemble()
        case ["assemble-up-to", name]:
            tree.assemble(series.index(name) + 1)
        case ["step-through", *names]:
            check(series)
            tree.step_through(names)
        case ["refresh", name, *paths]:
            tree.refresh(name, paths)
        case ["whole-files"]:
            print(*series.whole, sep="\n")
        case ["unfinished-kernels", *names]:
            wanted = series.patches[slice(*bounds(series, names))]
            print(*(patch for patch in series.unfinished_kernels() if patch in wanted), sep="\n")
        case ["check"]:
            check(series)
        case ["export", directory, author]:
            check(series)
            export.format_patches(series, directory, author)
        case ["apply", target]:
            print(export.apply(series, Path(target)))
        case _:
            raise Error(f"unknown command {command}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
