"""The base of every module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from trueup.ansible.modules.arguments import Argument, Secret, parse_arguments
from trueup.ansible.modules.task import Task
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json


class Module:
    """Subclass this and declare arguments. The docstring is the module's entry in the manual."""

    declared: ClassVar[Mapping[str, Argument[Any]]] = {}
    exclusive: ClassVar[Sequence[Sequence[str]]] = ()  # of each set of arguments, at most one may be given
    checks: ClassVar[bool] = True  # otherwise, check mode skips it
    delegates: ClassVar[bool] = False  # whether it hands the arguments that it does not know to another

    def __init_subclass__(cls, more: Mapping[str, Argument[Any]] = {}) -> None:
        """`more` are arguments that are too many and too alike to be attributes."""
        for name, argument in more.items():
            argument.name = name
        members = (each for base in reversed(cls.__mro__) for each in vars(base).values())
        cls.declared = {each.name: each for each in (*members, *more.values()) if isinstance(each, Argument)}

    def __init__(self, task: Task, given: Mapping[str, Json]) -> None:
        self.task = task
        self.result = task.result
        self.values = parse_arguments(self.declared, given)
        task.redactor.learn(
            [self.values[name] for name, each in self.declared.items() if each.kind is Secret]
        )
        for names in self.exclusive:
            if sum(self.values[name] != self.declared[name].default for name in names) > 1:
                raise TrueupError(f"only one of these arguments may be given: {', '.join(names)}")

    def need_one_of(self, *names: str) -> None:
        if all(self.values[name] is None for name in names):
            raise TrueupError(f"one of these arguments is required: {', '.join(names)}")

    def run(self) -> None:
        """Fills in `result`. Raises TrueupError or OSError to fail the task."""
        raise NotImplementedError
