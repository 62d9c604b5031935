"""The checks that a property's options make of a value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from trueup.ruby import procs
from trueup.ruby.errors import RubyError
from trueup.ruby.values import Proc, Value, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

# Each is given the option's argument and the value, and says what is wanted if that is unmet.
_Check = Callable[["ChefRuby", Value, Value], str | None]


def _one_of(rt: ChefRuby, choices: list[Value]) -> str:
    return " or ".join(map(rt.inspect, choices))


def _kind_of(rt: ChefRuby, classes: Value, value: Value) -> str | None:
    choices = rt.listed(classes)
    return (
        None if any(rt.send(value, "is_a?", each) for each in choices) else f"must be {_one_of(rt, choices)}"
    )


def _equal_to(rt: ChefRuby, allowed: Value, value: Value) -> str | None:
    choices = rt.send(rt.main, "Array", allowed)
    return None if any(rt.equal(value, each) for each in choices) else f"must be {_one_of(rt, choices)}"


def _regex(rt: ChefRuby, patterns: Value, value: Value) -> str | None:
    choices, text = rt.flattened([patterns]), rt.send(value, "to_s")
    return (
        None
        if any(rt.send(each, "match", text) for each in choices)
        else f"must match {_one_of(rt, choices)}"
    )


def _respond_to(rt: ChefRuby, names: Value, value: Value) -> str | None:
    lacking = [name for name in map(rt.name, rt.listed(names)) if not rt.responds_to(value, name)]
    return f"must have the method {lacking[0]}" if lacking else None


def _cannot_be(rt: ChefRuby, states: Value, value: Value) -> str | None:
    for state in map(rt.name, rt.listed(states)):
        if rt.responds_to(value, f"{state}?") and truthy(rt.send(value, f"{state}?")):
            return f"cannot be {state}"
    return None


def _callbacks(rt: ChefRuby, tests: Value, value: Value) -> str | None:
    failed = (words for words, test in rt.hash(tests).pairs() if not truthy(rt.send(test, "call", value)))
    return next(map(rt.to_s, failed), None)


_CHECKS: dict[str, _Check] = {
    "kind_of": _kind_of,
    "equal_to": _equal_to,
    "regex": _regex,
    "respond_to": _respond_to,
    "cannot_be": _cannot_be,
    "callbacks": _callbacks,
}
OPTIONS = frozenset({"is", "validation_message", *_CHECKS})


def unmet(rt: ChefRuby, owner: Value, options: Mapping[str, Value], value: Value) -> str | None:
    """What the options want and the value is not. nil passes every check."""
    if value is None:
        return None
    if "is" in options and not any(_is(rt, owner, each, value) for each in rt.listed(options["is"])):
        return f"must be {_one_of(rt, rt.listed(options['is']))}"
    wishes = (_CHECKS[name](rt, argument, value) for name, argument in options.items() if name in _CHECKS)
    return next(filter(None, wishes), None)


def check(rt: ChefRuby, owner: Value, name: str, options: Mapping[str, Value], value: Value) -> None:
    if wish := unmet(rt, owner, options, value):
        if message := options.get("validation_message"):
            raise invalid(rt, rt.to_s(message))
        is_secret = truthy(options.get("sensitive")) or truthy((owner.ivars or {}).get("@sensitive"))
        raise invalid(rt, f"the property {name} {wish}" + ("" if is_secret else f", not {rt.inspect(value)}"))


def invalid(rt: ChefRuby, message: str) -> RubyError:
    return rt.error("Chef::Exceptions::ValidationFailed", message)


def _is(rt: ChefRuby, owner: Value, pattern: Value, value: Value) -> bool:
    if isinstance(pattern, Proc):
        return truthy(procs.instance_exec(rt, pattern, owner, value))
    if rt.is_a(pattern, "Chef::Property"):
        return unmet(rt, owner, pattern.options, value) is None
    return rt.case_equal(pattern, value)
