#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Compare the frame table of an arm64 vmlinux with its machine code.

usage: [CROSS_COMPILE=prefix] check-frame-table.py VMLINUX TABLE [PREFIX...]

TABLE is a copy of <debugfs>/frame_table from that kernel. Functions whose names start
with a PREFIX are left out.

Follows every branch from each function's entry, tracks what the instructions do to
SP, x29 and x30, and lists those at which the table says something else. Code that
only a patched or computed branch or an exception fixup leads to is not reached.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

SLOT = re.compile(r"\[(sp|x29)(?:, #(-?\d+))?\](!|, #(-?\d+))?$")
ADD_IMMEDIATE = re.compile(r"\w+, (sp|x29)(?:, #(0x\w+)(, lsl #12)?)?$")
TRACKED = re.compile(r"\b(?:sp|[xw]29|[xw]30)\b")
TARGET = re.compile(r"([0-9a-f]{16}) <")
CALLS = ("bl", "blr")
BRANCHES = ("b.", "cbz", "cbnz", "tbz", "tbnz")
READS_ONLY = ("st", "cmp", "cmn", "ccm", "tst", "prfm", "msr", *BRANCHES)
PAIRS = ("stp", "ldp", "ldnp", "ldxp", "ldaxp")
BUG = ("brk", "#0x800")
SHADOW_PUSH = ("str", "x30, [x18], #8")
SHADOW_POP = ("ldr", "x30, [x18, #-8]!")

Code = dict[int, tuple[str, str]]


class Row(NamedTuple):
    function: int
    kind: str
    offset: int


class State(NamedTuple):
    """Addresses count from the SP on entry. None stands for unknown, or no such thing."""

    sp: int | None = 0
    fp: int | None = None
    record: int | None = None
    lr_slot: int | None = None
    fp_intact: bool = True
    lr_intact: bool = True
    lr_on_shadow_stack: bool = False


def tool(name: str, *args: str) -> Iterator[str]:
    command = [os.environ.get("CROSS_COMPILE", "") + name, *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout or ()
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")


def read_table(vmlinux: str, path: str) -> dict[int, Row]:
    """The row of each instruction that has one."""
    symbols = {line[19:-1]: line[:16] for line in tool("nm", vmlinux)}
    text, end = int(symbols["_stext"], 16), int(symbols["_etext"], 16)
    with open(path, encoding="ascii") as file:
        changes = [
            (text + int(pc, 16), Row(text + int(function, 16), kind, int(offset, 16)))
            for pc, function, kind, offset in map(str.split, file)
        ]
    changes.append((end, Row(0, "none", 0)))
    return {
        pc: row
        for (start, row), (stop, _) in pairwise(changes)
        if row.kind != "none"
        for pc in range(start, stop, 4)
    }


def read_code(path: str) -> tuple[Code, dict[int, str]]:
    code, names = {}, {}
    for line in tool("objdump", "-dz", "--no-show-raw-insn", "--section=.text", path):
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


def access_stack(state: State, args: str) -> tuple[State, int | None]:
    """The state after any write-back to the base register, and the address accessed."""
    match = SLOT.search(args)
    if not match or (base := state.sp if match[1] == "sp" else state.fp) is None:
        return state, None
    slot = base + int(match[2] or 0)
    if match[3]:
        moved = slot + int(match[4] or 0)
        state = state._replace(sp=moved) if match[1] == "sp" else state._replace(fp=moved)
    return state, slot


def execute(state: State, op: str, args: str) -> State:
    if op in CALLS:
        return state._replace(lr_intact=False)
    if not TRACKED.search(args):
        return state
    if (op, args) == SHADOW_PUSH:
        return state._replace(lr_on_shadow_stack=state.lr_intact)
    if (op, args) == SHADOW_POP:
        return state._replace(lr_intact=state.lr_on_shadow_stack, lr_on_shadow_stack=False)

    state, slot = access_stack(state, args)
    if op == "stp" and args.startswith("x29, x30,") and state.fp_intact and state.lr_intact:
        return state._replace(record=slot)
    registers = args.split(", ")[: 2 if op.startswith(PAIRS) else 1]
    # A leaf that needs x30 for something else saves it without making a record.
    if op in ("str", "stp") and "x30" in registers and slot is not None and state.lr_intact:
        return state._replace(lr_slot=slot + 8 * registers.index("x30"))
    if op.startswith(READS_ONLY):
        return state

    for index, register in enumerate(registers):
        source = slot + 8 * index if op in ("ldr", "ldp") and slot is not None else None
        # What is loaded, counted from the start of the record.
        field = None if source is None or state.record is None else source - state.record
        if register == "sp":
            state = state._replace(sp=add_immediate(state, op, args))
        elif register in ("x29", "w29"):
            state = state._replace(fp=add_immediate(state, op, args), fp_intact=field == 0)
        elif register in ("x30", "w30"):
            from_lr_slot = source is not None and source == state.lr_slot
            state = state._replace(lr_intact=field == 8 or from_lr_slot)
    return state


def agrees(row: Row, state: State, op: str) -> bool:
    # A task could sleep under this call, and would block every livepatch transition.
    if row.kind == "unknown":
        return op not in CALLS
    if row.kind == "regs":
        return state.fp_intact and state.lr_intact and state.sp == -row.offset
    if state.record is None or (state.sp is not None and state.record < state.sp):
        return False
    if op in CALLS and state.fp != state.record:
        return False
    return (state.sp if row.kind == "sp" else state.fp) == state.record - row.offset


def check(start: int, rows: dict[int, Row], code: Code) -> dict[int, bool]:
    """For each instruction that is reached from a function, whether its row agrees."""
    verdicts: dict[int, bool] = {}
    branches = [(start, State())]
    returns: list[tuple[int, State]] = []
    while branches or returns:
        # A call may never return, so what follows it is taken last, and only if the
        # table goes on with the same frame.
        pc, state = (branches or returns).pop()
        while pc in rows and pc not in verdicts:
            row, (op, args) = rows[pc], code[pc]
            verdicts[pc] = agrees(row, state, op)
            # Assembly can jump into the middle of another function, and is followed there.
            if pc == row.function != start:
                break
            state = execute(state, op, args)
            if (op == "b" or op.startswith(BRANCHES)) and (target := TARGET.search(args)):
                branches.append((int(target[1], 16), state))
            if op in CALLS or (op, args) == BUG:
                if rows.get(pc + 4) == row:
                    returns.append((pc + 4, state))
                break
            if op in ("b", "br", "eret") or op.startswith("ret"):
                break
            pc += 4
            if pc in rows and rows[pc].function != row.function:
                break
    return verdicts


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    rows = read_table(sys.argv[1], sys.argv[2])
    code, names = read_code(sys.argv[1])
    # Padding can come between the start of a function's rows and its name.
    functions = {rows[pc].function: names[pc] for pc in sorted(names, reverse=True) if pc in rows}
    reached: set[int] = set()
    wrong: set[int] = set()
    for start in {row.function for row in rows.values()}:
        if not functions.setdefault(start, hex(start)).startswith(tuple(sys.argv[3:])):
            verdicts = check(start, rows, code)
            reached.update(verdicts)
            wrong.update(pc for pc, right in verdicts.items() if not right)

    for pc in sorted(wrong):
        start, kind, offset = rows[pc]
        print(f"{functions[start]}+{pc - start:#x}: {' '.join(code[pc])}: {kind} {offset}")
    unknown = sum(row.kind == "unknown" for row in rows.values())
    print(f"{len(rows)} instructions have a row, {unknown} of them an unknown frame;", end=" ")
    print(f"{len(reached)} were reached, {len(wrong)} disagree")
    return 1 if wrong or not reached else 0


if __name__ == "__main__":
    sys.exit(main())
