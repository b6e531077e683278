#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Check that includes and calls point down the layers of the walker.

usage: layers.py KERNEL/UNWIND

The layers are user/ itself, its folders in the order of its Makefile, and decode/. Each
folder has a rank of its own, so with nothing pointing up, no cycle can span two folders.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

WALK = "user/walk"

COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|(/\*.*?\*/|//[^\n]*)', re.DOTALL)

# What kernel style starts in the first column: a function with a body, or a variable.
DEFINITION = re.compile(
    r"^(?!static|extern|typedef|#)(?:\w[\w \t*]*[\s*])"
    r"(?:(\w+)\([^;{}]*\)\n\{|(?!__)(\w+)(?:\[[^]]*\])*(?: __\w+)*(?: =|;))",
    re.MULTILINE,
)


def code_of(path: Path) -> str:
    """The file without its comments, with each line in its place."""
    return COMMENT.sub(lambda m: "\n" * m[0].count("\n") if m[1] else m[0], path.read_text())


def definitions(code: str) -> set[str]:
    code = re.sub(r"(?m)^(struct|union|enum) \w+;", "", code)
    return {function or variable for function, variable in DEFINITION.findall(code)}


def findings(root: Path) -> Iterator[str]:
    folders = re.findall(r"(?m)\+= (\w+)/$", (root / "user/Makefile").read_text())
    layers = ["user", *(f"user/{name}" for name in folders), "decode"]
    paths = sorted([*root.glob("user/**/*.[ch]"), *root.glob("decode/**/*.[ch]")])
    files = {str(path.relative_to(root)): code_of(path) for path in paths}
    homes = {
        name: path for path, code in files.items() if path[-1] == "c" for name in definitions(code)
    }

    for path, code in files.items():
        folder = os.path.dirname(path)
        if folder not in layers:
            yield f"{path}: its folder is not among the layers in user/Makefile"
            continue
        rank = layers.index(folder)
        for number, line in enumerate(code.splitlines(), 1):
            if include := re.match(r'\s*#\s*include "(.*)"', line):
                header = os.path.normpath(f"{folder}/{include[1]}")
                if os.path.dirname(header) not in layers[rank:]:
                    yield f"{path}:{number}: includes {header}, which is not in a lower layer"
                continue
            # Not the members of structures, nor the words in strings.
            for name in re.findall(r'"[^"]*"|(?:\.|->|struct )\w+|(\w+)', line):
                if name in homes and os.path.dirname(homes[name]) in layers[:rank]:
                    yield f"{path}:{number}: uses {name} from the higher {homes[name]}"
            if rank > layers.index(WALK) and re.search(r"\bstruct\s+unwind_walk\b", line):
                yield f"{path}:{number}: struct unwind_walk is not for layers below {WALK}/"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "user/Makefile").is_file():
        sys.exit("usage: layers.py KERNEL/UNWIND")
    errors = [f"{sys.argv[1]}/{line}" for line in findings(Path(sys.argv[1]))]
    sys.exit("\n".join(errors) or None)
