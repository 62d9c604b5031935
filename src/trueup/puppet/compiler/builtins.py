"""The built-in functions that work on the catalog, on scopes or on the flow of control."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NoReturn

from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Deferred, Value
from trueup.puppet.compiler import templates
from trueup.puppet.compiler.collectors import Realization
from trueup.puppet.compiler.declaring import declare_resources, include_classes
from trueup.puppet.compiler.resources import add_tags
from trueup.puppet.compiler.statements import attribute_hash, own_relationships
from trueup.puppet.context import MISSING, BreakIteration, Lambda
from trueup.puppet.evaluator.calls import Next, Return
from trueup.puppet.evaluator.code import Site
from trueup.puppet.evaluator.places import current_location
from trueup.puppet.evaluator.runtime import dotted_keys
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.types.base import TypeType
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import CatalogEntryType, ClassType, ResourceType
from trueup.puppet.types.text import interpolate

Builtin = Callable[[Scope, Sequence[Value], Lambda | None], Value]


def include(scope: Scope, *classes: Value) -> list[ClassType]:
    names = _class_names(classes)
    include_classes(scope, names)
    return list(map(ClassType, names))


def contain(scope: Scope, *classes: Value) -> list[ClassType]:
    names = _class_names(classes)
    for resource in include_classes(scope, names):
        scope.run.catalog.contain(scope.container.resource, resource)
    return list(map(ClassType, names))


def require(scope: Scope, *classes: Value) -> list[ClassType]:
    references = include(scope, *classes)
    parameters = scope.container.resource.parameters
    if references:
        earlier = [item for item in flatten([parameters.get("require")]) if item is not None]
        parameters["require"] = earlier + references
    return references


def _class_names(values: Sequence[Value]) -> list[str]:
    names = []
    for value in flatten(values):
        match value:
            case (
                str(name) | ClassType(class_name=str(name)) | ResourceType(type_name="Class", title=str(name))
            ) if name:
                names.append(name.lower().removeprefix("::"))
            case _:
                given = "an empty String" if value == "" else type_name(value)
                raise TrueupError(f"expected the name of a class, got {given}")
    return names


def realize(scope: Scope, *references: Value) -> None:
    try:
        refs = [
            reference.ref if isinstance(reference, CatalogEntryType) else Ref.parse(interpolate(reference))
            for reference in flatten(references)
        ]
    except FormatError as error:
        raise TrueupError(f"realize(): {error.message}") from error
    scope.run.collectors.append(Realization(scope, refs, current_location(with_column=False)))


def create_resources(scope: Scope, kind: Value, instances: Value, defaults: Value = MISSING) -> list[Value]:
    defaults = {} if defaults is MISSING else defaults
    if not (isinstance(kind, str) and isinstance(instances, dict) and isinstance(defaults, dict)):
        raise TrueupError(
            "create_resources() takes a type's name, a Hash of resources, and perhaps a Hash of defaults"
        )
    name = kind.removeprefix("@").removeprefix("@")
    form, name = kind.removesuffix(name), name.lower()
    if form and name == "class":
        raise TrueupError("a class cannot be virtual or exported")
    location = current_location(with_column=False)
    site = location and Site(location)
    shared = own_relationships(scope, dict(attribute_hash(defaults)))
    references: list[Value] = []
    for title, given in instances.items():
        attributes = shared | own_relationships(scope, dict(attribute_hash(given)))
        names = title if isinstance(title, list) else [title]
        references += declare_resources(scope, name, names, attributes, site, form)
    return references


def defined(scope: Scope, *things: Value) -> bool:
    return any(_is_defined(scope, thing) for thing in things)


def _is_defined(scope: Scope, thing: Value) -> bool:
    match thing:
        case str() if thing.startswith("$"):
            return scope.peek(thing[1:])[0] is not MISSING
        case str():
            return thing == "main" or _is_resource_type(scope, thing) or scope.class_exists(thing)
        case ResourceType(type_name=str(name), title=None):
            return _is_resource_type(scope, name)
        case ResourceType(type_name=str()) | ClassType(class_name=str()):
            return scope.run.catalog.find(thing.ref) is not None
        case TypeType(inner=ClassType(class_name=str(name))):
            return scope.class_exists(name)
        case TypeType(inner=ResourceType() as inner):
            return _is_defined(scope, inner)
    raise TrueupError(f"defined() takes a name or a reference, got {type_name(thing)}")


def _is_resource_type(scope: Scope, name: str) -> bool:
    return (name.isidentifier() and scope.find_resource_type(name) is not None) or scope.is_defined_type(name)


def tag(scope: Scope, *tags: Value) -> None:
    add_tags(scope.container.resource.tags, list(tags))
    scope.run.catalog.note_new_tags(scope.container)


def tagged(scope: Scope, *tags: Value) -> bool:
    present = scope.run.catalog.tags | scope.container.resource.all_tags()
    return all(interpolate(each).lower() in present for each in tags)


def getvar(scope: Scope, arguments: Sequence[Value], block: Lambda | None) -> Value:
    _check_count("getvar", arguments, 1, 2)
    path, default = [*arguments, None][:2]
    name, _, rest = path.partition(".") if isinstance(path, str) else ("", "", "")
    if not _is_variable_name(name):
        raise TrueupError("getvar() takes a String that starts with the name of a variable")
    value = scope.variable_at(name, dotted_keys(rest))
    if value is MISSING:
        return default
    if rest or block:
        return scope.call("get", [value, rest, default], block)
    return default if value is None else value


@lru_cache(maxsize=1024)
def _is_variable_name(name: str) -> bool:
    return re.fullmatch(r"(?:::)?(?:[a-z]\w*::)*[a-z_]\w*", name, re.ASCII) is not None


def call(scope: Scope, arguments: Sequence[Value], block: Lambda | None) -> Value:
    match arguments:
        case [Deferred() as deferred]:
            return resolve_deferred(scope, deferred)
        case [str(name), *rest]:
            return scope.call(name, rest, block)
    raise TrueupError("call() takes the name of a function and its arguments, or a Deferred")


def resolve_deferred(scope: Scope, value: Value) -> Value:
    if isinstance(value, Deferred):
        arguments = resolve_deferred(scope, value.arguments)
        if value.name.startswith("$"):
            return scope.call("dig", [scope.top.read(value.name[1:]), *arguments])
        return scope.call(value.name, arguments)
    if isinstance(value, list):
        return [resolve_deferred(scope, item) for item in value]
    if isinstance(value, dict):
        return {key: resolve_deferred(scope, item) for key, item in value.items()}
    return value


def puppetdb_query(scope: Scope, query: Value) -> Value:
    return scope.recorder.query(query)


def _break(_scope: Scope) -> NoReturn:
    raise BreakIteration


def _next(_scope: Scope, value: Value = None) -> NoReturn:
    raise Next(value)


def _return(_scope: Scope, value: Value = None) -> NoReturn:
    raise Return(value)


def _import(_scope: Scope, *_files: Value) -> NoReturn:
    raise TrueupError("'import' no longer exists", hint="use modules, or make the main manifest a folder")


def _check_count(name: str, arguments: Sequence[Value], fewest: int, most: int | None) -> None:
    if len(arguments) < fewest or (most is not None and len(arguments) > most):
        wanted = f"at least {fewest}" if most is None else fewest if fewest == most else f"{fewest} to {most}"
        raise TrueupError(
            f"{name}() expects {wanted} argument{'' if most == 1 else 's'}, got {len(arguments)}"
        )


def _without_lambda(function: Callable[..., Value], fewest: int, most: int | None) -> tuple[str, Builtin]:
    name = function.__name__.removeprefix("_")

    def checked(scope: Scope, arguments: Sequence[Value], block: Lambda | None) -> Value:
        _check_count(name, arguments, fewest, most)
        if block is not None:
            raise TrueupError(f"{name}() does not take a lambda")
        return function(scope, *arguments)

    return name, checked


FUNCTIONS: dict[str, Builtin] = dict(
    [
        ("call", call),
        ("getvar", getvar),
        _without_lambda(include, 0, None),
        _without_lambda(contain, 0, None),
        _without_lambda(require, 0, None),
        _without_lambda(realize, 1, None),
        _without_lambda(create_resources, 2, 3),
        _without_lambda(defined, 1, None),
        _without_lambda(tag, 1, None),
        _without_lambda(tagged, 1, None),
        _without_lambda(puppetdb_query, 1, 1),
        _without_lambda(templates.epp, 1, 2),
        _without_lambda(templates.inline_epp, 1, 2),
        _without_lambda(_break, 0, 0),
        _without_lambda(_next, 0, 1),
        _without_lambda(_return, 0, 1),
        _without_lambda(_import, 0, None),
    ]
)
