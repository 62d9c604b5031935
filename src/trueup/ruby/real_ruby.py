"""The names that real Ruby has, which tell what we lack from what does not exist.

`real_ruby.txt` is written by tools/record_ruby_names.rb: a line holds an owner, a kind and names.
"""

from __future__ import annotations

import os
from functools import cache, lru_cache


@cache
def _lines() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "real_ruby.txt"), encoding="utf-8") as file:
        return {key: f" {names} " for key, _, names in (line.rstrip().partition("\t") for line in file)}


@lru_cache(maxsize=4096)  # each call that `method_missing` answers asks about every ancestor
def has_method(owner: str, kind: str, name: str) -> bool:
    """`kind` is "public", "private" or "singleton"."""
    return f" {name} " in _lines().get(f"{owner} {kind}", "")


def has_constant(owner: str, name: str) -> bool:
    return f" {name} " in _lines().get(f"{owner} constants", "")


def has_library(feature: str) -> bool:
    return f" {feature} " in _lines()["Kernel libraries"]
