# SPDX-License-Identifier: GPL-2.0
"""The patch series: the files in patches/, and what each does to the kernel.

A patch file holds a commit message, a line "---", a line "File: <path>" for
each whole file (or directory, with a trailing slash) that it brings from the
checkout, a line "Remove: <path>" for each of the kernel's files that it
deletes, and a diff to other files. The diff may create a file that later
patches add to, such as a Kconfig.

A stable release may bring its own fix for a bug that a patch fixes. Such a
patch quotes a line of the bug as "Fault: <text>", and is left out for a kernel
that no longer has it.

A whole file arrives once, as the checkout has it. Only a list, such as a
Makefile, gets its rows later; see rows.py.

The patches go out as several series. Each starts at the number of a file
patches/NNN-cover-letter.txt, and runs up to the next such file.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import rows


class Error(Exception):
    """A problem that the user can fix, as one line."""


class File(NamedTuple):
    data: bytes
    executable: bool


# What a diff that creates a file starts from.
EMPTY = File(b"", False)

# Files by their path in the kernel tree. None stands for no file.
Files = dict[str, File | None]


def read(path: Path) -> File | None:
    if not path.is_file():
        return None
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def write(path: Path, file: File | None) -> bool:
    """Replace path in one step. False if it was right already."""
    if read(path) == file:
        return False
    if file is None:
        path.unlink()
        return True
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + "~")
    partial.write_bytes(file.data)
    partial.chmod(0o755 if file.executable else 0o644)
    partial.replace(path)
    return True


def is_litter(path: str) -> bool:
    """What editors and tools leave lying about."""
    return bool(re.search(r"(~|#|\.(sw.|orig|rej|pyc|o))$|_cache/", path))


def list_files(root: Path, below: str = "") -> list[str]:
    paths = (p.relative_to(root) for p in (root / below).rglob("*") if p.is_file())
    return sorted(str(p) for p in paths if not is_litter(str(p)))


def diff(path: str, old: File | None, new: File | None) -> bytes:
    if old == new:
        return b""
    with tempfile.TemporaryDirectory() as tmp:
        write(Path(tmp, "a", path), old or EMPTY)
        write(Path(tmp, "b", path), new)
        command = ["git", "diff", "--no-index", "--no-prefix", f"a/{path}", f"b/{path}"]
        out = subprocess.run(command, cwd=tmp, stdout=subprocess.PIPE, check=False).stdout
    return re.sub(rb"(?m)^index .*\n", b"", out)


def apply_diff(text: bytes, old: File, fuzz: int) -> File | None:
    """Apply one file's diff. None if it does not apply."""
    with tempfile.TemporaryDirectory() as tmp:
        path = Path(tmp, path_of(text))
        write(path, old)
        # Without --unidiff-zero, lines that were added at the end of a file could go nowhere
        # else, and no earlier patch could add any that are to follow them.
        # -C2 lets the outermost of three context lines differ, as between stable releases.
        strict = ["git", "apply", "--unidiff-zero", "-C2", "--recount", "--whitespace=nowarn"]
        command = ["patch", "--force", f"--fuzz={fuzz}", str(path)] if fuzz else strict
        done = subprocess.run(command, cwd=tmp, input=text, capture_output=True, check=False)
        return None if done.returncode else read(path)


def merge(base: File | None, ours: File | None, theirs: File) -> File | None:
    """Both sets of changes to base, or None if git finds a conflict."""
    if ours in (base, theirs):
        return theirs
    if base is None or ours is None:
        return None
    with tempfile.TemporaryDirectory() as tmp:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, file in sides.items():
            write(Path(tmp, name), file)
        done = subprocess.run(["git", "merge-file", *sides], cwd=tmp, check=False)
        return None if done.returncode else read(Path(tmp, "ours"))


def path_of(text: bytes) -> str:
    """The file that a diff is to."""
    return text.split(maxsplit=3)[2].decode().removeprefix("a/")


@dataclass
class Patch:
    path: Path
    message: str
    listed: list[str]
    removed: list[str]
    faults: list[str]
    diffs: dict[str, bytes]

    @classmethod
    def load(cls, path: Path) -> "Patch":
        head, *parts = re.split(rb"(?m)^(?=diff --git )", path.read_bytes())
        message, _, tail = (head.decode() + "\n").partition("\n---\n")
        if not message.strip():
            raise Error(f"patches/{path.name} has no commit message")
        named: dict[str, list[str]] = {"File": [], "Remove": [], "Fault": []}
        for line in filter(None, tail.splitlines()):
            key, _, name = line.partition(": ")
            if key not in named or not name.strip():
                raise Error(f'patches/{path.name}: expected "File: <path>", not "{line}"')
            named[key].append(name.strip())
        diffs = {path_of(part): part for part in parts}
        if len(diffs) != len(parts):
            raise Error(f"patches/{path.name} has two diffs for one file")
        deleted = b"".join(re.findall(rb"(?m)^-.*\n", b"".join(parts)))
        for text in named["Fault"]:
            if text.encode() not in deleted:
                raise Error(f'patches/{path.name} deletes no line with its "Fault: {text}"')
        message = message.strip() + "\n"
        return cls(path, message, named["File"], named["Remove"], named["Fault"], diffs)

    def save(self) -> None:
        head = self.message + "---\n" + "".join(f"File: {p}\n" for p in self.listed)
        head += "".join(f"Remove: {p}\n" for p in self.removed)
        head += "".join(f"Fault: {text}\n" for text in self.faults)
        body = b"".join(self.diffs[p] for p in sorted(self.diffs))
        write(self.path, File(head.encode() + (body and b"\n" + body), False))

    def is_needed(self, source: Path) -> bool:
        """False if it fixes a bug that this kernel does not have."""
        files = [read(source / path) or EMPTY for path in self.diffs]
        return all(any(text.encode() in file.data for file in files) for text in self.faults)

    @cached_property
    def options(self) -> list[str]:
        """The Kconfig options that it adds, as CONFIG_NAME."""
        text = b"".join(self.diffs.values()).decode(errors="replace")
        added, removed = (re.findall(rf"(?m)^[{sign}]config (\w+)", text) for sign in "+-")
        return [f"CONFIG_{name}" for name in added if name not in removed]

    def __str__(self) -> str:
        return f"patches/{self.path.name}"


def number_of(path: Path) -> str:
    return path.name.partition("-")[0]


def covers(entry: str, path: str) -> bool:
    return path == entry or (entry.endswith("/") and path.startswith(entry))


class Series:
    """The patches of a checkout, applied in memory to a kernel source tree."""

    def __init__(self, checkout: Path, source: Path, fuzz: int = 2) -> None:
        self.checkout = checkout
        self.source = source
        self.fuzz = fuzz
        patches = map(Patch.load, sorted(checkout.glob("patches/*.patch")))
        self.patches = [patch for patch in patches if patch.is_needed(source)]
        self.letters = sorted(checkout.glob("patches/*-cover-letter.txt"))
        # The checkout's scripts/ is the workbench, not part of the kernel's.
        tops = {d.name for d in source.iterdir() if d.is_dir()} - {"scripts", "out"}
        self.whole: Files = {
            path: read(checkout / path)
            for top in sorted(tops)
            if top[0] != "."
            for path in list_files(checkout, top)
        }
        # Diffs that need fuzz. They work, but want a refresh.
        self.stale: list[str] = []
        # For each whole file, the indexes of the patches that list it.
        self.owners = {path: self._owners(path) for path in self.whole}
        # For each patch, the files that it changes, as it leaves them.
        self.changes: list[Files] = []
        for patch in self.patches:
            self.changes.append(self._bring() | self._apply(patch))

    def _owners(self, path: str) -> list[int]:
        """Only the longest entry counts, so a folder's patch gets what no other one lists."""
        entries = [
            (entry, index)
            for index, patch in enumerate(self.patches)
            for entry in patch.listed
            if covers(entry, path)
        ]
        return [index for entry, index in entries if entry == max(entries)[0]]

    def arrival(self, path: str) -> int:
        """The index of the patch that brings a whole file, or one past the last."""
        return min(self.owners[path], default=len(self.patches))

    def _bring(self) -> Files:
        """The whole files that the next patch brings, and the lists that it adds rows to."""
        index = len(self.changes)
        later = {path for path in self.whole if self.arrival(path) > index}
        later |= {name for patch in self.patches[index + 1 :] for name in patch.options}
        change: Files = {}
        for path, file in self.whole.items():
            if file and path not in later:
                new = File(rows.without(later, path, file.data), file.executable)
                if new != self.before(index, path):
                    change[path] = new
        return change

    def _apply(self, patch: Patch) -> Files:
        change: Files = dict.fromkeys(patch.removed)
        for path, text in patch.diffs.items():
            if path in self.whole:
                raise Error(f"{patch} has a diff to {path}; edit that file in the checkout")
            old = self.before(len(self.changes), path)
            if b"\n@@ -0,0 " in text:
                old = None if old else EMPTY
            new = old and apply_diff(text, old, 0)
            if old and not new and self.fuzz:
                new = apply_diff(text, old, self.fuzz)
                self.stale.append(f"{patch} applies to {path} only with fuzz; run make refresh")
            if not new:
                raise Error(f"{patch} does not apply to {path}")
            change[path] = new
        return change

    def before(self, index: int, path: str) -> File | None:
        """A file as the patch with this index finds it."""
        for change in reversed(self.changes[:index]):
            if path in change:
                return change[path]
        return read(self.source / path)

    def result(self, count: int | None = None) -> Files:
        """What the first patches change; without a count, unlisted whole files too."""
        changed = {p: f for change in self.changes[:count] for p, f in change.items()}
        return changed | self.whole if count is None else changed

    def index(self, name: str) -> int:
        name = Path(name).name.removesuffix(".patch")
        names = [patch.path.stem for patch in self.patches]
        if name not in names:
            if (self.checkout / f"patches/{name}.patch").exists():
                raise Error(f'patches/{name}.patch is left out: this kernel lacks its "Fault:" line')
            raise Error(f"there is no patches/{name}.patch; a new one starts as a commit message")
        return names.index(name)

    def letter_of(self, patch: Patch) -> Path | None:
        """The cover letter of the series that a patch is in."""
        earlier = [path for path in self.letters if number_of(path) <= number_of(patch.path)]
        return earlier[-1] if earlier else None

    def unfinished_kernels(self) -> list[Patch]:
        """The last patch of each series after which the kernel or its tests still change."""
        ends = {self.letter_of(patch): index for index, patch in enumerate(self.patches)}
        return [
            self.patches[end]
            for end in ends.values()
            if any(
                not path.startswith(("Documentation/", "tools/perf/"))
                for change in self.changes[end + 1 :]
                for path in change
            )
        ]
