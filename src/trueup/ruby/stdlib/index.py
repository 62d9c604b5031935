"""The libraries that we have. Their classes need no `require`, as in a process that has loaded them all."""

from __future__ import annotations

from functools import cache

from trueup.ruby.core.index import CORE_CLASSES
from trueup.ruby.kernel.index import KERNEL_CLASSES
from trueup.ruby.methods import Builtin

NATIVE_FEATURES = frozenset({"erb", "English"})
RUBY_FEATURES: dict[str, str] = {}
RUBY_CONSTANTS: dict[str, str] = {}


@cache
def with_libraries() -> dict[str, Builtin]:
    """Every built-in class."""
    return {**KERNEL_CLASSES, **CORE_CLASSES, "ERB": Builtin("Object", (".stdlib.erb:ERB",))}
