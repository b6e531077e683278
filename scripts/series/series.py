# SPDX-License-Identifier: GPL-2.0
"""The patch series: the files in patches/, and what each does to the kernel.

A patch file holds a commit message, a line "---", a line "File: <path>" for
each whole file (or directory, with a trailing slash) that it brings from the
checkout, a line "Remove: <path>" for each of the kernel's files that it
deletes, and a diff to other files. The diff may create a file that later
patches add to, such as a Kconfig.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Error(Exception):
    """A problem that the user can mend, as one line."""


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
        path = Path(tmp, "file")
        write(path, old)
        command = ["patch", "--force", f"--fuzz={fuzz}", str(path)]
        done = subprocess.run(command, input=text, capture_output=True, check=False)
        return None if done.returncode else read(path)


@dataclass
class Patch:
    path: Path
    message: str
    listed: list[str]
    removed: list[str]
    diffs: dict[str, bytes]

    @classmethod
    def load(cls, path: Path) -> "Patch":
        head, *parts = re.split(rb"(?m)^(?=diff --git )", path.read_bytes())
        message, _, tail = (head.decode() + "\n").partition("\n---\n")
        if not message.strip():
            raise Error(f"patches/{path.name} has no commit message")
        named: dict[str, list[str]] = {"File": [], "Remove": []}
        for line in filter(None, tail.splitlines()):
            key, _, name = line.partition(": ")
            if key not in named or not name.strip():
                raise Error(f'patches/{path.name}: expected "File: <path>", not "{line}"')
            named[key].append(name.strip())
        diffs = {part.split()[2].decode().removeprefix("a/"): part for part in parts}
        if len(diffs) != len(parts):
            raise Error(f"patches/{path.name} has two diffs for one file")
        return cls(path, message.strip() + "\n", named["File"], named["Remove"], diffs)

    def save(self) -> None:
        head = self.message + "---\n" + "".join(f"File: {p}\n" for p in self.listed)
        head += "".join(f"Remove: {p}\n" for p in self.removed)
        body = b"".join(self.diffs[p] for p in sorted(self.diffs))
        write(self.path, File(head.encode() + (body and b"\n" + body), False))

    def brings(self, path: str) -> bool:
        return any(covers(entry, path) for entry in self.listed)

    def __str__(self) -> str:
        return f"patches/{self.path.name}"


def covers(entry: str, path: str) -> bool:
    return path == entry or (entry.endswith("/") and path.startswith(entry))


class Series:
    """The patches of a checkout, applied in memory to a kernel source tree."""

    def __init__(self, checkout: Path, source: Path, fuzz: int = 2) -> None:
        self.checkout = checkout
        self.source = source
        self.fuzz = fuzz
        self.patches = [Patch.load(p) for p in sorted(checkout.glob("patches/*.patch"))]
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
        # For each patch, the files that it changes, as it leaves them.
        self.changes: list[Files] = []
        for patch in self.patches:
            self.changes.append(self._apply(patch))

    def _apply(self, patch: Patch) -> Files:
        change = {path: file for path, file in self.whole.items() if patch.brings(path)}
        change |= dict.fromkeys(patch.removed)
        for path, text in patch.diffs.items():
            if path in self.whole:
                raise Error(f"{patch} has a diff to {path}, which is a whole file of ours")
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
            raise Error(f"write the commit message in patches/{name}.patch first")
        return names.index(name)

    def problems(self) -> list[str]:
        """What keeps the series from being exported as it is tested."""
        found = list(self.stale)
        for path in self.whole:
            owners = [str(patch) for patch in self.patches if patch.brings(path)]
            if len(owners) != 1:
                found.append(f"{path} is listed by {' and '.join(owners) or 'no patch'}")
        for patch, change in zip(self.patches, self.changes):
            if not change:
                found.append(f"{patch} changes nothing")
            for entry in patch.listed:
                if not any(covers(entry, path) for path in self.whole):
                    found.append(f"{patch} lists {entry}, which is not in the checkout")
        return found
