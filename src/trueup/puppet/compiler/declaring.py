"""Puts resources, classes and nodes into the catalog, and evaluates those that have code."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref, capitalize_name
from trueup.model.values import Value
from trueup.puppet.compiler.passed_references import CHANGEABLE, as_passed
from trueup.puppet.compiler.resources import Container, Definition, Resource
from trueup.puppet.evaluator.calls import apply_defaults, check_by_name, evaluate_body
from trueup.puppet.evaluator.code import Site
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.resource_type import METAPARAMETERS, ResourceType
from trueup.puppet.types.references import CatalogEntryType, ClassType
from trueup.puppet.types.references import ResourceType as Reference
from trueup.puppet.types.text import interpolate

if TYPE_CHECKING:
    from trueup.puppet.compiler.compilation import Compilation

UNDECLARED_PARAMETERS = METAPARAMETERS | {"name"}  # every class and defined type takes these


def declare_resources(
    scope: Scope,
    type_name: str,
    titles: Sequence[Value],
    parameters: dict[str, Value],
    site: Site | None,
    form: str,
) -> list[CatalogEntryType]:
    run = scope.run
    if type_name == "class":
        return [_declare_class(scope, interpolate(title), dict(parameters), site) for title in titles]
    resource_type = run.definitions.resource_type(type_name)
    reference_name = capitalize_name(type_name)
    if form == "@@" and not run.options.storeconfigs:
        scope.log(
            "warning", "exported resources reach no other node without a server that stores them", once=True
        )
    references: list[CatalogEntryType] = []
    for title in titles:
        text = title if type(title) is str else interpolate(title)
        resource = add_resource(scope, Ref(reference_name, text), resource_type, dict(parameters), site, form)
        if not isinstance(title, str):
            resource.given_title = title
            resource.tags.pop(text, None)
        references.append(Reference(reference_name, text))
    return references


def add_resource(
    scope: Scope,
    ref: Ref,
    resource_type: ResourceType | Definition,
    parameters: dict[str, Value],
    site: Site | None,
    form: str = "",
) -> Resource:
    container = scope.container
    resource = Resource(ref, resource_type, parameters, container.definition, site, form)
    if ref.type in scope.run.types_with_defaults:
        resource.take_defaults(container.defaults_for(ref.type))
    scope.run.catalog.add(resource, container)
    return resource


def include_classes(scope: Scope, names: Iterable[str]) -> list[Resource]:
    """All are put in the catalog before any is evaluated, as in Puppet."""
    definitions = [scope.run.definitions.required_class(name) for name in names]
    resources = [ensure_declared(scope, definition) for definition in definitions]
    for resource in resources:
        _evaluate_from(scope, resource)
    return resources


def ensure_declared(scope: Scope, definition: Definition) -> Resource:
    """The resource of a class or a node, which is added, unevaluated, if it is not in the catalog."""
    return scope.run.catalog.find(_ref(definition)) or declare_unevaluated(scope, definition, {}, None)


def declare_unevaluated(
    scope: Scope, definition: Definition, parameters: dict[str, Value], site: Site | None
) -> Resource:
    run = scope.run
    if parent := run.definitions.parent_of(definition):
        ensure_declared(scope, parent)
    resource = Resource(_ref(definition), definition, parameters, scope.container.definition, site)
    run.catalog.tags |= resource.tags
    run.catalog.add(resource, scope.container)
    return resource


def evaluate(run: Compilation, resource: Resource, match: Value = None) -> None:
    """Run the code of a class, a defined resource or a node, unless that has begun already."""
    definition = resource.type
    if resource.is_evaluated or not isinstance(definition, Definition):
        return
    resource.is_evaluated = True
    resource.tags |= resource.container.resource.tags
    scope = _new_scope(run, resource, definition)
    if definition.routine.kind != "define":
        run.catalog.add_class(definition.name)
    _bind_parameters(scope, resource, definition)
    if definition.routine.kind == "class":
        _place_in_stage(run, resource)
    run.catalog.note_change(resource)
    scope.match = match or (scope.outer and scope.outer.match)
    evaluate_body(definition.routine, scope)
    scope.match = None


def _evaluate_from(scope: Scope, resource: Resource) -> None:
    """A class that is declared in a lambda of the node or the top scope sees that lambda's variables."""
    container = scope.container
    before, container.declaring_scope = container.declaring_scope, scope
    try:
        evaluate(scope.run, resource)
    finally:
        container.declaring_scope = before


def _ref(definition: Definition) -> Ref:
    if definition.routine.kind == "node":
        return Ref("Node", definition.name)
    return Ref("Class", capitalize_name(definition.name))


def _declare_class(scope: Scope, title: str, parameters: dict[str, Value], site: Site | None) -> ClassType:
    definition = scope.run.definitions.required_class(title)
    _evaluate_from(scope, declare_unevaluated(scope, definition, parameters, site))
    return ClassType(definition.name)


def _new_scope(run: Compilation, resource: Resource, definition: Definition) -> Scope:
    parent = resource.container
    outer = parent.global_scope.container.declaring_scope or parent.global_scope
    if definition.parent and (inherited := run.catalog.find(_ref(definition.parent))):
        evaluate(run, inherited)
        if definition.parent not in run.scopes:
            raise TrueupError(f"{resource.ref} is needed by {inherited.ref}, from which it inherits")
        outer = run.scopes[definition.parent]
        parent = outer.container
    container = Container(resource, definition, parent)
    scope = Scope(run, container, outer, {})
    container.global_scope = scope if definition.routine.kind == "node" else parent.global_scope
    return scope


def _bind_parameters(scope: Scope, resource: Resource, definition: Definition) -> None:
    routine, parameters, variables = definition.routine, resource.parameters, scope.variables
    assert scope.container.parent
    variables["module_name"] = definition.module
    variables["caller_module_name"] = scope.container.parent.definition.module
    title, name = resource.given_title, parameters.get("name")
    if routine.kind == "class":
        _look_up_parameters(scope, resource, definition)
        title, name = definition.name, name and interpolate(name).lower()
    variables["title"] = title
    variables["name"] = title if name is None or name is False else name
    if routine.kind != "define":
        scope.run.scopes[definition] = scope
    values = dict(parameters)
    values.pop("name", None)
    variables |= values
    defaults = apply_defaults(routine, scope)
    resource.set_all(defaults)
    values |= defaults
    for given, value in values.items():
        if type(value) in CHANGEABLE:
            variables[given] = values[given] = as_passed(value)
    check_by_name(routine, scope, values, resource.ref, UNDECLARED_PARAMETERS)


def _look_up_parameters(scope: Scope, resource: Resource, definition: Definition) -> None:
    unset = [name for name in definition.routine.names if resource.parameters.get(name) is None]
    if not unset:
        return
    from trueup.puppet.hiera.parameters import lookup_parameters  # many manifests need no Hiera

    for name, value in lookup_parameters(scope, definition.name, unset):
        if value is not None or name in definition.routine.required:
            resource.set(name, value)


def _place_in_stage(run: Compilation, resource: Resource) -> None:
    name = resource.parameters.get("stage") or resource.container.resource.parameters.get("stage") or "main"
    stage = run.catalog.find(Ref("Stage", interpolate(name)))
    if stage is None:
        raise TrueupError(
            f"{resource.ref} is to run in the stage '{interpolate(name)}', which is not declared"
        )
    if stage.ref.title != "main" and not resource.parameters.get("stage"):
        resource.parameters["stage"] = stage.ref.title
    run.catalog.contain(stage, resource)
