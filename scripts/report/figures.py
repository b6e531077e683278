# SPDX-License-Identifier: GPL-2.0
"""The "name value" lines of make bench, and which of them a run must have.

A run may leave parts out, and a kernel may lack features, so a report has to pass over some absent
figures. To tell those from one that was renamed or lost, a run also records "ran.PART 1" for each
part, and "has.FEATURE 1" for each feature that it finds.
"""

import re
from collections.abc import Iterable
from pathlib import Path

# The figures of each part, by the start of their names.
PARTS = {
    "idle": r"ours\.",
    "memory": r"memory\.",
    "warm": r"(immediate\.)?(sframe|eh_frame|code|fp|shadow_stack|whole)\.|old_walker\.|jit",
    "cold": r"(immediate\.)?first\.|rules\.",
    "growth": r"growth\.",
    "misses": r"miss\.",
    "hostile": r"hostile\.",
    "overhead": r"(true|gcc)\.",
    "sleeping": r"sleeping\.",
    "stack": r"stack\.",
    "workers": r"workers\.",
    "baseline": r"unpatched\.",
    "profiles": r"(python3|c\+\+|dwarf|fp,defer)\.",
    "programs": r"program\.",
    "native": r"(unwind_user|libunwind|glibc)\.",
    "livepatch": r"livepatch\.",
    # Only make figures reads these.
    "demo": r"demo\.",
    "code": r"compare_code\.",
}
# The figures that need each feature.
FEATURES = {
    "immediate": r".*(immediate|old_walker)|hostile\.|stack\.",
    "compiler": r"(miss|gcc|python3|c\+\+|dwarf|fp,defer)\.",
    "shadow_stack": r"immediate\.(first\.)?shadow_stack",
    "steady_state": r"program\..*\.steady\.",
    "user_stack": r"sleeping\.",
    "unpatched_deferred": r"unpatched\.(depth|churn)\.",
    **{method: rf"(immediate\.)?{method}\." for method in ("sframe", "eh_frame", "code", "fp")},
}


class Figures(dict[str, float]):
    """Notes in "lost" each figure that is asked for in vain, although it should be there."""

    def __init__(self) -> None:
        super().__init__()
        self.lost: set[str] = set()

    def is_due(self, name: str) -> bool:
        needs = [f"ran.{part}" for part, names in PARTS.items() if re.match(names, name)]
        if not needs:
            raise ValueError(f"no part in {__file__} has a figure named {name}")
        needs += [f"has.{feature}" for feature, names in FEATURES.items() if re.match(names, name)]
        return all(need in self for need in needs)

    def __missing__(self, name: str) -> float:
        if self.is_due(name):
            self.lost.add(name)
        raise KeyError(name)

    def has(self, *names: str) -> bool:
        self.lost.update(name for name in names if name not in self and self.is_due(name))
        return all(name in self for name in names)


def parse_figures(lines: Iterable[str]) -> Figures:
    figures = Figures()
    for name, value in map(str.split, lines):
        figures[name] = float(value)
    return figures


def read_figures(*paths: str) -> Figures:
    return parse_figures(line for path in paths for line in Path(path).read_text().splitlines())
