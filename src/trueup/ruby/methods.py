"""Methods, and the tables in which Python code declares them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from trueup.ruby.signatures import UNLIMITED, Signature, describe_arity
from trueup.ruby.values import Keywords, Proc, RHash, RObject, Symbol, Value, from_key, symbol

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

Function = Callable[..., Value]
F = TypeVar("F", bound=Function)

PUBLIC, PROTECTED, PRIVATE = "public", "protected", "private"
_VARARGS_FLAG = 0x04  # inspect.CO_VARARGS, without importing inspect


class Method:
    """A function `(rt, self, *args, block=...)` and what it accepts. Never changed once in a table."""

    forwards = False  # keywords reach it as a trailing Keywords, to be passed on
    enumerates = False  # without a block it gives an Enumerator
    needs_block = False
    skips_initialize = False  # a `new` that makes the whole instance itself
    takes_block = True
    takes_keywords = False  # it has the parameter `keywords`, for the whole hash
    keyword_names: tuple[str, ...] = ()
    signature: Signature | None = None  # None for a native method
    visibility = PUBLIC

    def __init__(self, name: str, function: Function, minimum: int, maximum: int) -> None:
        self.name = name
        self.function = function
        self.minimum = minimum
        self.maximum = maximum

    @staticmethod
    def native(name: str, function: Function) -> Method:
        """Reads what the function accepts from its Python parameters."""
        code = function.__code__
        positional = code.co_argcount - 2
        maximum = UNLIMITED if code.co_flags & _VARARGS_FLAG else positional
        method = Method(name, function, positional - len(function.__defaults__ or ()), maximum)
        named = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        method.takes_block = "block" in named
        if named:
            method.needs_block = method.takes_block and "block" not in (function.__kwdefaults__ or ())
            method.takes_keywords = "keywords" in named
            method.keyword_names = tuple(name for name in named if name not in ("block", "keywords"))
        return method

    @staticmethod
    def written_in_ruby(name: str, function: Function, signature: Signature) -> Method:
        method = Method(name, function, signature.minimum, signature.maximum)
        method.signature = signature
        method.takes_keywords = signature.takes_keywords
        return method

    def with_visibility(self, visibility: str) -> Method:
        copy = object.__new__(Method)
        copy.__dict__.update(self.__dict__, visibility=visibility)
        return copy

    @property
    def arity(self) -> int:
        if self.signature:
            return self.signature.arity()
        return self.minimum if self.minimum == self.maximum else -1

    def fits(self, count: int, has_block: bool) -> bool:
        """Whether a call without keywords may go straight to the function."""
        block_fits = self.takes_block if has_block else not self.needs_block
        return block_fits and self.minimum <= count <= self.maximum

    def invoke(self, rt: Runtime, receiver: Value, args: Sequence[Value], block: Proc | None = None) -> Value:
        if block is None and self.needs_block:
            if self.enumerates:
                return rt.send(receiver, "to_enum", symbol(self.name), *args)
            raise rt.error("LocalJumpError", "no block given (yield)")
        named: dict[str, Value] = {}
        if args and type(args[-1]) is Keywords:
            args = self._take_keywords(rt, args, named)
        if not self.minimum <= len(args) <= self.maximum:
            raise rt.error("ArgumentError", describe_arity(len(args), self.minimum, self.maximum))
        if block is not None and self.takes_block:
            named["block"] = block
        return self.function(rt, receiver, *args, **named)

    def _take_keywords(self, rt: Runtime, args: Sequence[Value], named: dict[str, Value]) -> Sequence[Value]:
        table = args[-1].table
        if not table:
            return args[:-1]
        if self.forwards:
            return args
        if self.takes_keywords:
            named["keywords"] = RHash(table)
            return args[:-1]
        if not self.keyword_names or len(args) <= self.minimum:
            return (*args[:-1], RHash(table))
        for key, value in table.items():
            name = key.name if type(key) is Symbol else ""
            name = name if name in self.keyword_names else name + "_"
            if name not in self.keyword_names:
                raise rt.unsupported(f"the keyword {rt.inspect(from_key(key))} of '{self.name}'")
            named[name] = value
        return args[:-1]


class Methods:
    """Native methods and constants of one class or module. It is complete before its first use."""

    def __init__(self) -> None:
        self.instance_methods: dict[str, Method] = {}
        self.singleton_methods: dict[str, Method] = {}
        self.constants: dict[str, Callable[[Any], Value]] = {}

    def method(self, *names: str, private: bool = False, forwards: bool = False) -> Callable[[F], F]:
        """An instance method, under each of the names."""
        return self._declare(self.instance_methods, names, PRIVATE if private else PUBLIC, forwards)

    def iterator(self, *names: str) -> Callable[[F], F]:
        """An instance method that requires `block`; a call without one gives an Enumerator."""
        return self._declare(self.instance_methods, names, PUBLIC, enumerates=True)

    def singleton(self, *names: str, forwards: bool = False) -> Callable[[F], F]:
        """A method of the class itself, which its subclasses inherit."""
        return self._declare(self.singleton_methods, names, PUBLIC, forwards)

    def constructor(self, *aliases: str) -> Callable[[F], F]:
        """A `new` that makes the whole instance, without `allocate` or `initialize`."""

        def declare(function: F) -> F:
            self.singleton("new", *aliases)(function)
            self.singleton_methods["new"].skips_initialize = True
            self.singleton("allocate")(refuse_construction)
            return function

        return declare

    def allocates(self, make: Callable[[], RObject]) -> None:
        """What `new` hands to `initialize`, for the class and its subclasses."""

        @self.singleton("allocate")
        def allocate(rt: Runtime, cls: RModule) -> RObject:
            instance = make()
            instance.cls = cls
            return instance

    def function(self, *names: str, forwards: bool = False) -> Callable[[F], F]:
        """A module function: public on the module, private where the module is included."""
        private = self.method(*names, private=True, forwards=forwards)
        public = self.singleton(*names, forwards=forwards)
        return lambda function: public(private(function))

    def constant(self, name: str, make: Callable[[Any], Value]) -> None:
        """`make(rt)` is called at an interpreter's first use of the constant."""
        self.constants[name] = make

    @staticmethod
    def _declare(
        table: dict[str, Method],
        names: Sequence[str],
        visibility: str,
        forwards: bool = False,
        enumerates: bool = False,
    ) -> Callable[[F], F]:
        def declare(function: F) -> F:
            for name in names:
                method = table[name] = Method.native(name, function)
                method.visibility, method.forwards, method.enumerates = visibility, forwards, enumerates
            return function

        return declare


def refuse_construction(rt: Runtime, cls: Value, *args: Value) -> Value:
    raise rt.unsupported(f"making a {rt.inspect(cls)} by `allocate`, or by an `initialize` of its own")


Table = Methods | str  # a table, or where to import it from when first needed: "package.module:NAME"


def load_table(table: Table) -> Methods:
    return table if isinstance(table, Methods) else _import_table(table)


@cache
def _import_table(place: str) -> Methods:
    module, _, name = place.partition(":")
    methods: Methods = getattr(import_module(module, "trueup.ruby"), name)
    return methods


@lru_cache(maxsize=1 << 15)
def native_method(tables: tuple[Table, ...], singleton_tables: tuple[Table, ...], name: str) -> Method | None:
    """Remembered for the process, since each new interpreter asks the same again."""
    return next((table[name] for table in native_methods(tables, singleton_tables) if name in table), None)


def native_methods(
    tables: tuple[Table, ...], singleton_tables: tuple[Table, ...]
) -> Iterator[dict[str, Method]]:
    yield from (load_table(table).instance_methods for table in tables)
    yield from (load_table(table).singleton_methods for table in singleton_tables)


class Builtin(NamedTuple):
    """A class or module that comes into being when Ruby code first names it or meets an instance."""

    superclass: str | None = None  # None makes it a module
    tables: tuple[Table, ...] = ()  # searched in order, so put the most used first
    includes: tuple[str, ...] = ()
