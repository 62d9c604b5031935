"""What native methods work with: classes, sending, raising, converting and limits."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.ruby import dispatch
from trueup.ruby.errors import Jump, RubyError, current_places, locate
from trueup.ruby.methods import PUBLIC, Builtin, Function
from trueup.ruby.modules import RModule
from trueup.ruby.values import (
    UNSET,
    Proc,
    RArray,
    RException,
    RHash,
    RObject,
    RString,
    Symbol,
    Value,
    symbol,
    truthy,
)
from trueup.ruby.world import World

T = TypeVar("T")

_STEPS_BETWEEN_CHECKS = 2000
_NEVER = float("inf")
_IMMEDIATE_CLASSES = {int: "Integer", float: "Float", type(None): "NilClass"}


class Limits(NamedTuple):
    seconds: float | None = None  # from the making of the interpreter
    steps: int | None = None  # method calls, block calls and turns of loops
    size: int = 20_000_000  # elements of one array, or characters of one string


class Timer(NamedTuple):
    """An open `Timeout.timeout`, and the tag of the Jump that ends it."""

    deadline: float


class Runtime:
    """The objects of one Ruby process. Nothing that Ruby code can change is shared between two of them."""

    def __init__(self, world: World, limits: Limits, classes: Mapping[str, Builtin]) -> None:
        self.world = world
        self.limits = limits
        self.builtins = classes
        self.constant_cache: dict[str, dict[object, Value]] = {}  # by name, then by Nesting or module
        self.globals: dict[str, Value] = {}
        self.state: dict[Hashable, Value] = {}  # for native code to keep what belongs to this interpreter
        self.match_slot: list[Value] = [None]  # of the running method, which its blocks share
        self.current_exception: RException | None = None  # $!
        self.fuel = _STEPS_BETWEEN_CHECKS  # compiled code counts it down, and calls `refuel` below zero
        self._steps = 0
        self.lacking_libraries: list[str] = []  # real ones that were required, and that we do not have
        self.has_hooks = False  # whether any class wants to hear of changes to its methods or constants
        self.timers: list[Timer] = []
        self._deadline = _NEVER if limits.seconds is None else time.monotonic() + limits.seconds
        self._made: dict[str, RModule] = {}
        self._class_by_type: dict[type, RModule] = {}
        self._bootstrap()

    @property
    def last_match(self) -> Value:
        """`$~`."""
        return self.match_slot[0]

    @last_match.setter
    def last_match(self, match: Value) -> None:
        self.match_slot[0] = match

    # Classes

    def _bootstrap(self) -> None:
        """The four classes that are each other's classes and superclasses."""
        names = ("BasicObject", "Object", "Module", "Class")
        parent = None
        for name in names:
            parent = self._made[name] = RModule(self, name, parent, is_class=True)
        _, self.object_class, self.module_class, self.class_class = self._made.values()
        for name in names:
            self._attach_metaclass(self._made[name])
        for name in names:
            self._furnish(self._made[name], name)

    def builtin(self, name: str) -> RModule:
        """The class or module with this full name. It may also be one that Ruby code defined."""
        if name in self._made:
            return self._made[name]
        if name not in self.builtins:
            return self._defined_module(name)
        parent = self.builtins[name].superclass
        superclass = self.builtin(parent) if parent else None
        if name not in self._made:  # making the superclass may have needed it
            self._made[name] = self.new_class(superclass) if superclass else self.new_module()
            self._furnish(self._made[name], name)
        return self._made[name]

    def _defined_module(self, path: str) -> RModule:
        module = self.object_class
        for name in path.split("::"):
            module = module.find_constant(name)
            if not isinstance(module, RModule):
                raise self.error("NameError", f"uninitialized constant {path}")
        return module

    def _furnish(self, module: RModule, name: str) -> None:
        declared = self.builtins[name]
        module.name = module.builtin_name = name
        module.tables = self.singleton_class(module).singleton_tables = declared.tables
        module.includes = tuple(self.builtin(included) for included in declared.includes)
        namespace, _, short_name = name.rpartition("::")
        (self.builtin(namespace) if namespace else self.object_class).constants.setdefault(short_name, module)

    def new_class(self, superclass: RModule) -> RModule:
        """An anonymous class. The `inherited` hook is the caller's to run."""
        return self._attach_metaclass(RModule(self, None, superclass, is_class=True))

    def new_module(self) -> RModule:
        module = RModule(self, None, None, is_class=False)
        module.cls = self.module_class
        return module

    def _attach_metaclass(self, cls: RModule) -> RModule:
        parent = self.singleton_class(cls.superclass) if cls.superclass else self.class_class
        cls.cls = self._new_singleton(cls, parent)
        return cls

    def _new_singleton(self, value: Value, superclass: RModule) -> RModule:
        singleton = RModule(self, None, superclass, is_class=True)
        singleton.attached = value
        singleton.cls = self.class_class
        return singleton

    def singleton_class(self, value: Value) -> RModule:
        if value is None or isinstance(value, bool):
            return self.dispatch_class(value)
        if not isinstance(value, RObject) or isinstance(value, Symbol):
            raise self.error("TypeError", "can't define singleton")
        cls = self.dispatch_class(value)
        if cls.attached is not value:
            cls = value.cls = self._new_singleton(value, cls)
        return cls

    def dispatch_class(self, value: Value) -> RModule:
        """Where the search for the value's methods starts: its singleton class if it has one."""
        cls: RModule | None = getattr(value, "cls", None) or self._class_by_type.get(type(value))
        if cls:
            return cls
        if isinstance(value, bool):
            return self.builtin("TrueClass" if value else "FalseClass")
        kind = type(value)
        name = value.class_name if isinstance(value, RObject) else _IMMEDIATE_CLASSES.get(kind)
        if name is None:
            raise self.unsupported(f"using a value of the kind {kind.__name__}")
        cls = self._class_by_type[kind] = self.builtin(name)
        return cls

    def class_of(self, value: Value) -> RModule:
        cls = self.dispatch_class(value)
        while cls.attached is not UNSET and cls.superclass:
            cls = cls.superclass
        return cls

    def class_name(self, value: Value) -> str:
        cls = self.class_of(value)
        return cls.name or self.inspect(cls)

    def is_a(self, value: Value, cls: RModule | str) -> bool:
        return (self.builtin(cls) if isinstance(cls, str) else cls) in self.dispatch_class(value).ancestors()

    # Sending

    def find(self, receiver: Value, site: str) -> Function:
        """The function for a call in compiled code. See `dispatch.resolve` for the form of `site`."""
        cls = (
            getattr(receiver, "cls", None)
            or self._class_by_type.get(type(receiver))
            or self.dispatch_class(receiver)
        )
        return cls.sites.get(site) or dispatch.resolve(cls, site)

    def send(self, receiver: Value, name: str, *args: Value, block: Proc | None = None) -> Value:
        """Calls a method, private or not. Pass keywords as a trailing `Keywords`."""
        method = self.dispatch_class(receiver).find_method(name)
        if method is None:
            return dispatch.call_missing(self, receiver, name, args, block, "function")
        return method.invoke(self, receiver, args, block)

    def responds_to(self, value: Value, name: str, private: bool = False) -> bool:
        """True also for a method that real Ruby has and we lack: calling it then fails by name."""
        cls = self.dispatch_class(value)
        method = cls.find_method(name)
        if method:
            return private or method.visibility == PUBLIC
        if dispatch.lacking_owner(cls, name, private):
            return True
        hook = cls.find_method("respond_to_missing?")
        return hook is not None and truthy(hook.invoke(self, value, (symbol(name), private)))

    def require(self, feature: str) -> bool:
        raise NotImplementedError

    # Raising

    def error(self, cls: RModule | str, message: str, **details: Value) -> RubyError:
        """A Ruby exception to `raise`. `details` are what its readers answer, such as a KeyError's `key`."""
        exception = RException()
        exception.cls = self.builtin(cls) if isinstance(cls, str) else cls
        exception.message = RString(message)
        exception.details = details
        return self.raised(exception)

    def raised(self, exception: RException) -> RubyError:
        """The Python exception that carries an existing Ruby one."""
        if exception.trace is None:
            exception.trace = tuple(current_places())
            if exception.cause is None and exception is not self.current_exception:
                exception.cause = self.current_exception
        return RubyError(exception, exception.message.text if type(exception.message) is RString else "")

    def unsupported(self, what: str) -> UnsupportedError:
        """To `raise` for what real Ruby does and we do not. `rescue` cannot catch it."""
        error = UnsupportedError(f"trueup's Ruby does not support {what}")
        locate(error, list(current_places()))
        return error

    def check_frozen(self, value: Value) -> None:
        if getattr(value, "frozen", True):
            message = f"can't modify frozen {self.class_name(value)}: {self.inspect(value)}"
            raise self.error("FrozenError", message, receiver=value)

    # Limits

    def tick(self) -> None:
        """Call it in each turn of a native loop that could run long without calling Ruby code."""
        self.fuel -= 1
        if self.fuel < 0:
            self.refuel()

    def refuel(self) -> None:
        self._steps += _STEPS_BETWEEN_CHECKS
        if self.limits.steps is not None and self._steps > self.limits.steps:
            raise self.limit_error(f"Ruby code ran past the limit of {self.limits.steps:,} steps")
        self.check_clock()
        self.fuel = _STEPS_BETWEEN_CHECKS

    def check_clock(self) -> None:
        now = time.monotonic()
        if now >= self._deadline:
            raise self.limit_error(f"Ruby code ran past the limit of {self.limits.seconds:g} seconds")
        for timer in self.timers:
            if now >= timer.deadline:
                self.timers.remove(timer)  # so that `ensure` clauses can run
                raise Jump(timer, None)

    def seconds_left(self) -> float | None:
        """How long a sleep or command may take before `check_clock` would end it."""
        deadline = min([self._deadline, *(timer.deadline for timer in self.timers)])
        return None if deadline == _NEVER else max(0.0, deadline - time.monotonic())

    def reserve(self, size: float) -> None:
        """Call it before making a string or array whose size the Ruby code chose."""
        if size > self.limits.size:
            raise self.limit_error(f"a Ruby value would pass the size limit of {self.limits.size:,}")

    def limit_error(self, message: str) -> LimitError:
        error = LimitError(message)
        locate(error, list(current_places()))
        return error

    # Ruby's protocols

    def to_s(self, value: Value) -> str:
        """The text that interpolation gives."""
        if type(value) is RString:
            return value.text
        if value is None:
            return ""
        result = self.find(value, "to_s 0f")(self, value)
        if not isinstance(result, RString):
            default = self.send(self.builtin("Kernel"), "instance_method", symbol("to_s"))
            return self.text(self.send(default, "bind_call", value))
        return result.text

    def inspect(self, value: Value) -> str:
        return self.to_s(self.find(value, "inspect 0f")(self, value))

    def equal(self, left: Value, right: Value) -> bool:
        """`==`, as collections use it: a value always equals itself."""
        if left is right:
            return True
        if type(left) is RString and type(right) is RString:
            return left.text == right.text
        result = self.find(left, "== 1f")(self, left, right)
        return result is not None and result is not False

    def case_equal(self, pattern: Value, value: Value) -> bool:
        result = self.find(pattern, "=== 1f")(self, pattern, value)
        return result is not None and result is not False

    def try_convert(self, value: Value, kind: type[T], method: str) -> T | None:
        """The value if it is of this kind, else what its conversion method (`to_ary`...) gives, else None."""
        if isinstance(value, kind) and type(value) is not bool:
            return value
        if not isinstance(value, RObject) and type(value) in (int, bool, type(None)):
            if self.dispatch_class(value).find_method(method) is None:
                return None
        elif not self._converts(value, method):
            return None
        result = self.send(value, method)
        if result is None or isinstance(result, kind):
            return result
        source, target = self.class_name(value), getattr(kind, "class_name", None) or _IMMEDIATE_CLASSES[kind]
        outcome = f"{source}#{method} gives {self.class_name(result)}"
        raise self.error("TypeError", f"can't convert {source} to {target} ({outcome})")

    def _converts(self, value: Value, name: str) -> bool:
        cls = self.dispatch_class(value)
        if cls.find_method(name):
            return True
        hook = cls.find_method("respond_to_missing?")
        return bool(hook and hook.signature and truthy(hook.invoke(self, value, (symbol(name), True))))

    def convert(self, value: Value, kind: type[T], method: str) -> T:
        """As `try_convert`, but a TypeError where that gives None."""
        result = self.try_convert(value, kind, method)
        if result is not None:
            return result
        if value is None and kind is int:
            raise self.error("TypeError", "no implicit conversion from nil to integer")
        source = self.inspect(value) if value is None or type(value) is bool else self.class_name(value)
        target = getattr(kind, "class_name", None) or _IMMEDIATE_CLASSES[kind]
        raise self.error("TypeError", f"no implicit conversion of {source} into {target}")

    def text(self, value: Value) -> str:
        """An argument that must be a String."""
        return value.text if type(value) is RString else self.convert(value, RString, "to_str").text

    def integer(self, value: Value) -> int:
        return value if type(value) is int else self.convert(value, int, "to_int")

    def array(self, value: Value) -> RArray:
        return value if type(value) is RArray else self.convert(value, RArray, "to_ary")

    def hash(self, value: Value) -> RHash:
        return value if type(value) is RHash else self.convert(value, RHash, "to_hash")

    def name(self, value: Value) -> str:
        """An argument that must be a Symbol or a String."""
        if isinstance(value, Symbol):
            return value.name
        string = self.try_convert(value, RString, "to_str")
        if string is None:
            raise self.error("TypeError", f"{self.inspect(value)} is not a symbol nor a string")
        return string.text

    def custom_hash_key(self, value: RObject) -> Hashable | None:
        """A key that follows `hash` and `eql?`, if Ruby code defined them for this value."""
        method = self.dispatch_class(value).find_method("hash")
        return _CustomKey(self, value) if method and method.signature else None

    def without_cycles(self, purpose: str, value: Value, work: Callable[[], T], cycle: Callable[[], T]) -> T:
        """`work()`, or `cycle()` if this value is already being worked on for the same purpose."""
        key = (purpose, id(value))
        if key in self.state:
            return cycle()
        self.state[key] = True
        try:
            return work()
        finally:
            del self.state[key]


class _CustomKey:
    def __init__(self, rt: Runtime, value: Value) -> None:
        self._rt = rt
        self._value = value

    def __hash__(self) -> int:
        return hash(self._rt.integer(self._rt.send(self._value, "hash")))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _CustomKey) and truthy(self._rt.send(self._value, "eql?", other._value))
