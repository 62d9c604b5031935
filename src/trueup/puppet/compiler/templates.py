"""Renders EPP templates."""

from __future__ import annotations

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive, Value
from trueup.puppet.evaluator.calls import Next, apply_defaults, check_by_name, evaluate_body
from trueup.puppet.evaluator.code import Unit
from trueup.puppet.evaluator.places import INLINE_PATH
from trueup.puppet.evaluator.runtime import join
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.types.inference import type_name


def epp(scope: Scope, name: Value, arguments: Value = ...) -> str | Sensitive:
    if not isinstance(name, str):
        raise TrueupError(f"epp() takes the name of a template, got {type_name(name)}")
    run = scope.run
    is_complete = name.endswith(".epp") or (name.startswith("/") and run.recorder.kind(name))
    path = run.modules.find(name if is_complete else f"{name}.epp", "templates")
    unit = run.recorder.load(path, run.memory.load_template) if path else None
    if unit is None:
        raise TrueupError(f"could not find the template '{name}'")
    return _render(unit, scope.container.global_scope, arguments, f"the template {name}")


def inline_epp(scope: Scope, text: Value, arguments: Value = ...) -> str | Sensitive:
    if not isinstance(text, str):
        raise TrueupError(f"inline_epp() takes the text of a template, got {type_name(text)}")
    try:
        unit = scope.run.memory.load_text(INLINE_PATH, text, True)
    except TrueupError as error:
        line = f", at its line {error.location.line}" if error.location else ""
        raise type(error)(f"in the inline template{line}: {error.message}") from error
    return _render(unit, scope, arguments, "the inline template")


def _render(unit: Unit, outer: Scope, arguments: Value, subject: str) -> str | Sensitive:
    arguments = {} if arguments is ... else arguments
    if not (isinstance(arguments, dict) and all(map(_is_name, arguments))):
        raise TrueupError(f"{subject} takes a Hash whose keys are names of variables")
    if unit.warnings:
        outer.run.messages.report(unit.warnings)
    routine, scope = unit.main, outer.with_variables(dict(arguments))
    scope.output = []
    if unit.declares_parameters:
        scope.variables = {
            name: value for name, value in arguments.items() if value is not None or name in routine.names
        }
        apply_defaults(routine, scope)
        check_by_name(routine, scope, scope.variables, subject)
    evaluate_body(routine, scope, Next)
    if Sensitive not in set(map(type, scope.output)):
        return join(scope, scope.output)
    return Sensitive(
        join(scope, [part.unwrap() if isinstance(part, Sensitive) else part for part in scope.output])
    )


def _is_name(key: Value) -> bool:
    return isinstance(key, str) and key.replace("_", "a").isalnum()
