"""The settings of a compiler."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Literal, NamedTuple

Strictness = Literal["off", "warning", "error"]


class Limits(NamedTuple):
    """How much one compile may use before it is refused."""

    seconds: float = 30.0  # of processor time
    call_depth: int = 200  # functions, lambdas, templates and classes within one another
    iterations: int = 5_000_000  # calls of lambdas and functions written in Puppet
    ruby_steps: int = 10_000_000  # calls of methods and blocks, and turns of loops
    resources: int = 500_000
    collection_size: int = 1_000_000  # entries of one array or hash that code makes
    string_size: int = 64 * 1024 * 1024


class CompileOptions(NamedTuple):
    strict: Strictness = "error"
    hiera_config: str | None = None  # the global layer's hiera.yaml
    cache_dir: str | None = None  # where compiled code is kept; None keeps it in memory only
    storeconfigs: bool = False  # whether exported resources are collected and `$settings::storeconfigs` holds
    decrypts: bool = True  # or else each eyaml value has a stand-in, and no key is read
    limits: Limits = Limits()
    is_hidden: Callable[[str], bool] | None = None  # says where a sandbox makes what exists look absent


def default_cache_dir() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(base, "trueup", "code")
