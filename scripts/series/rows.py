# SPDX-License-Identifier: GPL-2.0
"""Lists among our whole files: a row arrives with the file and the option that it names.

The checkout holds each list complete, so no diff to it is stored, and none can conflict.
"""

import re
from pathlib import PurePath


def makefile(later: set[str], folder: PurePath, text: str) -> str:
    """A row is an object or a folder in an assignment such as "obj-$(CONFIG_A) += a.o b/"."""

    def is_later(word: str) -> bool:
        sources = [f"{word}Makefile", *(word.removesuffix(".o") + end for end in (".c", ".S"))]
        return any(str(folder / source) in later for source in sources)

    def assignment(match: re.Match[str]) -> str:
        head, words = match[1], match[2].split()
        kept = [word for word in words if not is_later(word)]
        if not kept or later.intersection(re.findall(r"CONFIG_\w+", head)):
            return ""
        return match[0] if kept == words else f"{head}{' '.join(kept)}\n"

    result = re.sub(r"(?m)^(\w+-(?:y|\$\(\w+\))\s*[:+]= )(.+)\n", assignment, text)
    return text if result == text else re.sub(r"\n{3,}", "\n\n", result).rstrip() + "\n"


def toctree(later: set[str], folder: PurePath, text: str) -> str:
    """A row is the name of a page."""
    return re.sub(
        r"(?m)^ +([\w-]+)\n", lambda row: "" if f"{folder}/{row[1]}.rst" in later else row[0], text
    )


def c_table(later: set[str], folder: PurePath, text: str) -> str:
    """A row is a block under "#ifdef CONFIG_A". Until it arrives, its "#else" part stands."""
    return re.sub(
        r"(?ms)^#ifdef (\w+)\n.*?^(?:#else\n(.*?)^)?#endif[^\n]*\n",
        lambda row: (row[2] or "") if row[1] in later else row[0],
        text,
    )


LISTS = {"Makefile": makefile, "index.rst": toctree, "order.c": c_table}


def without(later: set[str], path: str, data: bytes) -> bytes:
    """A file without the rows for the paths and options that only later patches bring."""
    edit = LISTS.get(path.rpartition("/")[2])
    return edit(later, PurePath(path).parent, data.decode()).encode() if edit else data
