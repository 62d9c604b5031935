"""Arrays and hashes."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cmp_to_key

from trueup.model.values import Sensitive
from trueup.puppet.context import Context, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.functions.ordering import by_lambda, natural_order
from trueup.puppet.types import keys as key_rules
from trueup.puppet.types import operators
from trueup.puppet.types.iteration import iterate
from trueup.puppet.types.keys import Hash, fingerprint, make_hash
from trueup.puppet.types.ruby_text import to_s
from trueup.puppet.types.values import Value, as_joined, is_number
from trueup.ruby.formats.errors import check_text_length


@builtin("Variant[String, Collection, Undef, Sensitive[String], Numeric, Binary]")
def empty(ctx: Context, value: Value) -> bool:
    """Whether a value has no items or characters. Undef is empty; a number is not."""
    if is_number(value):
        ctx.log("warning", "empty() of a number is deprecated, and always false", once=True)
        return False
    return not (value.unwrap() if isinstance(value, Sensitive) else value)


@builtin("Variant[Collection, String, Binary]")
def length(value: Value) -> int:
    """The number of items, characters or bytes."""
    return len(value)


@builtin("Variant[Collection, String, Binary]")
def size(value: Value) -> int:
    """The same as `length`."""
    return len(value)


@builtin("Any*")
def flatten(*arguments: Value) -> list[Value]:
    """One array of the arguments and the items of all the arrays among them, at any depth."""
    return operators.flatten(arguments)


@builtin("Array, String?")
def join(items: list[Value], separator: str = "") -> str:
    """The items as one string, with nested arrays joined in the same way."""
    return _joined(items, separator)


def _joined(items: list[Value], separator: str) -> str:
    texts = [_joined(item, separator) if isinstance(item, list) else to_s(item) for item in items]
    check_text_length(sum(map(len, texts)) + len(separator) * len(texts))
    return as_joined(separator.join(texts), texts)


@builtin("Hash")
def keys(hash_: Hash) -> list[Value]:
    """The keys of a hash, in order."""
    return list(hash_)


@builtin("Hash")
def values(hash_: Hash) -> list[Value]:
    """The values of a hash, in order."""
    return list(hash_.values())


@builtin("Variant[Array, String], &2?")
def sort(items: list[Value] | str, *, block: Lambda | None = None) -> Value:
    """The items or characters in order. Case counts. A lambda may compare two of them, as `compare` does."""
    if block is None and (all(isinstance(item, str) for item in items) or all(map(is_number, items))):
        ordered = sorted(items)
    else:
        ordered = sorted(items, key=cmp_to_key(by_lambda(block) if block else natural_order))
    return "".join(ordered) if isinstance(items, str) else ordered


@builtin("Iterable, &1?")
def unique(items: Value, *, block: Lambda | None = None) -> Value:
    """Without repeats, which a lambda may define. A hash gives arrays of keys with arrays of values."""

    def identity(item: Value) -> Hashable:
        return fingerprint(block(item) if block else item)

    if isinstance(items, dict):
        groups: dict[Hashable, Hash] = {}
        for key, item in items.items():
            key_rules.store(groups.setdefault(identity(item), {}), key, item)
        return make_hash((list(group), key_rules.unique(group.values())) for group in groups.values())
    firsts: Hash = {}
    for item in iterate(items):
        firsts.setdefault(identity(item), item)
    return "".join(firsts.values()) if isinstance(items, str) else list(firsts.values())
