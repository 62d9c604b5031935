"""Turns a catalog's declarations into checked resources, and finds them by any of their names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.engine.nodes import Step, Vertex
from trueup.engine.redaction import Redactor
from trueup.engine.settings import Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError, UnsupportedError, reason_of
from trueup.model.values import Deferred, Sensitive, Value, unwrapped, walk
from trueup.resources.context import Context
from trueup.resources.kinds import flatten
from trueup.resources.registry import builtin_type
from trueup.resources.resource import METAPARAMETERS, InvalidResource, Resource, StandIn

ALREADY_BUILT = "built resource"  # the parameter in which a dialect hands over what it has converged
_CONTAINER_TYPES = frozenset({"Class", "Stage", "Node"})
_PLAIN_TYPES = frozenset({str, bool, int})
_GENERATED_INHERITS = METAPARAMETERS - {"alias", "audit"}


class Container(NamedTuple):
    start: Vertex
    end: Vertex


class Inventory:
    def __init__(self, catalog: Catalog, services: Services, redactor: Redactor) -> None:
        self.catalog = catalog
        self.members: list[Step | Container] = []  # in manifest order
        self.generated: list[tuple[Step, Step]] = []  # (parent, child)
        self._services = services
        self._redactor = redactor
        self._types: dict[str, type[Resource] | None] = {}
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        self._by_name: dict[tuple[str, Value], Step | Container] = {}  # by type and title, alias or identity
        self._stand_ins: dict[tuple[str, Value], Step] = {}
        self._title_identities: dict[tuple[str, str], Value] = {}  # the same misses recur for each resource

    def load(self) -> None:
        for declaration in self.catalog.resources:
            try:
                self.members.append(self._admit(declaration))
            except Exception as error:
                raise blame(declaration, error) from error

    def generate(self, context: Context) -> None:
        """Lets each resource add others, which take their place in the order next to it."""
        declared, self.members = self.members, []
        for member in declared:
            if isinstance(member, Step) and type(member.resource).generate is not Resource.generate:
                self.members += self._with_offspring(member, context)
            else:
                self.members.append(member)

    def check(self, context: Context) -> None:
        for steps in self._steps.values():
            for step in steps:
                try:
                    step.resource.check(context)
                except Exception as error:
                    raise blame(step.declaration, error) from error

    def type_named(self, name: str) -> type[Resource] | None:
        if name not in self._types:
            find_type = self._services.find_type
            self._types[name] = builtin_type(name) or (find_type(name) if find_type else None)
        return self._types[name]

    def member(self, type_name: str, title: str) -> Step | Container | None:
        """`type_name` is in lower case."""
        key = (type_name, title)
        if key not in self._by_name and (declared := self._types.get(type_name)):
            if key not in self._title_identities:
                self._title_identities[key] = _identity_in_title(declared, title)
            key = (type_name, self._title_identities[key])
        return self._by_name.get(key) or self._stand_ins.get(key)

    def steps_of(self, type_name: str) -> Sequence[Step]:
        return self._steps.get(type_name, ())

    def step_of(self, resource: Resource) -> Step | None:
        member = self._by_name.get((resource.type_name, resource.title))
        return member if isinstance(member, Step) and member.resource is resource else None

    def resolve_deferred(self, step: Step) -> None:
        """Calls the step's Deferred functions, once, and builds its resource anew."""
        if not step.deferred:
            return
        declaration = step.declaration
        parameters = {**declaration.parameters}
        for name in step.deferred:
            parameters[name] = self._call_deferred(parameters[name])
        resource, _ = self._build(type(step.resource), declaration, parameters)
        resource.declaration = declaration
        step.resource, step.deferred = resource, ()

    def _admit(self, declaration: CatalogResource) -> Step | Container:
        ref = declaration.ref
        if isinstance(built := declaration.parameters.get(ALREADY_BUILT), Resource):
            self._redactor.learn_from(built)
            step = Step(declaration, built)
            self._register(step, declaration, [ref.title])
            return step
        is_container = ref.type in _CONTAINER_TYPES or declaration.kind == "defined_type"
        declared = None if is_container else self.type_named(ref.type.lower())
        if declared is not None:
            step = Step(declaration, *self._build(declared, declaration, declaration.parameters))
            self._register_step(step)
            return step
        if not is_container and declaration.kind == "compilable_type":
            raise UnsupportedError(f"there is no resource type {ref.type.lower()} on this node")
        self._sort_parameters(declaration, declaration.parameters)
        container = Container(Vertex(declaration), Vertex(declaration))
        self._register(container, declaration, [ref.title])
        return container

    def _build(
        self, declared: type[Resource], declaration: CatalogResource, parameters: dict[str, Value]
    ) -> tuple[Resource, Sequence[str]]:
        ready, sensitive, deferred = self._sort_parameters(declaration, parameters)
        resource = declared.build(declaration.ref.title, ready, sensitive)
        self._redactor.learn_from(resource)
        if not deferred:
            resource.validate()
        return resource, deferred

    def _sort_parameters(
        self, declaration: CatalogResource, parameters: dict[str, Value]
    ) -> tuple[dict[str, Value], frozenset[str], list[str]]:
        """The values that are ready, unwrapped; the names of the secret ones; and those of the deferred."""
        ready, sensitive, deferred = parameters, declaration.secret_parameters, []
        for name in sensitive:
            self._redactor.learn(parameters.get(name))
        for name, value in parameters.items():
            if type(value) in _PLAIN_TYPES:
                continue
            if self._redactor.learn_wrapped(value):
                ready, sensitive = {**ready, name: unwrapped(value)}, sensitive | {name}
            if any(isinstance(part, Deferred) for part in walk(value)):
                deferred.append(name)
        if deferred:
            ready = {name: value for name, value in ready.items() if name not in deferred}
        return ready, sensitive, deferred

    def _call_deferred(self, value: Value) -> Value:
        if isinstance(value, Deferred):
            if self._services.call_function is None:
                raise UnsupportedError(f"the Deferred function {value.name} cannot be called here")
            arguments = self._call_deferred(value.arguments)
            result = self._services.call_function(value.name, arguments)
            return Sensitive(result) if self._redactor.learn_wrapped(arguments) else result
        if isinstance(value, Sensitive):
            return Sensitive(self._call_deferred(value.unwrap()))
        if isinstance(value, list):
            return [self._call_deferred(item) for item in value]
        if isinstance(value, dict):
            return {self._call_deferred(key): self._call_deferred(item) for key, item in value.items()}
        return value

    def _register_step(self, step: Step) -> None:
        resource = step.resource
        names = [resource.title]
        if resource.unique and resource.namevars:
            names.append(_identity_key(resource.identity()))
        self._register(step, step.declaration, names)
        self._steps[resource.type_name].append(step)
        for ref in resource.stands_for() if isinstance(resource, StandIn) else ():
            self._stand_ins[ref.type.lower(), ref.title] = step
            self.type_named(ref.type.lower())

    def _register(self, member: Step | Container, declaration: CatalogResource, names: list[Value]) -> None:
        type_name = declaration.ref.type.lower()
        if "alias" in declaration.parameters:
            names = names + flatten(declaration.parameters["alias"])
        for name in names:
            other = self._by_name.setdefault((type_name, name), member)
            if other is not member and isinstance(other, Step):
                place = f" ({other.declaration.location})" if other.declaration.location else ""
                raise InvalidResource(f"it manages the same thing as {other.key}{place}")

    def _with_offspring(self, member: Step, context: Context) -> Iterator[Step]:
        try:
            children = [self._adopt(member, resource) for resource in list(member.resource.generate(context))]
        except Exception as error:
            member.fault = f"could not generate its resources: {reason_of(error)}"
            children = []
        if not member.resource.generates_first:
            yield member
        for child in filter(None, children):
            yield from self._with_offspring(child, context)
        if member.resource.generates_first:
            yield member

    def _adopt(self, parent: Step, resource: Resource) -> Step | None:
        """A step for a generated resource, unless the catalog already has that resource."""
        existing = self.member(resource.type_name, resource.title)
        if isinstance(existing, Step):
            self.generated.append((parent, existing))
            return None
        child = parent.beget(resource, _GENERATED_INHERITS)
        self._redactor.learn_from(resource)
        self._types.setdefault(resource.type_name, type(resource))
        self._register_step(child)
        self.generated.append((parent, child))
        return child


def blame(declaration: CatalogResource, error: Exception) -> TrueupError:
    """The error, as one that names the resource and where it is declared."""
    if not isinstance(error, TrueupError):
        return TrueupError(f"{declaration.ref}: {reason_of(error)}", declaration.location)
    return TrueupError(f"{declaration.ref}: {error}", declaration.location, hint=error.hint)


def _identity_in_title(declared: type[Resource], title: str) -> Value:
    """So that `File[/etc/]` finds `/etc`, and one title can give several namevars."""
    try:
        parts = declared.parse_title(title)
    except InvalidResource:
        return None
    return _identity_key([parts.get(name) for name in declared.namevars])


def _identity_key(parts: Sequence[Value]) -> Value:
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else tuple(map(str, parts))
