"""Room on Python's stack for code that nests as deeply as the stated limits allow."""

import sys

_FRAMES = 8_000


def allow_deep_recursion() -> None:
    if sys.getrecursionlimit() < _FRAMES:
        sys.setrecursionlimit(_FRAMES)
