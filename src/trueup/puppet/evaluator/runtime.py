"""The operations that generated code calls on, other than those that build the catalog."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Deferred, Sensitive, Value
from trueup.puppet.context import MISSING, Lambda
from trueup.puppet.evaluator.scope import Scope, extended
from trueup.puppet.types import arithmetic, operators
from trueup.puppet.types.access import access, member
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.text import interpolate, literal
from trueup.puppet.types.values import RichValue, as_joined


def refuse(message: str) -> NoReturn:
    raise TrueupError(message)


def no_option(subject: Value) -> NoReturn:
    raise TrueupError(f"no option of the selector matches {literal(subject)}", hint="add a default option")


def join(scope: Scope, parts: Sequence[Value]) -> str:
    try:
        text = "".join(parts)
    except TypeError:
        text = "".join([part if type(part) is str else interpolate(part) for part in parts])
    if len(text) > scope.run.budget.limits.string_size:
        scope.run.budget.check_size(text)
    return text if text.isascii() and parts and type(parts[0]) is str else as_joined(text, parts)


def render(scope: Scope, value: Value) -> None:
    scope.output.append(value if type(value) is str or isinstance(value, Sensitive) else interpolate(value))


def calculate(scope: Scope, operator: str, left: Value, right: Value) -> Value:
    result = arithmetic.BINARY[operator](left, right, scope.strict)
    scope.run.budget.check_size(result)
    return result


def negate(scope: Scope, value: Value) -> Value:
    return arithmetic.negate(value, scope.strict)


def index(scope: Scope, value: Value, keys: list[Value]) -> Value:
    if (isinstance(value, ResourceType) and value.title is not None) or (
        isinstance(value, ClassType) and value.class_name is not None
    ):
        values = [scope.run.catalog.parameter(value.ref, key) for key in operators.flatten(keys)]
        return values if len(keys) > 1 or isinstance(keys[0], list) else values[0]
    return access(value, keys, scope.strict)


def read_path(scope: Scope, name: str, keys: Sequence[Value]) -> Value:
    """`$name[key][key]`."""
    variables = scope.variables
    value = variables[name] if name in variables else scope.variable_at(name, keys)
    return _descend(scope, name, value, keys)


def _descend(scope: Scope, name: str, value: Value, keys: Sequence[Value]) -> Value:
    if value is MISSING:
        scope.unknown_variable(name)
        value = None
    for key in keys:
        value = value.get(key) if type(value) is dict and type(key) is str else index(scope, value, [key])
    return value


def sibling_parameter(scope: Scope, name: str) -> Value:
    if name not in scope.variables:
        raise TrueupError(f"this default uses the parameter ${name}, which has no value yet")
    return scope.variables[name]


def assign_each(scope: Scope, names: tuple[Value, ...], value: Value) -> Value:
    """`[$a, $b] = value`, from an array, a hash or a class."""
    if isinstance(value, dict):
        items = [value.get(name, MISSING) for name in names]
    elif isinstance(value, ClassType):
        items = [scope.variable(f"{value.class_name}::{name}") for name in names]
    else:
        items = value if isinstance(value, list) else [value]
        if len(items) != len(names):
            raise TrueupError(f"cannot assign {len(items)} values to {len(names)} variables")
    for name, item in zip(names, items, strict=True):
        if item is MISSING:
            raise TrueupError(f"there is no value named '{name}' to assign")
        if isinstance(name, tuple):
            assign_each(scope, name, item)
        else:
            scope.assign(name, item)
    return value


def call_method(scope: Scope, name: str, arguments: list[Value], block: Lambda | None) -> Value:
    if arguments and isinstance(arguments[0], (RichValue, Deferred)) and (own := member(arguments[0], name)):
        return own([*arguments[1:], block] if block else arguments[1:])
    return scope.run.functions[name](scope, arguments, block)


def call_navigating(
    scope: Scope,
    function: str,
    name: str,
    keys: Sequence[Value],
    arguments: list[Value],
    block: Lambda | None,
) -> Value:
    """`$name[key].dig(...)` or `.get(...)`, which use only the part of the variable that they lead to."""
    further = arguments if function == "dig" else dotted_keys(arguments[0]) if arguments else []
    start = _descend(scope, name, scope.variable_at(name, [*keys, *further]), keys)
    return call_method(scope, function, [start, *arguments], block)


def dotted_keys(path: Value) -> list[str]:
    """The leading plain names of a path such as `os.release.major`."""
    keys = []
    for key in path.split(".") if isinstance(path, str) else ():
        if not key.replace("-", "_").isidentifier():
            break
        keys.append(key)
    return keys


def capture(scope: Scope, group: int) -> str | None:
    match = scope.match
    return match[group] if match is not None and group <= len(match.groups()) else None


def restore_match(scope: Scope, match: Value, result: Value) -> Value:
    scope.match = match
    return result


def _noting_match(scope: Scope, outcome: Value) -> bool:
    if outcome is True or not outcome:
        return outcome is True
    scope.match = outcome
    return True


def matches(scope: Scope, value: Value, pattern: Value) -> bool:
    return _noting_match(scope, operators.match(value, pattern))


def is_in(scope: Scope, item: Value, container: Value) -> bool:
    return _noting_match(scope, operators.contains(container, item))


def is_in_path(scope: Scope, item: Value, name: str, keys: Sequence[Value]) -> bool:
    """`item in $name[key]`, which of a hash uses only the keys."""
    value, path = scope.peek(name)
    if path is not None:
        reached = extended(path, keys)
        is_whole_path = len(reached) == len(path) + len(keys)
        (scope.recorder.read_node_keys if is_whole_path else scope.recorder.read_node)(reached)
    return is_in(scope, item, _descend(scope, name, value, keys))


def is_option(scope: Scope, subject: Value, option: Value) -> bool:
    outcome = operators.option_matches(subject, option)
    return outcome is not False and _noting_match(scope, outcome)


def is_any_option(scope: Scope, subject: Value, options: list[Value]) -> bool:
    return any(is_option(scope, subject, option) for option in options)


def checked_text(syntax: str, text: str) -> str:
    """The text of a heredoc that names its syntax. A syntax that Puppet does not know is not checked."""
    from trueup.puppet.evaluator.heredoc_syntax import check_syntax

    check_syntax(syntax, text)
    return text
