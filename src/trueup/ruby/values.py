"""How Ruby's values are held.

nil, true, false, Integer and Float are Python's None, True, False, int and float. All else is an RObject.
Beware that Python's `==`, `in` and truth differ from Ruby's: use `Runtime.equal` and `truthy`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, MutableMapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Final

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.signatures import Signature

Value = Any

UNSET: Final[Value] = object()  # the default of an argument for which nil has a meaning of its own

UTF_8: Final = "UTF-8"
BINARY: Final = "ASCII-8BIT"
US_ASCII: Final = "US-ASCII"


def truthy(value: Value) -> bool:
    return value is not None and value is not False


class RObject:
    """Any value with an identity. The defaults stand on the class, so that an instance is cheap to make."""

    class_name: ClassVar[str] = "Object"  # the built-in class that an instance has while `cls` is None
    cls: RModule | None = None
    frozen: bool = False
    ivars: dict[str, Value] | None = None  # keyed with the "@"

    def duplicate(self) -> RObject:
        """A shallow copy, for `dup` and `clone`. A subclass that holds a mutable container copies it."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__)
        return copy

    def hash_key(self) -> Hashable:
        """What stands for the value as a Hash key: equal exactly when the values are `eql?`."""
        return id(self)


class Symbol(RObject):
    """Interned: make one with `symbol`, compare with `is`."""

    class_name = "Symbol"
    frozen = True

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f":{self.name}"


_KEPT_SYMBOLS = 100_000  # past this many, a server's symbols last only while they are in use
_SYMBOLS: dict[str, Symbol] = {}


@cache
def _passing_symbols() -> MutableMapping[str, Symbol]:
    from weakref import WeakValueDictionary

    return WeakValueDictionary()


def symbol(name: str) -> Symbol:
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    table = _SYMBOLS if len(_SYMBOLS) < _KEPT_SYMBOLS else _passing_symbols()
    return table.setdefault(name, Symbol(name))


class RString(RObject):
    """A mutable string.

    Whatever the encoding, `text.encode("utf-8", "surrogateescape")` is its bytes: a byte that is not part of
    a UTF-8 character, and every high byte in another encoding, is held as a lone surrogate.
    """

    class_name = "String"
    encoding: str = UTF_8

    def __init__(self, text: str = "") -> None:
        self.text = text

    @staticmethod
    def from_bytes(data: bytes, encoding: str = BINARY) -> RString:
        string = RString(data.decode("utf-8" if encoding == UTF_8 else "ascii", "surrogateescape"))
        string.encoding = encoding
        return string

    def to_bytes(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")

    def hash_key(self) -> Hashable:
        return self.text

    def __repr__(self) -> str:
        return f"RString({self.text!r})"


def rejoined(text: str) -> str:
    """With stray bytes that together spell a UTF-8 character turned into that character."""
    return (
        text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    )


def frozen_string(text: str) -> RString:
    string = RString(text)
    string.frozen = True
    return string


class RArray(list[Value], RObject):
    class_name = "Array"

    def duplicate(self) -> RArray:
        copy = RArray(self)
        copy.__dict__.update(self.__dict__)
        return copy

    def hash_key(self) -> Hashable:
        return tuple([to_key(item) for item in self])


class RRange(RObject):
    class_name = "Range"
    frozen = True

    def __init__(self, begin: Value, end: Value, exclusive: bool = False) -> None:
        self.begin = begin
        self.end = end
        self.exclusive = exclusive

    def hash_key(self) -> Hashable:
        return (RRange, to_key(self.begin), to_key(self.end), self.exclusive)


class Key:
    """A Hash key that Python's own equality would get wrong, together with the value it stands for."""

    __slots__ = ("_hash", "_identity", "value")

    def __init__(self, value: Value, identity: object) -> None:
        self.value = value
        self._identity = identity
        self._hash = hash(identity)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and self._identity == other._identity


def to_key(value: Value) -> Hashable:
    """The key in `RHash.table`. A String's is its text; an Integer, a Symbol and nil are their own."""
    kind = type(value)
    if kind is RString:
        return value.text  # type: ignore[no-any-return]
    if kind is Symbol or kind is int or value is None:
        return value  # type: ignore[no-any-return]
    if not isinstance(value, RObject):
        return Key(value, (kind, value if isinstance(value, Hashable) else id(value)))
    identity = value.cls.runtime.custom_hash_key(value) if value.cls else None
    return Key(value, (kind, value.hash_key()) if identity is None else identity)


def from_key(key: Hashable) -> Value:
    if type(key) is str:
        return frozen_string(key)
    return key.value if type(key) is Key else key


class RHash(RObject):
    class_name = "Hash"
    default: Value = None
    default_proc: Proc | None = None

    def __init__(self, table: dict[Hashable, Value] | None = None) -> None:
        self.table = {} if table is None else table

    @staticmethod
    def from_pairs(pairs: Iterable[tuple[Value, Value]]) -> RHash:
        return RHash({to_key(key): value for key, value in pairs})

    def get(self, key: Value, missing: Value = None) -> Value:
        """The stored value. The hash's default plays no part."""
        return self.table.get(to_key(key), missing)

    def put(self, key: Value, value: Value) -> None:
        self.table[to_key(key)] = value

    def option(self, name: str, missing: Value = None) -> Value:
        """The value stored under the Symbol of this name."""
        return self.table.get(symbol(name), missing)

    def pairs(self) -> Iterator[tuple[Value, Value]]:
        """Over a snapshot, so a block may change the hash meanwhile."""
        return iter([(from_key(key), value) for key, value in self.table.items()])

    def duplicate(self) -> RHash:
        copy = RHash()
        copy.__dict__.update(self.__dict__, table=dict(self.table))
        return copy

    def hash_key(self) -> Hashable:
        return frozenset([(key, to_key(value)) for key, value in self.table.items()])


class Keywords(RHash):
    """A call's keyword arguments, travelling as its last argument. Only forwarding methods ever see one."""


class Proc(RObject):
    """A block, proc or lambda. Yield to it with `call(*args)`, which spreads and pads as Ruby does.

    `Proc(function)` makes a block of a Python function, which gets the yielded values as they are.
    """

    class_name = "Proc"
    is_lambda = False
    body: Callable[..., Value] | None = None  # of a lambda: the code without its checks

    def __init__(self, call: Callable[..., Value], signature: Signature | None = None) -> None:
        self.call = call
        self.signature = signature  # None unless written in Ruby

    @property
    def arity(self) -> int:
        return self.signature.arity(self.is_lambda) if self.signature else -1


class RException(RObject):
    class_name = "Exception"
    message: Value = None
    backtrace: Value = None  # set only by `set_backtrace`
    cause: Value = None
    trace: tuple[tuple[str, int, str], ...] | None = None  # file, line and label, innermost first
    details: dict[str, Value] | None = None  # what readers such as `key`, `name` and `result` answer
    origin: Exception | None = None  # the embedder's own error, when this exception stands for one
