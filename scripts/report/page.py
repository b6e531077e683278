#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Replace one architecture's part of a table in docs/figures.rst, and the commands below it.

usage: page.py PAGE TABLE ARCH RECORD

The page itself is the only store: the other architectures' cells are read back from it.
"""

import re
import sys
from math import isnan
from pathlib import Path

import tabulate
from figures import Figures, parse_figures
from tables import ARCH_COLUMN, TABLES, Row, Table

ARCHES = {"x86_64": "x86-64", "arm64": "arm64", "s390": "s390"}
INDENT = "    "
Grid = list[list[str]]

tabulate.MIN_PADDING = 0


def transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid)]


def read_rows(table: Table, text: str) -> list[Row]:
    """From a simple table of reStructuredText, whose rulers give the columns."""
    found = re.search(r"(?ms)^(=[= ]+)\n(.*)\n\1$", text)
    if not found:
        return []
    starts = [ruler.start() for ruler in re.finditer("=+", found[1])]
    spans = [slice(*span) for span in zip(starts, [*starts[1:], None])]
    lines = (line for line in found[2].splitlines() if line != found[1])
    grid = [[line[span].strip() for span in spans] for line in lines]
    (_, *heads), *rows = transposed(grid) if table.corner else grid
    return [dict(zip([ARCH_COLUMN, *heads], row)) for row in rows]


def format_rows(table: Table, heads: list[str], rows: list[Row]) -> str:
    grid = [[table.corner or ARCH_COLUMN, *heads]]
    grid += [[row.get(head, "") for head in (ARCH_COLUMN, *heads)] for row in rows]
    head, *body = transposed(grid) if table.corner else grid
    is_numeric = (all(re.match(r"-?\d|$", cell) for cell in cells) for cells in transposed(body))
    align = ["right" if numeric else "left" for numeric in is_numeric]
    return tabulate.tabulate(body, head, "rst", colalign=align, disable_numparse=True)


def measured_rows(table: Table, figures: Figures) -> list[Row]:
    if failed := [name for name, value in figures.items() if isnan(value)]:
        sys.exit(f"error: the run could not measure {', '.join(failed)}")
    try:
        rows = list(table.rows(figures))
    except KeyError as error:
        figures.lost.add(error.args[0])
    if figures.lost:
        sys.exit(f"error: the run has not measured {', '.join(sorted(figures.lost))}")
    if not any(cell for row in rows for cell in row.values()):
        sys.exit("error: the run has measured nothing for this table")
    return rows


def updated(old: str, table: Table, arch: str, record: list[str]) -> str:
    new_rows = measured_rows(table, parse_figures(line for line in record if line[:1] != "$"))
    rows: list[Row] = []
    commands: list[str] = []
    for name, title in ARCHES.items():
        if name == arch:
            rows += ({ARCH_COLUMN: title, **row} for row in new_rows)
            commands += (INDENT + line[2:] for line in record if line[:1] == "$")
        else:
            rows += (row for row in read_rows(table, old) if row[ARCH_COLUMN] == title)
            commands += re.findall(rf"(?m)^{INDENT}.*\b{name}\b.*", old.partition("::\n")[2])
    text = format_rows(table, list(new_rows[0]), rows)
    return "\n".join(["", text, "", "Measured by::", "", *commands, "", ""])


def main(path: str, name: str, arch: str, record: str) -> None:
    page = Path(path).read_text()
    begin = f".. make figures SUITE={name} writes from here\n"
    block = re.search(rf"(?ms)^{re.escape(begin)}((?:(?!^\.\. ).)*)^\.\. to here$", page)
    if not block:
        sys.exit(f"error: {path} has no lines '{begin.strip()}' and '.. to here'")
    new = updated(block[1], TABLES[name], arch, Path(record).read_text().splitlines())
    Path(path).write_text(page[: block.start(1)] + new + page[block.end(1) :])


if __name__ == "__main__":
    main(*sys.argv[1:])
