#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Compare the SFrame table of an arm64 vmlinux with its machine code.

usage: [CROSS_COMPILE=prefix] check-sframe.py VMLINUX [PREFIX-OF-FUNCTIONS-TO-LEAVE-OUT...]

Follows every branch from each function's entry, tracks what the instructions do to
SP, x29 and x30, and lists those at which the table says something else. Code that
only a patched branch or an exception fixup leads to is not reached.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

FUNCTION = re.compile(r"\s*func idx .*?pc = 0x(\w+), size = (\d+) bytes")
ROW = re.compile(r"\s*([0-9a-f]{16})\s+(\S+)\s+(\S+)\s+([^\s[]+)")
STACK_SLOT = re.compile(r"\[sp(?:, #(-?\d+))?\](!|, #(-?\d+))?$")
ADD_IMMEDIATE = re.compile(r"\w+, (sp|x29)(?:, #(0x\w+)(, lsl #12)?)?$")
TRACKED = re.compile(r"\b(?:sp|[xw]29|[xw]30)\b")
TARGET = re.compile(r"([0-9a-f]{16}) <")
BRANCHES = ("b.", "cbz", "cbnz", "tbz", "tbnz")
READS_ONLY = ("st", "cmp", "cmn", "ccm", "tst", "prfm", "msr", *BRANCHES)
BUG = ("brk", "#0x800")


class Row(NamedTuple):
    cfa: str
    fp: str
    ra: str


class State(NamedTuple):
    """Addresses count from the CFA. None stands for unknown, or no such thing."""

    sp: int | None = 0
    fp: int | None = None
    record: int | None = None
    fp_intact: bool = True
    lr_intact: bool = True


def tool(name: str, *args: str) -> Iterator[str]:
    command = [os.environ.get("CROSS_COMPILE", "") + name, *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout or ()
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")


def read_table(path: str) -> Iterator[dict[int, Row]]:
    """For each function, the row of each of its instructions."""
    functions: list[tuple[range, dict[int, Row]]] = []
    for line in tool("readelf", "--sframe", path):
        if match := FUNCTION.match(line):
            start = int(match[1], 16)
            functions.append((range(start, start + int(match[2]), 4), {}))
        elif match := ROW.match(line):
            functions[-1][1][int(match[1], 16)] = Row(match[2], match[3], match[4])
    for addresses, changes in functions:
        row = Row("", "", "")
        yield {pc: (row := changes.get(pc, row)) for pc in addresses}


def read_code(path: str) -> tuple[dict[int, tuple[str, str]], dict[int, str]]:
    code, names = {}, {}
    for line in tool("objdump", "-dz", "--no-show-raw-insn", path):
        fields = line.split("//")[0].rstrip().split("\t")
        if len(fields) > 1 and fields[0].endswith(":"):
            code[int(fields[0][:-1], 16)] = (fields[1], "".join(fields[2:]))
        elif line.endswith(">:\n"):
            names[int(line[:16], 16)] = line[18:-3]
    return code, names


def add_immediate(state: State, op: str, args: str) -> int | None:
    match = ADD_IMMEDIATE.match(args)
    if op not in ("mov", "add", "sub") or not match:
        return None
    base = state.sp if match[1] == "sp" else state.fp
    amount = int(match[2] or "0", 16) << (12 if match[3] else 0)
    return None if base is None else base + (-amount if op == "sub" else amount)


def execute(state: State, op: str, args: str) -> State:
    if op in ("bl", "blr"):
        return state._replace(lr_intact=False)
    if not TRACKED.search(args):
        return state

    slot = None
    if (match := STACK_SLOT.search(args)) and state.sp is not None:
        slot = state.sp + int(match[1] or 0)
        if match[2]:
            state = state._replace(sp=slot + int(match[3] or 0))
    if args.startswith("x29, x30,") and slot is not None:
        if op == "stp" and state.fp_intact and state.lr_intact:
            return state._replace(record=slot)
        if op == "ldp" and slot == state.record:
            return state._replace(fp=None, fp_intact=True, lr_intact=True)
    if op.startswith(READS_ONLY):
        return state

    written = args.split(", ")[: 2 if op.startswith(("ldp", "ldnp", "ldxp", "ldaxp")) else 1]
    if "sp" in written:
        state = state._replace(sp=add_immediate(state, op, args))
    if "x29" in written or "w29" in written:
        state = state._replace(fp=add_immediate(state, op, args), fp_intact=False)
    if "x30" in written or "w30" in written:
        state = state._replace(lr_intact=False)
    return state


def agrees(row: Row, state: State) -> bool:
    if row.fp == "u" and row.ra == "u":
        return state.fp_intact and state.lr_intact and row.cfa == f"sp+{-(state.sp or 0)}"
    if state.record is None or (state.sp is not None and state.record < state.sp):
        return False
    bases = {"sp": state.sp, "fp": state.fp}
    return (
        row.cfa in (f"{name}+{-value}" for name, value in bases.items() if value is not None)
        and (row.fp, row.ra) == (f"c{state.record}", f"c{state.record + 8}")
    )


def check(rows: dict[int, Row], code: dict[int, tuple[str, str]]) -> dict[int, bool]:
    """For each instruction that is reached, whether its row agrees."""
    verdicts: dict[int, bool] = {}
    branches = [(min(rows), State())]
    returns: list[tuple[int, State]] = []
    while branches or returns:
        # A call may never return, so what follows it is taken last, and only if the
        # table goes on with the same frame.
        pc, state = (branches or returns).pop()
        while pc in rows and pc not in verdicts:
            op, args = code[pc]
            verdicts[pc] = agrees(rows[pc], state)
            state = execute(state, op, args)
            if (op == "b" or op.startswith(BRANCHES)) and (target := TARGET.search(args)):
                branches.append((int(target[1], 16), state))
            if op in ("bl", "blr") or (op, args) == BUG:
                if rows.get(pc + 4) == rows[pc]:
                    returns.append((pc + 4, state))
                break
            if op in ("b", "br", "eret") or op.startswith("ret"):
                break
            pc += 4
    return verdicts


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    code, names = read_code(sys.argv[1])
    total = reached = wrong = 0
    for rows in filter(None, read_table(sys.argv[1])):
        start = min(rows)
        name = next((names[pc] for pc in rows if pc in names), hex(start))
        if name.startswith(tuple(sys.argv[2:])) or start not in code:
            continue
        verdicts = check(rows, code)
        total += len(rows)
        reached += len(verdicts)
        for pc in sorted(pc for pc, right in verdicts.items() if not right):
            print(f"{name}+{pc - start:#x}: {' '.join(code[pc])}: {' '.join(rows[pc])}")
            wrong += 1
    print(f"{total} instructions have a row, {reached} were reached, {wrong} disagree")
    return 1 if wrong or not reached else 0


if __name__ == "__main__":
    sys.exit(main())
