"""Finding values inside nested arrays and hashes."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import BreakIteration, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.hiera.keys import split_key
from trueup.puppet.types.base import Type
from trueup.puppet.types.inference import infer, type_name
from trueup.puppet.types.iteration import ValueIterator
from trueup.puppet.types.keys import hash_get
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.text import literal
from trueup.puppet.types.values import Value, is_integer


class _DeadEnd(TrueupError):
    """A path leads into something that it cannot index. `get` passes this to its lambda as an Error."""

    def __init__(self, message: str, issue_code: str, details: dict[str, Value]) -> None:
        super().__init__(message)
        self.issue_code = issue_code
        self.details = details

    def as_value(self) -> Value:
        from trueup.puppet.types.objects import ERROR

        return ERROR.instance(
            {
                "msg": self.message,
                "kind": "SLICE_ERROR",
                "details": self.details,
                "issue_code": self.issue_code,
            }
        )


@builtin("Optional[Collection], Any*")
def dig(value: Value, *keys: Value) -> Value:
    """The value at a path of keys and indexes, or undef if the path ends early."""
    return _follow(value, keys)


def _follow(value: Value, keys: Sequence[Value]) -> Value:
    for depth, key in enumerate(keys):
        if value is None or key is None:
            return None
        if isinstance(value, dict):
            value = hash_get(value, key)
        elif not isinstance(value, list):
            walked = list(keys[:depth])
            message = f"the value at {literal(walked)} is {type_name(value)}, not an Array or a Hash"
            raise _DeadEnd(
                message, "EXPECTED_COLLECTION", {"walked_path": walked, "value_type": infer(value)}
            )
        elif not is_integer(key):
            walked = list(keys[: depth + 1])
            message = f"the last step of {literal(walked)} indexes an Array, so it must be an Integer"
            raise _DeadEnd(
                message, "EXPECTED_INTEGER_INDEX", {"walked_path": walked, "index_type": infer(key)}
            )
        else:
            value = value[key] if -len(value) <= key < len(value) else None
    return value


@builtin("Any, String, Any?, &1?")
def get(value: Value, path: str, default: Value = None, *, block: Lambda | None = None) -> Value:
    """The value at a path such as `a.0."b.c"`, or else the default. A lambda gets any Error on the way."""
    return navigate(value, path, default, block)


def navigate(value: Value, path: str, default: Value = None, block: Lambda | None = None) -> Value:
    if value is None or not path:
        return default if value is None else value
    _, keys = split_key(f"value.{path}")
    if not isinstance(value, (list, dict)):
        raise TrueupError(f"only an Array or a Hash has a value at a path, got {type_name(value)}")
    try:
        found = _follow(value, keys)
    except _DeadEnd as error:
        if block is None:
            raise
        return block(error.as_value())
    return default if found is None else found


_TREE_OPTIONS = (
    "Struct[container_type => Optional[Type], order => Optional[Enum[depth_first, breadth_first]], "
    "include_root => Optional[Boolean], include_containers => Optional[Boolean], "
    "include_values => Optional[Boolean], include_refs => Optional[Boolean]]"
)


@builtin(f"Variant[Array, Hash, Object], {_TREE_OPTIONS}?, &1|2?")
def tree_each(tree: Value, options: dict[str, Value] | None = None, *, block: Lambda | None = None) -> Value:
    """Visits all that is nested in a value, each with its path. With no lambda, returns an iterator."""
    visits = _visits(tree, options or {})
    if block is None:
        return ValueIterator(list(visits))
    with_path = block.min_arguments <= 2 <= block.max_arguments
    with suppress(BreakIteration):
        for path, value in visits:
            block(*((path, value) if with_path else (value,)))
    return tree


def _visits(tree: Value, options: dict[str, Value]) -> Iterator[list[Value]]:
    any_container = parse_type("Variant[Array, Hash, Object]")
    containers: Type = options.get("container_type") or any_container
    if not any_container.accepts(containers):
        raise TrueupError(
            f"the containers of a tree can only be arrays, hashes and objects, not {containers}"
        )
    with_containers, with_values = (
        options.get(f"include_{key}") is not False for key in ("containers", "values")
    )
    if not (with_containers or with_values):
        raise TrueupError("include_containers and include_values cannot both be false")
    breadth_first = options.get("order") == "breadth_first"
    pending: deque[list[Value]] = deque([[[], tree]])
    while pending:
        path, value = visit = pending.popleft()
        if not containers.is_instance(value):
            if with_values or breadth_first:  # as in Puppet, whose breadth-first walk ignores that option
                yield visit
            continue
        if with_containers and (path or options.get("include_root") is not False):
            yield visit
        children = [[[*path, key], child] for key, child in _children(value)]
        if breadth_first:
            pending.extend(children)
        else:
            pending.extendleft(reversed(children))


def _children(container: Value) -> Iterable[tuple[Value, Value]]:
    if isinstance(container, list):
        return enumerate(container)
    if isinstance(container, dict):
        return container.items()
    from trueup.puppet.types.objects import Instance

    if isinstance(container, Instance):
        return container.values.items()
    return ("name", container.name), ("arguments", container.arguments or None)
