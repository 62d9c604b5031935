"""Hashes whose keys are any value, and the two strict equalities that they rest on.

Python takes 1, 1.0 and True for one key and cannot hash a list or a dict; Puppet keeps the first three apart
and takes the others. Such keys are stored as subclasses of their own class, so that code which only iterates
over a hash never has to unwrap them.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from trueup.model.values import Deferred, Sensitive
from trueup.puppet.types.values import Value

Hash = dict[Value, Value]

_ABSENT = object()


def fingerprint(value: Value) -> Hashable:
    """Equal for two values exactly when they would be the same key."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, float):
        return float, float(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, list):
        return list, tuple(map(fingerprint, value))
    if isinstance(value, dict):
        return dict, frozenset((fingerprint(key), fingerprint(item)) for key, item in value.items())
    if isinstance(value, Sensitive):
        return Sensitive, fingerprint(value.unwrap())
    if isinstance(value, Deferred):
        return Deferred, value.name, fingerprint(value.arguments)
    hashable: Hashable = value
    return hashable


def same(left: Value, right: Value) -> bool:
    """Ruby's `==`: case matters and 1 equals 1.0, but not true."""
    if isinstance(left, list):
        return isinstance(right, list) and len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict):
        return (
            isinstance(right, dict)
            and len(left) == len(right)
            and all(same(item, hash_get(right, key, _ABSENT)) for key, item in left.items())
        )
    if isinstance(left, (bool, Sensitive)) or isinstance(right, bool):
        return fingerprint(left) == fingerprint(right)
    return bool(left == right)


def unique(values: Iterable[Value]) -> list[Value]:
    firsts: dict[Hashable, Value] = {}
    for value in values:
        firsts.setdefault(fingerprint(value), value)
    return list(firsts.values())


class _Key:
    """Makes a value a key by its fingerprint."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash((_Key, fingerprint(self)))


class _FloatKey(_Key, float):
    __slots__ = ()


class _IntegerKey(_Key, int):
    """Used only for the 0 or 1 of a hash that also has false or true."""

    __slots__ = ()


class _ArrayKey(_Key, list[Value]):  # type: ignore[misc]  # a list that can be hashed is the point
    __slots__ = ()


class _HashKey(_Key, Hash):  # type: ignore[misc]
    __slots__ = ()


class _SensitiveKey(_Key, Sensitive):
    __slots__ = ()


class _DeferredKey(_Key, Deferred):
    __slots__ = ()


def _stored_form(hash_: Hash, key: Value) -> Value:
    """The key as `hash_` holds it, or would. _ABSENT for a 0, 1, false or true that is not there."""
    if isinstance(key, int):
        if key not in (0, 1):
            return key
        wanted = fingerprint(key)
        return next(
            (held for held in hash_ if isinstance(held, int) and fingerprint(held) == wanted), _ABSENT
        )
    if isinstance(key, float):
        return _FloatKey(key) if key.is_integer() else key
    if isinstance(key, list):
        return _ArrayKey(key)
    if isinstance(key, dict):
        return _HashKey(key.items())
    if isinstance(key, Sensitive):
        return _SensitiveKey(key.unwrap())
    return _DeferredKey(*key) if isinstance(key, Deferred) else key


def hash_get(hash_: Hash, key: Value, default: Value = None) -> Value:
    if isinstance(key, str):
        return hash_.get(key, default)
    stored = _stored_form(hash_, key)
    return default if stored is _ABSENT else hash_.get(stored, default)


def has_key(hash_: Hash, key: Value) -> bool:
    return hash_get(hash_, key, _ABSENT) is not _ABSENT


def store(hash_: Hash, key: Value, value: Value) -> None:
    """Sets a key of a hash that is still being built."""
    stored = key if isinstance(key, str) else _stored_form(hash_, key)
    if stored is not _ABSENT:
        hash_[stored] = value
    elif not isinstance(key, bool):
        hash_[_IntegerKey(key) if int(key) in hash_ else int(key)] = value
    else:
        if key in hash_:
            _set_integer_aside(hash_, int(key))
        hash_[key] = value


def _set_integer_aside(hash_: Hash, number: int) -> None:
    pairs = [(_IntegerKey(key) if type(key) is int and key == number else key, v) for key, v in hash_.items()]
    hash_.clear()
    hash_.update(pairs)


def make_hash(pairs: Iterable[Iterable[Value]]) -> Hash:
    result: Hash = {}
    for key, value in pairs:
        if isinstance(key, str):
            result[key] = value
        else:
            store(result, key, value)
    return result


def merge_hashes(left: Hash, right: Hash) -> Hash:
    """A new hash in which the right one's values win."""
    result = dict(left.items())
    for key, value in right.items():
        if isinstance(key, str):
            result[key] = value
        else:
            store(result, key, value)
    return result


def pairs_of(hash_: Hash) -> list[list[Value]]:
    return [[key, value] for key, value in hash_.items()]


def copied(value: Value) -> Value:
    """With new, plain arrays and hashes, for code that might change them. Tuples become arrays."""
    if isinstance(value, dict):
        return make_hash((key, copied(item)) for key, item in value.items())
    if isinstance(value, Sensitive):
        return Sensitive(copied(value.unwrap()))
    return [copied(item) for item in value] if isinstance(value, list) or type(value) is tuple else value
