# SPDX-License-Identifier: GPL-2.0
"""Events and their stacks, from ftrace's "trace" file or the text of trace-cmd report."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from process import Mapping
from tool import DELETED, HEX, unescape, warn

HEADER = re.compile(
    rf"""(?msx)^
    (?:(?P<instance>[^\s:]+):[ ])?  # from trace-cmd
    # Where the task's name fills its 16 columns, it can hold anything, even newlines.
    (?P<task>[ ](?!=>).{{15}}|[^\n]{{0,80}}?)
    (?:
        -(?P<pid>\d+)[ ]+
        (?:\([ \d-]+\)[ ])?  # record-tgid
        (?:\[\d+\]|\d+)\S*[ ]+(?:\S+[ ]+)??  # the CPU, and irq-info
        [\d.]+(?:us.)?
    |   # latency-format with verbose
        [ ]+(?P<verbose_pid>\d+)[ ]+\d+[ ]\d+[ ]{HEX}[ ]{HEX}[ ]\[{HEX}\][ ]\S+[ ]\(\S+\)
    ):[ ]
    (?:[ ]*\(\+\d+\))?[ ]*  # trace-cmd's --ts-diff
    """
)
COMMENT = re.compile(r"(?m)^##### CPU \d+ buffer started ####\n")
LOST = re.compile(
    r"(?m)^(?:\S+: +)?CPU: ?\d+ \[(?:LOST (?:\d+ )?EVENTS|(?:\d+ )?EVENTS DROPPED)\]\n"
)

COOKIE = re.compile(rf"user_unwind_cookie: +cookie=({HEX})\s")
STACK = re.compile(rf"user_unwind_stack: +cookie=({HEX}) tgid=(\d+)(?: stack=\{{(.*)\}})?")
MAP = re.compile(
    rf"user_unwind_map: +cookie=({HEX}) start=({HEX}) end=({HEX}) offset=({HEX})"
    r" build_id=((?:[0-9a-f]{2})*) path=([!-~]+)"
)
KERNEL_STACK = re.compile(r"<stack trace>|kernel_stack: ")
SHORT_STACK = re.compile(r"<user stack trace>|user_stack: ")
MARKER = re.compile(r"(?:print: +)?tracing_mark_write: ")
FRAME = re.compile(r"=> +(.*\S)")
ADDRESS = re.compile(rf"(?:.* )?<({HEX})>|\(?(?:0x)?({HEX})\)?")
USER_OBJECT = re.compile(rf"(.*)\[\+0x({HEX})\]")
MORE_FRAMES = re.compile(r"\[\d+ more frames\]")

AGAIN = "; clear it and read the trace again"
# These forms lack the task or the entries' contents. The first is for the text of an entry, and
# the second for a text in which no entry is found.
BAD_ENTRIES = {
    r"UNKNOWN TYPE \d+\n": f"the option 'fields' hides the stacks{AGAIN}",
    r"user_unwind_.*=ARRAY\[": "this is from trace-cmd report -R; run that without -R",
}
BAD_TEXTS = {
    r"\A\x17\x08Dtracing": "this is a trace.dat; give the output of trace-cmd report",
    r"\A(\xff\xfe|\xfe\xff)": "this is UTF-16; convert it with iconv",
    r"(?m)^([0-9a-f]{8,} ){3}type: ": f"the option 'hex' hides the stacks{AGAIN}",
    r"(?m)^(\d+ ){3}type: ": f"the option 'raw' hides the stacks{AGAIN}",
    r"(?s)\0.{0,16}type: \d+\n": f"the option 'bin' hides the stacks{AGAIN}",
    r"tracer: function_graph|/\* user_unwind_": "the function_graph tracer's text does not say"
    " whose each entry is; use trace-cmd extract and trace-cmd report",
    r"(?m)^(user_unwind_|<user stack)": f"the option 'nocontext-info' hides the tasks{AGAIN}",
    r"(?m)^(?!#|cpus=|CPU \d+ is empty|version = ).*\S": "this is not the text of an ftrace trace",
}


class BadTrace(Exception):
    pass


@dataclass
class Stack:
    tgid: int = 0
    maps: list[Mapping] = field(default_factory=list)
    # A frame is left as text if its address is unknown.
    frames: list[int | str] = field(default_factory=list)
    rest: str = ""


@dataclass
class Event:
    header: str
    task: str
    body: str
    kernel_frames: list[str] = field(default_factory=list)
    stack: Stack | None = None


def refuse(causes: dict[str, str], text: str) -> None:
    for pattern, cause in causes.items():
        if re.search(pattern, text):
            raise BadTrace(cause)


def entries(text: str) -> Iterator[tuple[re.Match[str], str]]:
    headers = list(HEADER.finditer(text))
    if not headers:
        refuse(BAD_TEXTS, text)
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)]):
        yield header, text[header.end() : end] + "\n"


def read_frame(text: str, maps: list[Mapping]) -> int | str:
    if match := ADDRESS.fullmatch(text):
        return int(match[1] or match[2], 16)
    # sym-userobj prints a path, from the reader's root, and an offset in the mapping.
    if match := USER_OBJECT.fullmatch(text):
        path = os.fsdecode(match[1].encode("latin-1")).replace("\\012", "\n").removesuffix(DELETED)
        offset = int(match[2], 16)
        found = {
            m.start + offset
            for m in maps
            if path.endswith(m.path.removesuffix(DELETED)) and m.start + offset < m.end
        }
        if len(found) == 1:
            return found.pop()
    return text


def read_frames(texts: list[str], maps: list[Mapping]) -> list[int | str]:
    # trace-cmd also prints the unused slots of userstacktrace's entry.
    return [frame for text in texts if (frame := read_frame(text, maps))]


def parse(text: str) -> list[Event]:
    events: list[Event] = []
    stacks: dict[str, Stack] = defaultdict(Stack)
    # For each task, the events that can still get a cookie. An interrupt's event and cookie can
    # come between another event and its cookie.
    waiting: dict[tuple[str, str], list[Event]] = defaultdict(list)
    text, gaps = LOST.subn("", COMMENT.sub("", text))
    if gaps:
        warn("the trace has lost entries; raise buffer_size_kb")

    for header, body in entries(text):
        pending = waiting[header["instance"], header["pid"] or header["verbose_pid"]]
        if body.startswith(("user_unwind_", "UNKNOWN TYPE ")):
            refuse(BAD_ENTRIES, body)
        if match := COOKIE.match(body):
            if pending:
                pending.pop().stack = stacks[match[1]]
        elif match := STACK.match(body):
            stack = stacks[match[1]]
            stack.tgid = int(match[2])
            texts = match[3].split(",") if match[3] else FRAME.findall(body)
            stack.frames = read_frames(texts, stack.maps)
            stack.rest = "".join(MORE_FRAMES.findall(body))
            # With both the option and a trigger, an event has its cookie twice. The second
            # must not go to an event of an earlier entry into the kernel.
            pending.clear()
        elif match := MAP.match(body):
            start, end, offset = (int(number, 16) for number in match.group(2, 3, 4))
            stacks[match[1]].maps.append(Mapping(start, end, offset, match[5], unescape(match[6])))
        elif KERNEL_STACK.match(body):
            if pending:
                pending[-1].kernel_frames = FRAME.findall(body)
        elif SHORT_STACK.match(body):
            # A cookie may follow, whose whole stack then takes the place of this one.
            if pending:
                pending[-1].stack = Stack(frames=read_frames(FRAME.findall(body), []))
        else:
            events.append(Event(header[0].lstrip(), header["task"].lstrip(" "), body.rstrip()))
            if not MARKER.match(body):
                pending.append(events[-1])
    return events
