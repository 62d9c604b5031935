"""Say how a catalog differs from the one that Puppet made. Secret values are compared but never shown."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from trueup.model import values
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.values import Json, Sensitive

_SHOWN = 120  # characters of a value
_CONTEXT = 40  # characters before the first difference in a long string


def differences(expected: Catalog, actual: Catalog) -> Iterator[str]:
    """One line for each difference in resources, their order, parameters and tags, edges or classes."""
    wanted = {resource.ref: resource for resource in expected.resources}
    got = {resource.ref: resource for resource in actual.resources}
    yield from _set_differences("resources", *([r.ref for r in c.resources] for c in (expected, actual)))
    common = [ref for ref in wanted if ref in got]
    for first, other in zip(common, (ref for ref in got if ref in wanted), strict=True):
        if first != other:
            yield f"order: {first} should come before {other}"
            break
    for ref in common:
        yield from _resource_differences(wanted[ref], got[ref])
    edges = (sorted({f"{source} -> {target}" for source, target in c.edges}) for c in (expected, actual))
    yield from _set_differences("containment", *edges)
    yield from _set_differences("classes", sorted(set(expected.classes)), sorted(set(actual.classes)))


def _resource_differences(wanted: CatalogResource, got: CatalogResource) -> Iterator[str]:
    secret = wanted.secret_parameters | got.secret_parameters
    for name in wanted.parameters | got.parameters:
        sides = [{name: side.parameters[name]} if name in side.parameters else {} for side in (wanted, got)]
        found = list(_value_differences(str(wanted.ref), *map(values.to_wire, sides)))
        if found and (name in secret or values.holds_secret(sides)):
            marked = {isinstance(side.get(name), Sensitive) for side in sides if side}
            found = [
                f"{wanted.ref}.{name}: " + ("only one is Sensitive" if len(marked) > 1 else "secrets differ")
            ]
        yield from found
    yield from _value_differences(f"{wanted.ref} exported", wanted.exported, got.exported)
    yield from _set_differences(f"{wanted.ref} tags", sorted(set(wanted.tags)), sorted(set(got.tags)))


def _value_differences(where: str, wanted: Json, got: Json) -> Iterator[str]:
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key in wanted | got:
            if key not in got:
                yield f"{where}.{key}: missing, expected {_brief(wanted[key])}"
            elif key not in wanted:
                yield f"{where}.{key}: unexpected {_brief(got[key])}"
            else:
                yield from _value_differences(f"{where}.{key}", wanted[key], got[key])
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for index, pair in enumerate(zip(wanted, got, strict=True)):
            yield from _value_differences(f"{where}[{index}]", *pair)
    elif type(wanted) is not type(got) or wanted != got:  # 1, 1.0 and true all differ
        same = _common_length(wanted, got) if type(wanted) is type(got) is str else 0
        if same > _CONTEXT:
            where += ", line " + str(wanted.count("\n", 0, same) + 1)
            wanted, got = "..." + wanted[same - _CONTEXT :], "..." + got[same - _CONTEXT :]
        yield f"{where}: expected {_brief(wanted)}, got {_brief(got)}"


def _common_length(one: str, other: str) -> int:
    unequal = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def _set_differences(where: str, wanted: Iterable[object], got: Iterable[object]) -> Iterator[str]:
    balance = Counter(wanted)
    balance.subtract(got)
    yield from (f"{where}: missing {item}" for item in +balance)
    yield from (f"{where}: unexpected {item}" for item in -balance)


def _brief(value: Json) -> str:
    text = json.dumps(value)
    return text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "..."
