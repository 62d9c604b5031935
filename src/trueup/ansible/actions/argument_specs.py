"""Checks a role's variables against its `meta/argument_specs.yml`."""

from collections.abc import Callable, Iterator

from trueup.ansible.actions.job import Job
from trueup.ansible.modules.arguments import check_together
from trueup.ansible.modules.call import Outcome
from trueup.ansible.values import Variables, as_flag, as_list, as_mapping, as_number
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value

# Each takes what Ansible can convert to the type. The other types take anything.
_FITS: dict[str, Callable[[Value], object]] = {
    "bool": lambda value: as_flag(value, "it") in (True, False),
    "int": lambda value: as_number(value, "it").is_integer(),
    "float": lambda value: as_number(value, "it") is not None,
    "list": lambda value: not isinstance(value, dict),
    "dict": lambda value: (
        isinstance(value, dict) or (isinstance(value, str) and ("=" in value or "{" in value))
    ),
}


def validate(job: Job) -> Outcome:
    job.accept("argument_spec", "provided_arguments", "validate_args_context")
    written = job.required("argument_spec")
    specs = as_mapping(
        job.templar.render(written) if isinstance(written, str) else written, "'argument_spec'"
    )
    values = {name: job.templar.variable(name) for name in specs}
    values |= as_mapping(job.arguments.get("provided_arguments"), "'provided_arguments'")
    if errors := list(_errors(specs, values, "")):
        message = f"the arguments are not valid: {'; '.join(errors)}"
        return Outcome({"failed": True, "msg": message, "argument_errors": errors})
    return Outcome({"msg": "The arg spec validation passed"})


def _errors(specs: Variables, values: Variables, prefix: str) -> Iterator[str]:
    yield from (f"{prefix}{name} is not known" for name in values if name not in specs)
    for name, written in specs.items():
        spec, value = as_mapping(written, f"the spec of {name}"), values.get(name)
        if value is None:
            yield from [f"{prefix}{name} is required"] * bool(spec.get("required"))
        elif not _fits(value, spec.get("type")):
            yield f"{prefix}{name} should be of type {spec['type']}"
        else:
            for item in as_list(value) if spec.get("type") == "list" else [value]:
                yield from _item_errors(spec, item, f"{prefix}{name}")


def _item_errors(spec: Variables, item: Value, name: str) -> Iterator[str]:
    choices = as_list(spec.get("choices"))
    if spec.get("type") == "list" and not _fits(item, spec.get("elements")):
        yield f"the items of {name} should be of type {spec['elements']}"
    elif choices and item not in choices and str(item) not in map(str, choices):
        yield f"{name} should be one of {', '.join(map(str, choices))}"
    elif spec.get("options") and isinstance(item, dict):
        options = as_mapping(spec["options"], f"the options of {name}")
        yield from _errors(options, item, f"{name}.")
        defaults = {key: each.get("default") for key, each in options.items() if each}
        try:
            check_together(defaults | item, set(item), spec)
        except TrueupError as error:
            yield f"in {name}, {error.message}"


def _fits(value: Value, kind: Value) -> bool:
    try:
        return str(kind) not in _FITS or bool(_FITS[kind](value))
    except TrueupError:
        return False
