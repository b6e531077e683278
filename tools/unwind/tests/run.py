#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Run the tests beside this file, and print TAP.

They need root, gcc, binutils, lld, mold and debuginfod, but no kernel with the series.
"""

import os
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    # The only server that is asked is the one that a test starts.
    os.environ.pop("DEBUGINFOD_URLS", None)
    sys.path.append(str(HERE.parent))
    modules = unittest.defaultTestLoader.discover(str(HERE))
    tests = [test for module in modules for case in module for test in case]
    print(f"TAP version 13\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        for case, text in result.errors + result.failures:
            print(*(f"# | {line}" for line in f"{case}\n{text}".splitlines()), sep="\n")
        skip = "".join(f" # SKIP {reason}" for _, reason in result.skipped)
        name = test.id().rpartition(".test_")[2]
        print(f"{'' if result.wasSuccessful() else 'not '}ok {number} {name}{skip}", flush=True)


if __name__ == "__main__":
    main()
