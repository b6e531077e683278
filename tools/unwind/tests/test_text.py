# SPDX-License-Identifier: GPL-2.0
"""Reports and traces in the forms in which they reach the tools."""

import json
import textwrap

from fixture import NAMES, Case, entry, names, report, stack_entries, trace


class Text(Case):
    def setUp(self) -> None:
        super().setUp()
        self.build()
        self.frames = self.record()
        self.lines = report(self.frames)

    def symbolize(self, lines: list[str], end: str = "\n") -> list[str]:
        return names(self.tool("symbolize", end.join(lines)))

    def test_report_as_logs_print_it(self) -> None:
        forms = {
            "dmesg": "[  812.004512] {}".format,
            "dmesg --color": "\033[32m[Jan 1 10:00] \033[0m\033[33m{}\033[0m".format,
            "journalctl": "Mär 01 10:00:00 host kernel: {}".format,
            "journalctl -o json": lambda line: json.dumps({"MESSAGE": line, "PRIORITY": "6"}),
            "/dev/kmsg": "6,1042,812004512,-;{}".format,
            "mail": ">   {}  \r".format,
            "a web page": lambda line: line.replace(" ", "\N{NO-BREAK SPACE}"),
        }
        for name, form in forms.items():
            with self.subTest(name):
                self.assertEqual(self.symbolize(list(map(form, self.lines))), NAMES)
                self.assertEqual(self.warnings, "")

    def test_report_with_an_escaped_path(self) -> None:
        self.build(directory="'a b'")
        lines = [line.replace("/app/", r"/a\040b/") for line in self.lines]
        # Without build IDs, only the path can lead to the files.
        lines = [line.partition("=")[0] + "=none" if "build_id" in line else line for line in lines]
        for backslash in "\\", r"\x5c", r"\\":
            self.assertEqual(
                self.symbolize([line.replace("\\", backslash) for line in lines]), NAMES
            )

    def test_wrapped_report(self) -> None:
        longest = max(map(len, self.lines))
        for width in range(30, longest, 7):
            cut = [line[i : i + width] for line in self.lines for i in range(0, len(line), width)]
            self.assertEqual(self.symbolize(cut), NAMES, width)
        mailed = [textwrap.fill(line, 45, break_on_hyphens=False) for line in self.lines]
        self.assertEqual(self.symbolize(mailed), NAMES)

    def test_reports_out_of_order(self) -> None:
        self.assertEqual(self.symbolize(self.lines[::-1] * 2), NAMES[::-1] * 2)
        other = report([frame._replace(build_id="abcd") for frame in self.frames], tid=8)
        found = self.symbolize([line for pair in zip(self.lines, other) for line in pair])
        self.assertEqual((found[::2], found[1::2]), (NAMES, ["??"] * 4))

    def test_incomplete_report(self) -> None:
        self.assertEqual(self.symbolize(self.lines[2:]), ["??", "outer", "main"])
        self.assertIn("line 1: the build ID of", self.warnings)
        self.lines[4] = self.lines[4][:-1] + ">"
        self.assertEqual(self.symbolize(self.lines), NAMES[:3])
        self.assertIn("line 5 is cut off", self.warnings)

    def test_text_without_a_report(self) -> None:
        self.tool("symbolize", "segfault at 0 ip 0000\n", status=1)
        self.assertIn("the text has no stack", self.warnings)
        self.tool("symbolize", "", "--root", "absent", status=2)
        self.assertIn("absent is not a directory", self.warnings)

    def test_trace_from_an_editor(self) -> None:
        text = trace(self.frames)
        expected = self.tool("trace_report", text)
        self.assertEqual(names(expected), NAMES)
        for form in "\ufeff" + text, text.replace("\n", "\r\n"), text.strip():
            self.assertEqual(self.tool("trace_report", form), expected)
        self.tool("trace_report", text.encode("utf-16"), status=1)
        self.assertIn("UTF-16", self.warnings)

    def test_folded_stacks(self) -> None:
        text = trace(self.frames) + trace(self.frames, 2) + trace(self.frames[2:], 3)
        self.assertEqual(
            self.tool("trace_report", text + entry("sched_switch: prev_pid=7"), "--folded"),
            "program;main;outer;exported;inner;sys_enter_getpgrp 2\n"
            "program;main;outer;sys_enter_getpgrp 1\n"
            "program;sched_switch 1\n",
        )

    def test_cookies_go_to_their_events(self) -> None:
        """An interrupt comes before an event's cookie. A marker and a lost cookie get none."""
        cookie = "user_unwind_cookie: cookie=2"
        text = entry("lost: x") + "CPU:0 [LOST 1 EVENTS]\n" + stack_entries(self.frames)
        texts = "tracing_mark_write: x", "outer: x", "irq: x", cookie, cookie, cookie
        text += "".join(map(entry, texts)) + stack_entries(self.frames[3:], 2)
        self.assertEqual(
            self.tool("trace_report", text, "--folded").split("\n"),
            [f"program;{end} 1" for end in ("lost", "main;irq", "main;outer", "tracing_mark_write")]
            + [""],
        )
        self.assertIn("lost entries", self.warnings)

    def test_trace_says_which_option_it_lacks(self) -> None:
        short = entry("sys_getpgrp()") + entry("<user stack trace>\n =>  <0000000000401000>")
        self.assertIn("sys_getpgrp()\n => ?? (0x401000)\n", self.tool("trace_report", short))
        self.assertIn("userstacktrace records no mappings", self.warnings)
        lines = trace(self.frames).splitlines(keepends=True)
        self.tool("trace_report", "".join(line for line in lines if "_map:" not in line))
        self.assertIn("set userstacktrace_maps", self.warnings)
        self.tool("trace_report", lines[0])
        self.assertIn("set userstacktrace_delay", self.warnings)
