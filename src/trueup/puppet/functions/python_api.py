"""What the author of a function in Python sees: `function` and `Compile`, both exported by `trueup.api`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from trueup.puppet.context import MISSING, Context
from trueup.puppet.functions.navigation import navigate
from trueup.puppet.hiera.keys import split_key
from trueup.puppet.types.keys import copied
from trueup.puppet.types.values import Value
from trueup.ruby.formats.text import from_bytes


class DeclaredFunction(NamedTuple):
    run: Callable[..., Value]
    parameters: tuple[str, ...]
    returns: str
    pure: bool


def function(
    *parameters: str, returns: str = "RichData", pure: bool = False
) -> Callable[[Callable[..., Value]], DeclaredFunction]:
    """Declare a Puppet function, with a Puppet type for each parameter.

    A type that ends in `?` may be left out, and one that ends in `*` repeats. A last entry `&` asks for a
    lambda (`&?` allows one), which arrives as `block`. A first parameter named `compile` gets a Compile.
    `pure` promises that the function reads nothing but its arguments and that Compile, so that catalogs
    which use it can be cached.
    """
    return lambda run: DeclaredFunction(run, parameters, returns, pure)


class Compile:
    """The compile that a function was called in. All that is read through it is recorded."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    @property
    def node(self) -> str:
        """The name of the node."""
        return self._ctx.node_name

    def fact(self, path: str) -> Value:
        """The fact at a dotted path such as `os.release.major`, or None."""
        name, keys = split_key(path)
        return copied(navigate(self._ctx.variable_at("facts", [name, *keys]), path))

    def variable(self, name: str) -> Value:
        """The value of `$name` where the function was called, or None."""
        value = self._ctx.variable(name)
        return None if value is MISSING else copied(value)

    def call(self, name: str, *arguments: Value) -> Value:
        """Call any other function, such as `lookup` or `warning`."""
        return copied(self._ctx.call(name, copied(list(arguments))))

    def read_file(self, name: str) -> str | None:
        """The text of `MODULE/NAME` in that module's `files` folder, or at an absolute path; or None."""
        path = self._ctx.modules.find(name, "files")
        content = self._ctx.recorder.read_file(path) if path else None
        return None if content is None else from_bytes(content)
