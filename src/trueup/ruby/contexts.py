"""Where running code stands: its lexical modules, its method, and its variables."""

from __future__ import annotations

from collections.abc import Iterator
from types import CellType

from trueup.ruby.methods import PUBLIC
from trueup.ruby.modules import RModule
from trueup.ruby.values import Proc, RObject, Value

MODULE_FUNCTION = "module_function"


class Nesting:
    """The `class` and `module` bodies around some code, innermost first. The last is Object's."""

    __slots__ = ("module", "parent")

    def __init__(self, module: RModule, parent: Nesting | None) -> None:
        self.module = module
        self.parent = parent

    def modules(self) -> Iterator[RModule]:
        nesting = self
        while nesting.parent:
            yield nesting.module
            nesting = nesting.parent


class Context:
    """The `cx` of compiled code."""

    method_name: str | None = None
    owner: RModule | None = None  # of the running method
    visibility = PUBLIC  # that `def` gives here; may also be MODULE_FUNCTION
    _receiver: Value = None

    def __init__(self, nesting: Nesting, definee: RModule | None) -> None:
        self.nesting = nesting
        self._definee = definee

    def definee(self) -> RModule:
        """Where `def` puts its method."""
        return self._definee or self.nesting.module.runtime.singleton_class(self._receiver)

    def defines_in(self, module: RModule) -> bool:
        return self._definee is module

    def inside(self, module: RModule) -> Context:
        return Context(Nesting(module, self.nesting), module)

    def for_method(self, name: str, owner: RModule | None) -> Context:
        context = Context(self.nesting, self._definee or owner or self.definee())
        context.method_name = name
        context.owner = owner or self.definee()
        return context

    def evaluating(self, receiver: Value, definee: RModule | None = None) -> Context:
        """For a block under `class_eval`, or without a definee, under `instance_eval`."""
        context = Context(self.nesting, definee)
        context._receiver = receiver
        context.method_name, context.owner = self.method_name, self.owner
        return context


class Binding(RObject):
    class_name = "Binding"

    def __init__(
        self,
        receiver: Value,
        context: Context,
        block: Proc | None,
        cells: dict[str, CellType],
        match_slot: list[Value] | None = None,
    ) -> None:
        self.receiver = receiver
        self.context = context
        self.block = block
        self.cells = cells
        self.match_slot = match_slot or [None]

    def cell(self, name: str) -> CellType:
        if name not in self.cells:
            self.cells[name] = CellType(None)
        return self.cells[name]

    def duplicate(self) -> Binding:
        return Binding(self.receiver, self.context, self.block, dict(self.cells), self.match_slot)
