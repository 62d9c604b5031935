"""The account of a lookup that `trueup lookup --explain` prints."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trueup.model.values import Json, Value
from trueup.puppet.hiera.keys import NOT_FOUND

_NO_STEP = contextlib.nullcontext()


class Step(NamedTuple):
    text: str
    value: Value
    steps: list[Step]


class Observer:
    """Hears how a lookup goes, and keeps nothing."""

    is_listening = False

    def step(self, text: str) -> contextlib.AbstractContextManager[None]:
        """What is heard inside the `with` block is part of this step."""
        return _NO_STEP

    def note(self, text: str, value: Value = NOT_FOUND) -> None:
        pass


class Explanation(Observer):
    is_listening = True

    def __init__(self) -> None:
        self._open: list[list[Step]] = [[]]

    @contextlib.contextmanager
    def step(self, text: str) -> Iterator[None]:
        self.note(text)
        self._open.append(self._open[-1][-1].steps)
        try:
            yield
        finally:
            self._open.pop()

    def note(self, text: str, value: Value = NOT_FOUND) -> None:
        self._open[-1].append(Step(text, value, []))

    def lines(self, show: Callable[[Value], str]) -> Iterator[str]:
        def walk(steps: list[Step], indent: str) -> Iterator[str]:
            for text, value, inner in steps:
                yield f"{indent}{text}" if value is NOT_FOUND else f"{indent}{text}: {show(value)}"
                yield from walk(inner, indent + "  ")

        return walk(self._open[0], "")

    def to_json(self, convert: Callable[[Value], Json]) -> Json:
        def entry(step: Step) -> Json:
            value = {} if step.value is NOT_FOUND else {"value": convert(step.value)}
            inner = {"steps": [entry(each) for each in step.steps]} if step.steps else {}
            return {"text": step.text, **value, **inner}

        return [entry(step) for step in self._open[0]]
