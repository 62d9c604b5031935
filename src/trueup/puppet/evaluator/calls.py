"""Runs lambdas, functions and the like: binds and checks their parameters, and evaluates the body."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Deferred, Value
from trueup.puppet.context import Context, Lambda
from trueup.puppet.evaluator.code import Constant, Parameter, Routine, TypeExpression
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.types.base import Type
from trueup.puppet.types.containers import ArrayType
from trueup.puppet.types.mismatch import assert_instance, describe_mismatch
from trueup.puppet.types.unions import OptionalType

# By parameter: its type, and the value that last passed. Most calls give that very value again.
TypeChecks = tuple[dict[str, Type], dict[str, Value]]


class Next(BaseException):
    """Raised by `next(value)`, to end the innermost lambda, function, class or defined type."""


class Return(BaseException):
    """Raised by `return(value)`. Unlike `Next`, it passes through lambdas."""


class Closure:
    """A lambda, with the scope in which it was written."""

    __slots__ = ("_routine", "_scope")

    def __init__(self, scope: Scope, routine: Routine) -> None:
        self._scope = scope
        self._routine = routine

    @property
    def parameter_count(self) -> int:
        return len(self._routine.parameters)

    @property
    def min_arguments(self) -> int:
        return self._routine.fewest_arguments

    @property
    def max_arguments(self) -> float:
        return self._routine.most_arguments

    def __call__(self, *arguments: Value) -> Value:
        routine, outer = self._routine, self._scope
        if routine.is_plain and len(arguments) == len(routine.names):
            scope = outer.with_variables(dict(zip(routine.names, arguments, strict=True)))
        else:
            scope = outer.with_variables({})
            _bind_by_position(routine, scope, arguments, "the lambda")
        return _result(routine, scope, Next, "the lambda")


class PuppetFunction:
    """A function written in Puppet. It sees the top scope, not its caller's."""

    __slots__ = ("_routine", "_subject", "_top")

    def __init__(self, routine: Routine, top: Scope) -> None:
        self._routine = routine
        self._top = top
        self._subject = f"{routine.name}()"

    def __call__(self, _caller: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        routine, top = self._routine, self._top
        if block is not None:
            raise TrueupError(f"{self._subject} does not take a lambda")
        if len(arguments) > routine.most_arguments:
            raise _wrong_count(routine, len(arguments), self._subject)
        scope = Scope(top.run, top.container, top, {})
        _bind_by_position(routine, scope, arguments, self._subject)
        return _result(routine, scope, (Next, Return), self._subject)


def evaluate_body(
    routine: Routine,
    scope: Scope,
    exits: type[BaseException] | tuple[type[BaseException], ...] = (Next, Return),
) -> Value:
    budget = scope.run.budget
    budget.enter()
    try:
        return routine.body(scope)
    except exits as early:
        return early.args[0]
    finally:
        budget.depth -= 1


def apply_defaults(routine: Routine, scope: Scope) -> dict[str, Value]:
    """Give each parameter that is unset or undef its default, in order. Returns those defaults."""
    variables, budget, defaults = scope.variables, scope.run.budget, {}
    budget.enter()
    try:
        for name, default in routine.defaults:
            if variables.get(name) is not None:
                continue
            if type(default) is Constant:
                variables[name] = defaults[name] = default.value
            else:
                variables[name] = defaults[name] = default(scope)
                scope.match = None
    finally:
        budget.depth -= 1
    return defaults


def check_by_name(
    routine: Routine,
    scope: Scope,
    values: dict[str, Value],
    subject: object,
    also_allowed: Container[str] = (),
) -> None:
    """Refuse values that are missing, unknown or of the wrong type, naming all of them at once."""
    problems = []
    if not values.keys() <= routine.names.keys():
        unknown = [name for name in values if name not in routine.names and name not in also_allowed]
        problems += [f"has no parameter named '{name}'" for name in unknown]
    problems += [f"expects a value for parameter '{name}'" for name in routine.required if name not in values]
    types, passed = scope.run.type_checks.get(routine) or _type_checks(routine, scope)
    for name, expected in types.items():
        if name not in values or (name in passed and passed[name] is values[name]):
            continue
        value = values[name]
        if expected.is_instance(value) or _is_excused(expected, value):
            passed[name] = value
        else:
            problems.append(f"parameter '{name}' {describe_mismatch(expected, value)}")
    if problems:
        raise TrueupError(f"{subject}: " + "; ".join(problems))


def constant_parameter_types(routine: Routine, scope: Scope) -> dict[str, Type]:
    def build() -> dict[str, Type]:
        return {
            name: _declared_type(written, scope, routine, line)
            for name, line, written, _, _ in routine.parameters
            if isinstance(written, tuple)
        }

    return scope.run.types.of_parameters(routine, build)


def _type_checks(routine: Routine, scope: Scope) -> TypeChecks:
    if not routine.computes_types:
        return scope.run.type_checks.setdefault(routine, (constant_parameter_types(routine, scope), {}))
    types = {
        name: _declared_type(written, scope, routine, line)
        for name, line, written, _, _ in routine.parameters
        if written
    }
    return types, {}


def _is_excused(expected: Type, value: Value) -> bool:
    """A Deferred has no value yet. And only here, Puppet lets a bare `Optional` take anything."""
    return isinstance(value, Deferred) or expected.resolved == OptionalType()


def _result(
    routine: Routine, scope: Scope, exits: type[BaseException] | tuple[type[BaseException], ...], subject: str
) -> Value:
    result = evaluate_body(routine, scope, exits)
    if routine.return_type:
        expected = _declared_type(routine.return_type, scope, routine, routine.location.line)
        assert_instance(expected, result, f"the value returned from {subject}")
    return result


def _declared_type(expression: TypeExpression, scope: Scope, routine: Routine, line: int) -> Type:
    try:
        declared = (
            scope.run.types.constant(expression) if isinstance(expression, tuple) else expression(scope)
        )
        if not isinstance(declared, Type):
            raise TrueupError("this is not a type")
    except TrueupError as error:
        routine.blame(error, line)
        raise
    return declared


def _bind_by_position(routine: Routine, scope: Scope, arguments: Sequence[Value], subject: str) -> None:
    follows_optional = False
    for index, parameter in enumerate(routine.parameters):
        if parameter.captures_rest:
            value = _rest(parameter, scope, list(arguments[index:]))
        elif follows_optional and not parameter.default:
            place = Location(routine.location.file, parameter.line)
            raise TrueupError(
                f"${parameter.name} has no default, but follows a parameter that has one", place
            )
        elif index < len(arguments):
            value = arguments[index]
        elif parameter.default:
            value = _default(parameter, scope)
        else:
            raise _wrong_count(routine, len(arguments), subject)
        follows_optional = parameter.default is not None
        scope.variables[parameter.name] = value
        if parameter.type:
            expected = _declared_type(parameter.type, scope, routine, parameter.line)
            for item in (
                value if parameter.captures_rest and not isinstance(expected, ArrayType) else (value,)
            ):
                if not expected.is_instance(item):
                    raise TrueupError(
                        f"{subject}: parameter '{parameter.name}' {describe_mismatch(expected, item)}"
                    )


def _default(parameter: Parameter, scope: Scope) -> Value:
    assert parameter.default
    budget, match = scope.run.budget, scope.match
    budget.enter()
    try:
        return parameter.default(scope)
    finally:
        budget.depth -= 1
        scope.match = match


def _rest(parameter: Parameter, scope: Scope, given: list[Value]) -> list[Value]:
    if parameter.default and given in ([], [None]):
        default = _default(parameter, scope)
        return default if isinstance(default, list) else [default]
    return given


def _wrong_count(routine: Routine, given: int, subject: str) -> TrueupError:
    fewest, most = routine.fewest_arguments, routine.most_arguments
    wanted = fewest if fewest == most else f"at least {fewest}" if most == math.inf else f"{fewest} to {most}"
    return TrueupError(f"{subject} expects {wanted} argument{'' if wanted == 1 else 's'}, got {given}")
