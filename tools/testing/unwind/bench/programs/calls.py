# SPDX-License-Identifier: GPL-2.0
"""Small functions with a loop and a call of the run time, for CPython and PyPy."""


def checksum(seed: int) -> int:
    for step in range(100):
        seed = (seed * 5 + step) & 0xFFFF
    return seed + len(str(seed))


def descend(depth: int) -> int:
    return descend(depth - 1) + descend(depth - 1) if depth else checksum(depth + 1)


for _ in range(100):
    descend(4)
print("ready", flush=True)
while True:
    descend(4)
