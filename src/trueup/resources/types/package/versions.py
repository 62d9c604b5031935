"""How each packaging system orders its versions, and ranges such as `>=1.2 <2`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cmp_to_key
from itertools import zip_longest
from typing import Any

Compare = Callable[[str, str], int]  # negative, zero or positive, as the first is older, equal or newer

_CLAUSE = r"(~>|[<>!]=|==|[<>=])?\s*([^\s,<>=]+)"
_ORDERS = {"<": (-1,), "<=": (-1, 0), "": (0,), "=": (0,), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_PEP_440 = (
    r"v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?(\d*))?"
    r"(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+.*)?"
)


def clauses(requirement: str) -> list[tuple[str, str]]:
    """The operator and version of each part of a range. A plain version is one part with no operator."""
    return re.findall(_CLAUSE, requirement)


def is_range(requirement: str) -> bool:
    return any(operator for operator, _ in clauses(requirement))


def satisfies(version: str, requirement: str, compare: Compare) -> bool:
    if "*" in requirement and not is_range(requirement):
        return fnmatchcase(version, requirement)
    parts = clauses(requirement)
    return bool(parts) and all(_meets(version, operator, bound, compare) for operator, bound in parts)


def newest(versions: Iterable[str], compare: Compare) -> str | None:
    return max(versions, key=cmp_to_key(compare), default=None)


def _meets(version: str, operator: str, bound: str, compare: Compare) -> bool:
    if operator != "~>":
        return compare(version, bound) in _ORDERS[operator]
    numbers = re.findall(r"\d+", re.split("[A-Za-z]", bound)[0])
    *fixed, last = numbers[:-1] or numbers or ["0"]
    ceiling = ".".join([*fixed, str(int(last) + 1)])
    return compare(version, bound) >= 0 and compare(re.split("[A-Za-z]", version)[0], ceiling) < 0


def _order(left: Any, right: Any) -> int:
    return int(left > right) - int(left < right)


def _order_padded(left: list[Any], right: list[Any], padding: Any) -> int:
    return next(
        (_order(*pair) for pair in zip_longest(left, right, fillvalue=padding) if pair[0] != pair[1]), 0
    )


def _split(version: str) -> tuple[str, str, str]:
    """The epoch, version and release of `1:2.3-4`. Those that are left out are empty."""
    epoch, _, rest = version.partition(":") if re.match(r"\d+:", version) else ("", "", version)
    upstream, dash, release = rest.rpartition("-")
    return (epoch, upstream, release) if dash else (epoch, rest, "")


def compare_debian(left: str, right: str) -> int:
    """As deb-version(7) has it."""
    orders = (
        _order_padded(_debian_key(a), _debian_key(b), ([0], 0)) for a, b in zip(_split(left), _split(right))
    )
    return next(filter(None, orders), 0)


def _debian_key(part: str) -> list[tuple[list[int], int]]:
    def rank(character: str) -> int:
        return -1 if character == "~" else ord(character) + (0 if character.isalpha() else 256)

    runs = re.findall(r"(\D*)(\d*)", part)
    return [([*map(rank, text), 0], int(digits or 0)) for text, digits in runs]


def compare_rpm(left: str, right: str) -> int:
    """An epoch or a release that `right` leaves out is not compared, so `3:1.2-3.el9` equals `1.2`."""
    epoch, version, release = _split(left)
    pairs = ((a, b) for a, b in zip((epoch or "0", version, release), _split(right)) if a and b)
    return next(filter(None, (_order_padded(_rpm_key(a), _rpm_key(b), (1, "")) for a, b in pairs)), 0)


def _rpm_key(part: str) -> list[tuple[int, Any]]:
    # From oldest to newest: a tilde, the end of the text, a caret, letters, digits.
    ranks = {"~": 0, "^": 2}
    pieces = re.findall(r"[~^]|[0-9]+|[A-Za-z]+", part)
    return [(4, int(piece)) if piece.isdigit() else (ranks.get(piece, 3), piece) for piece in pieces]


def compare_gem(left: str, right: str) -> int:
    return _order_padded(_gem_key(left), _gem_key(right), (1, 0))


def _gem_key(version: str) -> list[tuple[int, Any]]:
    # Letters mark a prerelease, so they come before any number. The zeros in front of them do not count.
    text = re.sub(r"(\.0+)+(?=\.?[A-Za-z])", "", version.replace("-", ".pre."), count=1)
    return [(1, int(part)) if part.isdigit() else (0, part) for part in re.findall("[0-9]+|[A-Za-z]+", text)]


def compare_pip(left: str, right: str) -> int:
    """As PEP 440 has it. What is no such version, a Git revision for one, is older than all that are."""
    return _order(_pip_key(left), _pip_key(right))


def _pip_key(version: str) -> tuple[Any, ...]:
    match = re.fullmatch(_PEP_440, version.lower())
    if not match:
        return (-1, version)
    epoch, release, stage, stage_number, bare_post, post, dev = match.groups()
    post = post if bare_post is None else bare_post
    numbers = [int(number) for number in re.sub(r"(\.0+)+$", "", release).split(".")]
    if stage:
        pre = ({"a": 1, "b": 2}.get(stage[0], 3), int(stage_number or 0))
    else:
        pre = (0, 0) if dev is not None and post is None else (4, 0)
    return (int(epoch or 0), numbers, pre, -1 if post is None else int(post or 0), dev is None, int(dev or 0))
