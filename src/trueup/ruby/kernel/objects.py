"""What every object answers: identity, equality, copying, instance variables and sending."""

from __future__ import annotations

from trueup.ruby import dispatch, procs
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.operations import get_ivar, has_ivar, set_ivar
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RArray, RObject, RRange, RString, Symbol, Value, symbol, to_key, truthy

BASIC_OBJECT = Methods()
OBJECT = Methods()


@BASIC_OBJECT.method("initialize", private=True)
def _initialize(rt: Runtime, self: Value) -> None:
    pass


@BASIC_OBJECT.method(
    "singleton_method_added", "singleton_method_removed", "singleton_method_undefined", private=True
)
@OBJECT.method("initialize_copy", private=True)
def _hook(rt: Runtime, self: Value, argument: Value) -> None:
    pass


@BASIC_OBJECT.method("==", "equal?")
def _identical(rt: Runtime, self: Value, other: Value) -> bool:
    return self is other or (type(self) is type(other) and not isinstance(self, RObject) and self == other)


@BASIC_OBJECT.method("!=")
def _differs(rt: Runtime, self: Value, other: Value) -> bool:
    return not truthy(rt.find(self, "== 1f")(rt, self, other))


@BASIC_OBJECT.method("!")
def _not(rt: Runtime, self: Value) -> bool:
    return not truthy(self)


@BASIC_OBJECT.method("__id__")
@OBJECT.method("object_id")
def _object_id(rt: Runtime, self: Value) -> int:
    if type(self) is int:
        return 2 * self + 1
    # Counted, and not an address, so that the same code gives the same result each time.
    known = rt.state.setdefault(
        "object ids", {id(False): (0, False), id(None): (8, None), id(True): (20, True)}
    )
    identifier: int = known.setdefault(id(self), (8 * (len(known) + 4), self))[0]
    return identifier


@BASIC_OBJECT.method("__send__", forwards=True)
@OBJECT.method("send", forwards=True)
def _send(rt: Runtime, self: Value, name: Value, *args: Value, block: Proc | None = None) -> Value:
    return rt.send(self, rt.name(name), *args, block=block)


@OBJECT.method("public_send", forwards=True)
def _public_send(rt: Runtime, self: Value, name: Value, *args: Value, block: Proc | None = None) -> Value:
    return rt.find(self, f"{rt.name(name)} *")(rt, self, *args, block=block)


@BASIC_OBJECT.method("method_missing", private=True)
def _method_missing(rt: Runtime, self: Value, name: Value, *args: Value) -> Value:
    raise dispatch.no_method_error(rt, self, rt.name(name))


@BASIC_OBJECT.method("instance_exec", forwards=True)
def _instance_exec(rt: Runtime, self: Value, *args: Value, block: Proc) -> Value:
    return procs.instance_exec(rt, block, self, *args)


@BASIC_OBJECT.method("instance_eval")
def _instance_eval(rt: Runtime, self: Value, *source: Value, block: Proc | None = None) -> Value:
    if block:
        return procs.instance_exec(rt, block, self, self)
    from trueup.ruby.kernel.loading import evaluate_within

    return evaluate_within(rt, self, None, source)


@OBJECT.method("class")
def _class(rt: Runtime, self: Value) -> RModule:
    return rt.class_of(self)


@OBJECT.method("singleton_class")
def _singleton_class(rt: Runtime, self: Value) -> RModule:
    return rt.singleton_class(self)


@OBJECT.method("nil?")
def _is_nil(rt: Runtime, self: Value) -> bool:
    return self is None


@OBJECT.method("is_a?", "kind_of?")
def _is_a(rt: Runtime, self: Value, cls: Value) -> bool:
    if not isinstance(cls, RModule):
        raise rt.error("TypeError", "class or module required")
    return cls in rt.dispatch_class(self).ancestors()


@OBJECT.method("instance_of?")
def _instance_of(rt: Runtime, self: Value, cls: Value) -> bool:
    return _is_a(rt, self, cls) and rt.class_of(self) is cls


@OBJECT.method("respond_to?")
def _respond_to(rt: Runtime, self: Value, name: Value, private: Value = False) -> bool:
    return rt.responds_to(self, rt.name(name), truthy(private))


@OBJECT.method("respond_to_missing?", private=True)
def _respond_to_missing(rt: Runtime, self: Value, name: Value, private: Value) -> bool:
    return False


@OBJECT.method("===")
def _case_equal(rt: Runtime, self: Value, other: Value) -> bool:
    return rt.equal(self, other)


@OBJECT.method("!~")
def _does_not_match(rt: Runtime, self: Value, other: Value) -> bool:
    return not truthy(rt.send(self, "=~", other))


@OBJECT.method("<=>")
def _compare(rt: Runtime, self: Value, other: Value) -> int | None:
    return rt.without_cycles("<=>", self, lambda: 0 if rt.equal(self, other) else None, lambda: None)


def _native_key(value: Value) -> Value:
    """The Hash key, leaving aside any `hash` method that Ruby code has defined."""
    return (type(value), value.hash_key()) if isinstance(value, RObject) else to_key(value)


@OBJECT.method("eql?")
def _eql(rt: Runtime, self: Value, other: Value) -> bool:
    return self is other or bool(_native_key(self) == _native_key(other))


@OBJECT.method("hash")
def _hash(rt: Runtime, self: Value) -> int:
    return hash(_native_key(self))


@OBJECT.method("itself")
def _itself(rt: Runtime, self: Value) -> Value:
    return self


@OBJECT.method("tap")
def _tap(rt: Runtime, self: Value, *, block: Proc) -> Value:
    block.call(self)
    return self


@OBJECT.iterator("then", "yield_self")
def _then(rt: Runtime, self: Value, *, block: Proc) -> Value:
    return block.call(self)


def address_of(rt: Runtime, value: Value) -> str:
    return f"0x{_object_id(rt, value):016x}"


@OBJECT.method("to_s")
def _to_s(rt: Runtime, self: Value) -> RString:
    return RString(f"#<{rt.class_name(self)}:{address_of(rt, self)}>")


@OBJECT.method("inspect")
def _inspect(rt: Runtime, self: Value) -> RString:
    opening = _to_s(rt, self).text[:-1]

    def with_variables() -> str:
        variables = (getattr(self, "ivars", None) or {}).items()
        return opening + ",".join(f" {name}={rt.inspect(value)}" for name, value in variables) + ">"

    return RString(rt.without_cycles("inspect", self, with_variables, lambda: f"{opening} ...>"))


@OBJECT.method("freeze")
def _freeze(rt: Runtime, self: Value) -> Value:
    if isinstance(self, RObject):
        self.frozen = True
    return self


@OBJECT.method("frozen?")
def _is_frozen(rt: Runtime, self: Value) -> bool:
    return getattr(self, "frozen", True)


def _copy(rt: Runtime, original: RObject, cls: RModule | None) -> RObject:
    copy = original.duplicate()
    copy.frozen = False
    if cls and not isinstance(original, RModule):
        copy.cls = rt.class_of(original)
        if cls.is_singleton:
            rt.singleton_class(copy).take_members(cls)
    if original.ivars is not None:
        copy.ivars = dict(original.ivars)
    if cls:
        rt.send(copy, "initialize_dup", original)
    return copy


@OBJECT.method("dup")
def _dup(rt: Runtime, self: Value) -> Value:
    if not isinstance(self, RObject) or isinstance(self, Symbol):
        return self
    copy = _copy(rt, self, self.cls and rt.class_of(self))
    copy.frozen = type(self) is RRange
    return copy


@OBJECT.method("clone")
def _clone(rt: Runtime, self: Value, *, freeze: Value = None) -> Value:
    if not isinstance(self, RObject) or isinstance(self, Symbol):
        return self
    copy = _copy(rt, self, self.cls)
    copy.frozen = self.frozen if freeze is None else truthy(freeze)
    return copy


@OBJECT.method("initialize_dup", "initialize_clone", private=True)
def _initialize_dup(rt: Runtime, self: Value, original: Value) -> Value:
    return rt.send(self, "initialize_copy", original)


@OBJECT.method("extend")
def _extend(rt: Runtime, self: Value, first: Value, *others: Value) -> Value:
    for module in reversed((first, *others)):
        rt.send(as_mixin(rt, module), "extend_object", self)
        rt.send(module, "extended", self)
    return self


def as_mixin(rt: Runtime, value: Value) -> RModule:
    if not isinstance(value, RModule) or value.is_class:
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(value)} (expected module)")
    return value


def _variable_name(rt: Runtime, value: Value) -> str:
    name = rt.name(value)
    if not (name.startswith("@") and name[1:].isidentifier()):
        raise rt.error("NameError", f"`{name}' is not allowed as an instance variable name", name=value)
    return name


@OBJECT.method("instance_variable_get")
def _instance_variable_get(rt: Runtime, self: Value, name: Value) -> Value:
    return get_ivar(self, _variable_name(rt, name))


@OBJECT.method("instance_variable_set")
def _instance_variable_set(rt: Runtime, self: Value, name: Value, value: Value) -> Value:
    set_ivar(rt, self, _variable_name(rt, name), value)
    return value


@OBJECT.method("instance_variable_defined?")
def _instance_variable_defined(rt: Runtime, self: Value, name: Value) -> bool:
    return has_ivar(rt, self, _variable_name(rt, name))


@OBJECT.method("instance_variables")
def _instance_variables(rt: Runtime, self: Value) -> RArray:
    ivars = getattr(self, "ivars", None)
    return RArray(() if ivars is None else map(symbol, ivars))


@OBJECT.method("remove_instance_variable")
def _remove_instance_variable(rt: Runtime, self: Value, name: Value) -> Value:
    rt.check_frozen(self)
    if not _instance_variable_defined(rt, self, name):
        raise rt.error(
            "NameError", f"instance variable {rt.name(name)} not defined for {_to_s(rt, self).text}"
        )
    return self.ivars.pop(rt.name(name))
