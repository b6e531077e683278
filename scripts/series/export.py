# SPDX-License-Identifier: GPL-2.0
"""The series outside the workbench: as mail for git am, or put on a user's tree."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from series import Error, Files, Series, read, write


def commit(author: str, message: str, files: Files) -> bytes:
    """One commit, in the language of git fast-import."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%s\n" % (len(content), content)

    stream = f"commit refs/heads/series\ncommitter {author} now\n".encode() + data(message.encode())
    for path, file in files.items():
        if file:
            stream += f"M {'755' if file.executable else '644'} inline {path}\n".encode()
            stream += data(file.data)
        else:
            stream += f"D {path}\n".encode()
    return stream


def format_patches(series: Series, directory: str, author: str) -> None:
    """Write all series into one folder, with names that sort in the order to apply them.

    The scratch repository holds only the files that the patches touch. There git would
    abbreviate the IDs of blobs so far that "git am -3" finds them ambiguous in Linux's history.
    """
    stream = commit(author, "Linux", {path: series.before(0, path) for path in series.result()})
    for patch, change in zip(series.patches, series.changes):
        stream += commit(author, patch.message, change)
    name, _, email = author.rstrip(">").partition(" <")
    with tempfile.TemporaryDirectory() as repo:
        git = ["git", "-C", repo, "-c", f"user.name={name}", "-c", f"user.email={email}"]
        subprocess.run([*git, "init", "--quiet", "--bare", "--initial-branch=series"], check=True)
        subprocess.run([*git, "fast-import", "--quiet", "--date-format=now"], input=stream, check=True)
        Path(directory).mkdir(parents=True, exist_ok=True)
        letters = [series.letter_of(patch) for patch in series.patches]
        for number, letter in enumerate(series.letters, 1):
            count = letters.count(letter)
            later = len(letters) - letters.index(letter) - count
            mail = Path(repo, f"mail-{number}")
            subprocess.run(
                [*git, "format-patch", "--quiet", "--no-signature", "--no-renames",
                 "--full-index", "--zero-commit", "--cover-letter",
                 "--cover-from-description=subject",
                 f"--description-file={letter}", f"--output-directory={mail}",
                 f"series~{later + count}..series~{later}"],
                check=True,
            )
            for path in mail.iterdir():
                shutil.move(path, Path(directory, f"{number:02}-{path.name}"))


def apply(pristine: Series, target: Path) -> str:
    """Change all of the target's files or none. Returns what to tell the user."""
    current = {path: read(target / path) for path in pristine.result()}
    if all(current[path] == file for path, file in pristine.whole.items()):
        return "the series is already applied; nothing changed"
    removed = dict.fromkeys(path for patch in pristine.patches for path in patch.removed)
    for path, file in (pristine.whole | removed).items():
        if current[path] not in (file, pristine.before(0, path)):
            raise Error(f"the series would overwrite your own version of {path}; nothing changed")
    try:
        series = Series(pristine.checkout, target, fuzz=0)
    except Error as error:
        raise Error(f"{error}; nothing changed") from None

    result = series.result()
    owner = target.stat()
    folders = {target / folder for path in result for folder in Path(path).parents}
    new_folders = sorted(folder for folder in folders if not folder.exists())

    def put(files: Files) -> None:
        for path, file in files.items():
            if write(target / path, file) and file:
                os.chown(target / path, owner.st_uid, owner.st_gid)

    try:
        put(result)
        for folder in new_folders:
            os.chown(folder, owner.st_uid, owner.st_gid)
    except BaseException:
        put(current)
        for folder in filter(Path.exists, reversed(new_folders)):
            folder.rmdir()
        raise
    return f"applied {len(series.patches)} patches to {len(result)} files"
