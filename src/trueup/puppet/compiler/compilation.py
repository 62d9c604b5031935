"""One compile: its state, and the order in which its code is evaluated."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from trueup.model.diagnostics import Diagnostic, LimitError, Location, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.compiler import declaring
from trueup.puppet.compiler.catalog import DraftCatalog
from trueup.puppet.compiler.collectors import Collector, Imports, Realization
from trueup.puppet.compiler.definitions import Definitions
from trueup.puppet.compiler.function_table import FunctionTable
from trueup.puppet.compiler.memory import Memory
from trueup.puppet.compiler.messages import FAILURES, Messages
from trueup.puppet.compiler.overrides import Overrides
from trueup.puppet.compiler.relationships import Relationships
from trueup.puppet.compiler.resources import Container, Definition, Resource
from trueup.puppet.compiler.settings import settings_variables
from trueup.puppet.compiler.type_table import TypeTable
from trueup.puppet.context import MISSING
from trueup.puppet.environment import Environment
from trueup.puppet.evaluator.budget import Budget
from trueup.puppet.evaluator.calls import TypeChecks, evaluate_body
from trueup.puppet.evaluator.code import Constant, Routine, Unit
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.modules import Modules
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.recorder import Recorder
from trueup.puppet.resource_type import ResourceType

_MOST_ROUNDS = 1000
_STAGE = ResourceType("stage", frozenset({"name"}))


class Compilation:
    def __init__(
        self,
        environment: Environment,
        options: CompileOptions,
        memory: Memory,
        node: Node,
        recorder: Recorder,
        listener: Callable[[Diagnostic], None] | None,
    ) -> None:
        self.environment = environment
        self.options = options
        self.memory = memory
        self.node = node
        self.recorder = recorder
        self.budget = Budget(options.limits)
        self.messages = Messages(recorder, options.strict, listener)
        self.modules = Modules(environment, recorder)
        self.definitions = Definitions(self)
        self.functions = FunctionTable(self)
        self.types = TypeTable(self)
        self.type_checks: dict[Routine, TypeChecks] = {}
        self.services: dict[object, Any] = {}

        self.catalog = DraftCatalog(options.limits.resources)
        self.overrides = Overrides(self)
        self.relationships = Relationships(self.catalog)
        self.collectors: list[Collector | Realization] = []
        self.imports = Imports()
        self.types_with_defaults: set[str] = set()
        self.scopes: dict[Definition, Scope] = {}  # of the classes and nodes that have been evaluated
        self.is_supervised = False
        self.working_on: Location | None = None  # the place to blame when no code is running
        self.top = self._start_catalog()

    @contextlib.contextmanager
    def supervised(self) -> Iterator[None]:
        """Run code under a fresh budget, and turn whatever ends it early into an error for a person."""
        self.is_supervised = True
        try:
            with self.budget.watchdog():
                yield
        except FAILURES as failure:
            error = self.messages.explain(failure, self.working_on)
            if error is failure:
                raise
            raise error from None
        finally:
            self.is_supervised = False

    def evaluate(self, main: list[Unit]) -> None:
        for unit in main:
            evaluate_body(unit.main, self.top, ())
        scope = self._evaluate_node()
        self._declare_classified_classes(scope)
        for _ in range(_MOST_ROUNDS):
            collected = self._collect()
            if not self._evaluate_declared() and not collected:
                self.working_on = None
                return
        raise LimitError(f"defined types declare one another deeper than the limit of {_MOST_ROUNDS}")

    def release(self) -> None:
        """Ends its use. All its parts refer back to it, so only a search for cycles would free them."""
        vars(self).clear()

    def class_variable(self, class_name: str, name: str) -> Value:
        """`$class_name::name`, from that class or one that it inherits from."""
        definition = self.definitions.loaded(class_name.lower())
        while definition in self.scopes:
            variables = self.scopes[definition].variables
            if name in variables:
                return variables[name]
            definition = definition.parent
        return MISSING

    def hint_for_variable(self, name: str) -> str:
        class_name = name.removeprefix("::").rpartition("::")[0]
        if class_name and self.definitions.loaded(class_name) not in self.scopes:
            return f"the class {class_name} has not been evaluated"
        return "--strict warning treats an unknown variable as undef"

    def _start_catalog(self) -> Scope:
        """Every catalog begins with Stage[main], Class[Settings] and Class[main]."""
        main = Definition(_empty_class(""), "")
        resource = Resource(Ref("Class", "main"), main, {"name": "main"}, main)
        resource.tags = {"class": None}
        container = Container(resource, main, None)
        top = Scope(self, container, None, {"module_name": "", "title": "main", "name": "main"})
        container.global_scope = top

        stage = Resource(Ref("Stage", "main"), _STAGE, {"name": "main"}, main)
        stage.tags = {"stage": None}
        definition = self.definitions.add(_empty_class("settings"), "")
        settings = Resource(Ref("Class", "Settings"), definition, {}, main)
        self.scopes[definition] = Scope(
            self, container, top, settings_variables(self.environment, self.options)
        )
        for first in (stage, settings, resource):
            self.catalog.add(first, container)
        for class_resource in (settings, resource):
            class_resource.is_evaluated = True
            self.catalog.contain(stage, class_resource)
        for name in (*self.node.classes, "settings"):
            self.catalog.add_class(name)
        return top

    def _evaluate_node(self) -> Scope:
        found = self.definitions.node_for(self.node.name)
        if found is None:
            return self.top
        definition, match = found
        declaring.evaluate(self, declaring.ensure_declared(self.top, definition), match)
        return self.scopes[definition]

    def _declare_classified_classes(self, scope: Scope) -> None:
        classes = [
            (self.definitions.required_class(name), given) for name, given in self.node.classes.items()
        ]
        for definition, given in classes:
            if given:
                declaring.declare_unevaluated(scope, definition, dict(given), None)
        for definition, _ in classes:
            declaring.ensure_declared(scope, definition)

    def _collect(self) -> bool:
        found = False
        for collector in self.collectors:
            self.working_on = collector.location
            found |= collector.collect()
        self.collectors = [each for each in self.collectors if isinstance(each, Collector) or each.missing]
        return found

    def _evaluate_declared(self) -> bool:
        waiting = [resource for resource in self.catalog.unevaluated if not resource.is_evaluated]
        self.catalog.unevaluated = [resource for resource in waiting if resource.virtual]
        ready = [resource for resource in waiting if not resource.virtual]
        for resource in ready:
            self.working_on = resource.location
            declaring.evaluate(self, resource)
        return bool(ready)

    def check_realized(self) -> None:
        for collector in self.collectors:
            if isinstance(collector, Realization):
                missing = ", ".join(map(str, collector.missing))
                raise TrueupError(f"cannot realize what is not declared: {missing}", collector.location)


def _empty_class(name: str) -> Routine:
    return Routine("class", name, Location("built in"), (), Constant(None))
