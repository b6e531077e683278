#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Find how much kernel stack an immediate walk can use.

usage: objdump --disassemble --no-show-raw-insn vmlinux | stack_usage.py KERNEL-TREE

Adds up the frames on the deepest path of calls from the walker's entry points. A
frame is all that its function ever takes from the stack pointer, and every path counts, whether
or not a trace can take it. So the sum is an upper bound. The source tells where a call through a
pointer can lead.

Prints a "name value" line, and the path on stderr.
"""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

# The walker's entry points are what these call, if its name has "unwind_user".
CALLERS = re.compile(r"get_perf_callchain|stack_trace_save_user")
# Waiting, as workers do too, which no immediate trace does; reports of bugs; other tracers;
# and work that the end of a critical section lets in, as the caller's own would just the same.
NOT_FOLLOWED = re.compile(
    r"^(unwind_wait|wait_for_piece)\b"
    r"|printk|panic|warn|__stack_chk_fail|__fortify|__fentry__|mcount"
    r"|_clear_bad$|__traceiter_|__SCT__|preempt_schedule|rcu_read_unlock"
)

# For each kind of pointer to a function: how the source calls through it, and how it names a target.
# Reads are inline, so any function may make one.
POINTERS = {
    r"->find_rule\(": r"\.find_rule\s*= (\w+)",
    r"->find_row\(": r"\.find_row\s*= (\w+)",
    r"cache->\w+_checkpoint\(": r"\.\w+_checkpoint\s*= (\w+)",
    r"cache->\w+_pivot\(": r"\.\w+_pivot\s*= (\w+)",
    r"store->(load|save)\(": r"\.(?:load|save)\s*= (\w+_epilogue)",
}
READER = r"int (\w+)\(struct unwind_memory \*mem, void \*dst,"
# While an object is being identified, a decoder reads only from files. So no task reader is below it.
IDENTIFIERS = re.compile(r"unwind_(identify_\w+|find_member|has_text_from)")
TASK_READERS = re.compile(r"read_task_")
DEFINITION = r"(?m)^[a-z].*?(\w+)\("

INDIRECT_CALL = re.compile(r"call +(\*|\w+ <__x86_indirect)|blr\t|basr\t%r14|brasl.*<__s390_indirect")
INDIRECT_JUMP = re.compile(r"jmp +(\*|\w+ <__x86_indirect)|br\t(?!%r14)")

FUNCTION = re.compile(r"([0-9a-f]+) <(.+)>:")
TARGET = r"\s(?:.*[ ,\t])?([0-9a-f]+) <([^+]+)>"
CALL = re.compile(r"(?:call|bl|brasl)" + TARGET)
JUMP = re.compile(r"(?:j\w+|b|b\.\w+|[ct]bn?z|brcl)" + TARGET)
# On x86-64, on arm64 and on s390.
TAKES_STACK = re.compile(
    r"sub +\$(\w+),%rsp|add +\$(0xf{8}\w+),%rsp"
    r"|sub\tsp, sp, #(\w+)|st[pr]\t.*\[sp, #-(\w+)\]!"
    r"|lay\t%r15,-(\d+)\(%r15\)|aghi\t%r15,-(\d+)"
)


@dataclass
class Function:
    name: str
    frame: int
    callees: set[int] = field(default_factory=set)
    # What it jumps to once it has given its own frame back.
    successors: set[int] = field(default_factory=set)
    calls_indirectly: bool = False
    jumps_indirectly: bool = False


def read_functions(lines: Iterable[str]) -> dict[int, Function]:
    functions: dict[int, Function] = {}
    function, return_address = Function("", 0), 0
    for line in lines:
        instruction = line.partition(":\t")[2]
        if instruction.startswith("push"):
            function.frame += 8
        elif match := TAKES_STACK.match(instruction):
            size = int(match[match.lastindex or 0], 0)
            function.frame += min(size, 2**64 - size)
        elif INDIRECT_CALL.match(instruction):
            function.calls_indirectly = True
        elif INDIRECT_JUMP.match(instruction):
            function.jumps_indirectly = True
        elif match := CALL.match(instruction):
            function.callees.add(int(match[1], 16))
        elif match := JUMP.match(instruction):
            # The cold part of a function runs in that function's frame.
            kept = function.callees if ".cold" in match[2] else function.successors
            kept.add(int(match[1], 16))
        elif match := FUNCTION.match(line):
            function = functions[int(match[1], 16)] = Function(match[2], return_address)
        elif "file format elf64-x86-64" in line:
            return_address = 8
    return functions


def source_name(function: Function) -> str:
    """Without a suffix such as ".isra.0"."""
    return function.name.partition(".")[0]


def link_pointers(functions: dict[int, Function], tree: Path) -> None:
    """Add the targets of each indirect call and jump."""
    sources = [path.read_text() for path in (tree / "kernel/unwind/user").rglob("*.c")]
    decoders = [path.read_text() for path in (tree / "kernel/unwind/decode").glob("*.c")]

    def find(pattern: str, texts: list[str]) -> set[int]:
        names = {name for text in texts for name in re.findall(pattern, text)}
        if not names:
            sys.exit(f"error: no function in {tree} fits {pattern} any more")
        return {at for at, function in functions.items() if source_name(function) in names}

    def link(callers: Iterable[int], targets: set[int]) -> None:
        for function in map(functions.__getitem__, callers):
            if function.calls_indirectly:
                function.callees |= targets
            if function.jumps_indirectly:
                function.successors |= targets

    # What a reader calls has other uses for pointers, and so has the raising of an interrupt.
    readers = find(READER, sources)
    raisers = {at for at, raiser in functions.items() if raiser.name == "irq_work_queue"}
    below: dict[int, list[Function]] = {}
    deepest_path(functions, readers | raisers, below)
    link(functions.keys() - below.keys(), readers)

    # The compiler may have moved a call into any function of the same file.
    for call, target in POINTERS.items():
        callers = [text for text in sources + decoders if re.search(call, text)]
        link(find(DEFINITION, callers), find(target, sources))


def identification_paths(functions: dict[int, Function]) -> dict[int, list[Function]]:
    """The deepest path from each of IDENTIFIERS, for deepest_path() to take as known."""
    rest = {at: function for at, function in functions.items() if not TASK_READERS.match(function.name)}
    starts = (at for at, function in functions.items() if IDENTIFIERS.fullmatch(source_name(function)))
    return {at: deepest_path(rest, [at], {}) for at in starts}


def size_of(path: list[Function]) -> int:
    return sum(function.frame for function in path)


def deepest_path(
    functions: dict[int, Function], addresses: Iterable[int], known: dict[int, list[Function]]
) -> list[Function]:
    """From any of addresses. A function that is reached again from itself counts once."""
    paths = []
    for address in sorted(addresses):
        function = functions.get(address)
        if not function or NOT_FOLLOWED.search(function.name):
            continue
        if address not in known:
            known[address] = []
            known[address] = max(
                [function, *deepest_path(functions, function.callees, known)],
                deepest_path(functions, function.successors, known),
                key=size_of,
            )
        paths.append(known[address])
    return max(paths, key=size_of, default=[])


def main(tree: str) -> None:
    functions = read_functions(sys.stdin)
    entries = [
        address
        for caller in functions.values()
        if CALLERS.match(caller.name)
        for address in caller.callees | caller.successors
        if address in functions and "unwind_user" in functions[address].name
    ]
    if not entries:
        print("  this kernel has no immediate walk", file=sys.stderr)
        return
    link_pointers(functions, Path(tree))
    path = deepest_path(functions, entries, identification_paths(functions))
    print(*(f"  {function.frame:8} {function.name}" for function in path), sep="\n", file=sys.stderr)
    print("stack.bytes", size_of(path))


if __name__ == "__main__":
    main(*sys.argv[1:])
