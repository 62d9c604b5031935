"""Modules' facts in Ruby, from `lib/facter`. The interpreter is started only if there are any."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from trueup.facts.collection import Facts
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.rubynode.surroundings import Surroundings

if TYPE_CHECKING:
    from trueup.puppet.rubynode.interpreter import NodeRuby


class RubyFacts:
    """A source for `Facts`. Only running the files tells which facts they add."""

    def __init__(self, surroundings: Surroundings, interpreter: Callable[[], NodeRuby]) -> None:
        self._surroundings = surroundings
        self._interpreter = interpreter
        self._is_loading = False

    def __call__(self, facts: Facts, name: str | None) -> None:
        """A known fact, or one that a file reads as it loads, needs only the files that plainly add it."""
        was_loading = self._is_loading
        needs_all = not was_loading and not (name and ("." in name or facts.is_offered(name)))
        self._is_loading = True
        try:
            for path in list(self._waiting):
                if path in self._waiting and (needs_all or name in self._waiting[path]):
                    del self._waiting[path]
                    self._load(facts, path)
        finally:
            self._is_loading = was_loading

    @cached_property
    def _waiting(self) -> dict[str, list[str]]:
        return {path: names_added_by(path) for path in self._surroundings.files_in("facter").values()}

    def _load(self, facts: Facts, path: str) -> None:
        rt = self._interpreter()
        try:
            with rt.limited(facts.time_limit):
                rt.require(path)
        except TrueupError as error:
            message = f"these facts cannot be loaded: {error.message}"
            facts.warn(Diagnostic(message, error.location or Location(path), "warning"))


def resolve_fact(rt: NodeRuby, resolution: Value, seconds: float, facts: Facts) -> Value:
    with rt.limited(seconds):
        return rt.ask(resolution, "plain_value")


def names_added_by(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return re.findall(r"""facter\.(?:add|define_fact)[\s(:'"]+([\w.-]+)""", file.read().lower())
    except OSError:
        return []
