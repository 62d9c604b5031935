"""The embedding interface: one Interpreter is one Ruby process."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from trueup.ruby.methods import Builtin
from trueup.ruby.runtime import Limits, Runtime
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World


class Interpreter(Runtime):
    def __init__(
        self,
        cache: CodeCache,
        world: World,
        *,
        limits: Limits = Limits(),
        classes: Mapping[str, Builtin] | None = None,
        require_hook: Callable[[Interpreter, str], bool] | None = None,
    ) -> None:
        super().__init__(world, limits, classes or {})
