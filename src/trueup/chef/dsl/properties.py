"""Properties: how they are declared, set and read. Built-in and custom resources share them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from trueup.chef.dsl import validation
from trueup.chef.dsl.ivars import ivars
from trueup.chef.node.mash import thawed
from trueup.ruby import procs
from trueup.ruby.methods import PUBLIC, Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

LAZY = Methods()
PROPERTY = Methods()
DECLARING = Methods()  # of a class that has properties
HAVING = Methods()  # of its instances
VALIDATING = Methods()

_OPTIONS = validation.OPTIONS | {
    *("coerce", "default", "deprecated", "desired_state", "identity", "instance_variable_name"),
    *("name_property", "required", "sensitive"),
    *("default_description", "description", "introduced", "nillable", "skip_docs"),  # only for readers
}


class Lazy(Proc):
    class_name = "Chef::DelayedEvaluator"


class Supplied(Lazy):
    """A Python function in a block's place. It is given the resource first."""

    @property
    def arity(self) -> int:
        return 2


class Property(RObject):
    class_name = "Chef::Property"
    keeps_text_default = True  # as in Chef, reading a default that could be changed in place sets it

    def __init__(self, name: str, options: Mapping[str, Value]) -> None:
        self.name = name
        self.options = options
        self._key = f"@{name}"
        if other := options.get("instance_variable_name"):
            self._key = other.text if isinstance(other, RString) else other.name

    def has(self, option: str) -> bool:
        return truthy(self.options.get(option))

    @property
    def has_default(self) -> bool:
        return "default" in self.options or self.has("name_property")

    @property
    def is_desired_state(self) -> bool:
        return truthy(self.options.get("desired_state", not self.has("name_property")))

    def is_set(self, owner: RObject) -> bool:
        return self._key in ivars(owner)

    def reset(self, owner: RObject) -> None:
        ivars(owner).pop(self._key, None)

    def is_required(self, rt: ChefRuby, actions: Sequence[Value]) -> bool:
        required = self.options.get("required")
        return any(each in actions for each in required) if isinstance(required, RArray) else truthy(required)

    def get(self, rt: ChefRuby, owner: RObject) -> Value:
        value = ivars(owner).get(self._key, UNSET)
        if value is UNSET:
            value = self._default(rt, owner)
            is_kept = self.keeps_text_default if isinstance(value, RString) else _holds_state(value)
            if is_kept and not value.frozen:
                ivars(owner)[self._key] = value
        elif isinstance(value, Lazy):
            value = self._accepted(rt, owner, _evaluate(rt, owner, value))
        if (
            value is None
            and self.has("required")
            and self.is_required(rt, rt.listed(ivars(owner).get("@action")))
        ):
            raise self.missing(rt)
        return value

    def set(self, rt: ChefRuby, owner: RObject, value: Value) -> Value:
        """nil stands for the default, unless the property says that it takes nil."""
        if self.has("deprecated"):
            rt.log("warning", f"{rt.here()}: {rt.to_s(self.options['deprecated'])}")
        if value is None and not self.takes_nil(rt):
            value = self._unevaluated_default()
        if not isinstance(value, Lazy):
            value = self._accepted(rt, owner, value)
        ivars(owner)[self._key] = value
        return value

    def missing(self, rt: ChefRuby) -> Exception:
        return validation.invalid(rt, f"the property {self.name} is required")

    def takes_nil(self, rt: ChefRuby) -> bool:
        kinds = rt.listed(self.options.get("is"))
        return "coerce" in self.options or any(
            each is None or each is rt.builtin("NilClass") for each in kinds
        )

    def _unevaluated_default(self) -> Value:
        if "default" in self.options or not self.has("name_property"):
            return self.options.get("default")
        return Supplied(lambda owner: owner.cls.runtime.send(owner, "name"))

    def _default(self, rt: ChefRuby, owner: RObject) -> Value:
        default = self._unevaluated_default()
        value = _evaluate(rt, owner, default) if isinstance(default, Lazy) else _copy(rt, default)
        return self._accepted(rt, owner, value)

    def _accepted(self, rt: ChefRuby, owner: RObject, value: Value) -> Value:
        if value is not None and self.has("coerce"):
            value = _evaluate(rt, owner, self.options["coerce"], value)
        if self.has("sensitive"):
            rt.learn_secret(rt.to_json(value))
        validation.check(rt, owner, self.name, self.options, value)
        return value


def _evaluate(rt: ChefRuby, owner: RObject, block: Proc, *args: Value) -> Value:
    """With the resource as self, unless the block has a parameter for it."""
    if block.arity > len(args):
        return block.call(owner, *args)
    return procs.instance_exec(rt, block, owner, *args)


def _copy(rt: ChefRuby, value: Value) -> Value:
    """Each resource gets a default of its own."""
    if isinstance(value, RHash | RArray) and value.cls is not None:
        return thawed(rt, value, "Mash") if rt.is_a(value, "Mash") else rt.send(value, "dup")
    if isinstance(value, RHash):
        copy = rt.send(value, "dup")
        copy.table = {key: _copy(rt, item) for key, item in value.table.items()}
        return copy
    if isinstance(value, RArray):
        return RArray(_copy(rt, item) for item in value)
    return rt.send(value, "dup") if _holds_state(value) and not value.frozen else thawed(rt, value)


def _holds_state(value: Value) -> bool:
    return isinstance(value, RObject) and not isinstance(value, RModule | Proc)


def named_options(rt: ChefRuby, given: RHash | None) -> dict[str, Value]:
    options = {rt.name(key): value for key, value in given.pairs()} if given else {}
    if "name_attribute" in options:
        options["name_property"] = options.pop("name_attribute")
    for name in sorted(options.keys() - _OPTIONS):
        raise rt.error("ArgumentError", f"a property has no option `{name}`")
    return options


def add_property(rt: ChefRuby, cls: RModule, declared: Property) -> None:
    def access(rt: ChefRuby, self: RObject, value: Value = UNSET, *, block: Proc | None = None) -> Value:
        if block is not None:
            problem = f"the property {declared.name} takes no block; a resource needs `declare_resource` here"
            raise rt.error("ArgumentError", problem)
        return declared.get(rt, self) if value is UNSET else declared.set(rt, self, value)

    rt.kinds[cls].properties[declared.name] = declared
    for name in (declared.name, f"{declared.name}="):
        cls.define(name, Method.native(name, access))


def add_alias(cls: RModule, alias: str, name: str, on_use: Callable[[], None] = lambda: None) -> None:
    def access(rt: ChefRuby, self: RObject, *args: Value) -> Value:
        on_use()
        return rt.send(self, name, *args)

    for spelling in (alias, f"{alias}="):
        cls.define(spelling, Method.native(spelling, access))


def property_of(rt: ChefRuby, owner: Value, name: Value) -> Property:
    declared = rt.kinds.properties(rt.class_of(owner)).get(rt.name(name))
    if declared is None:
        raise rt.error("ArgumentError", f"{rt.to_s(owner)} has no property {rt.name(name)}")
    return declared


@LAZY.singleton("new")
@DECLARING.method("lazy")
@VALIDATING.method("lazy")
def _lazy(rt: ChefRuby, self: Value, *, block: Proc) -> Lazy:
    lazy = Lazy(block.call, block.signature)
    lazy.is_lambda, lazy.body = block.is_lambda, block.body
    return lazy


@DECLARING.method("property", "attribute")
def _property(
    rt: ChefRuby, self: RModule, word: Value, kind: Value = UNSET, *, keywords: RHash | None = None
) -> None:
    name = rt.name(word)
    if isinstance(kind, RHash) and keywords is None:  # code for Ruby 2 passes its options as a hash
        kind, keywords = UNSET, kind
    options = named_options(rt, keywords)
    if "default" in options and truthy(options.get("name_property")):
        raise rt.error("ArgumentError", f"the property {name} cannot be the name property and have a default")
    model = rt.kinds.properties(self).get(name) if kind is UNSET else kind
    if isinstance(model, Property):
        replaced = ("default", "name_property") if {"default", "name_property"} & options.keys() else ()
        options = {**{key: each for key, each in model.options.items() if key not in replaced}, **options}
    elif kind is not UNSET:
        options["is"] = RArray([*(rt.listed(kind) or [None]), *rt.listed(options.get("is"))])
    _refuse_taken_name(rt, self, name)
    add_property(rt, self, Property(name, options))


def _refuse_taken_name(rt: ChefRuby, cls: RModule, name: str) -> None:
    owner, method = cls.locate_method(name)
    is_basic = owner.builtin_name in ("Chef::Resource", "Object", "Kernel", "BasicObject")
    if method and method.visibility == PUBLIC and is_basic and name not in rt.kinds[owner].properties:
        raise rt.error("ArgumentError", f"a property cannot be named {name}: every resource has that method")


@DECLARING.method("property_type")
@PROPERTY.singleton("new", "derive")
def _property_type(rt: ChefRuby, self: Value, options: Value = None) -> Property:
    return Property("", named_options(rt, options))


@DECLARING.method("deprecated_property_alias")
def _deprecated_alias(rt: ChefRuby, self: RModule, alias: Value, name: Value, message: Value) -> None:
    add_alias(
        self, rt.name(alias), rt.name(name), lambda: rt.log("warning", f"{rt.here()}: {rt.to_s(message)}")
    )


@DECLARING.method("properties")
def _properties(rt: ChefRuby, self: RModule, inherited: Value = True) -> RHash:
    found = rt.kinds.properties(self) if truthy(inherited) else rt.kinds[self].properties
    return RHash({symbol(name): each for name, each in found.items()})


def _mark(rt: ChefRuby, cls: RModule, option: str, names: Sequence[Value]) -> list[Property]:
    """Sets the option on the named properties and on no others, if any is named. Gives all properties."""
    wanted = set(map(rt.name, rt.flattened(names)))
    for name, each in rt.kinds.properties(cls).items() if wanted else ():
        rt.kinds[cls].properties[name] = Property(name, {**each.options, option: name in wanted})
    return list(rt.kinds.properties(cls).values())


@DECLARING.method("state_properties")
def state_properties(rt: ChefRuby, self: RModule, *names: Value) -> RArray:
    return RArray(each for each in _mark(rt, self, "desired_state", names) if each.is_desired_state)


@DECLARING.method("identity_properties")
def identity_properties(rt: ChefRuby, self: RModule, *names: Value) -> RArray:
    found = _mark(rt, self, "identity", names)
    marked = [each for each in found if each.has("identity")] or [
        each for each in found if each.has("name_property")
    ]
    return RArray(marked or [each for each in found if each.name == "name"])


DECLARING.method("state_attrs")(
    lambda rt, self, *names: RArray(symbol(each.name) for each in state_properties(rt, self, *names))
)
DECLARING.method("identity_attr")(
    lambda rt, self, *names: symbol(identity_properties(rt, self, *names)[0].name)
)


@HAVING.singleton("included")
@DECLARING.method("included")
def _share_declaring(rt: ChefRuby, self: RModule, other: RModule) -> None:
    rt.singleton_class(other).include(rt.builtin("Chef::Mixin::Properties::ClassMethods"))


HAVING.method("property_is_set?")(lambda rt, self, name: property_of(rt, self, name).is_set(self))
HAVING.method("reset_property")(lambda rt, self, name: property_of(rt, self, name).reset(self))


@HAVING.method("copy_properties_from")
def _copy_properties(
    rt: ChefRuby, self: RObject, other: RObject, *names: Value, exclude: Value = UNSET
) -> Value:
    unwanted = ["name"] if exclude is UNSET else list(map(rt.name, rt.listed(exclude)))
    for name in map(rt.name, names) if names else rt.kinds.properties(rt.class_of(other)):
        if name not in unwanted and property_of(rt, other, symbol(name)).is_set(other):
            rt.send(self, name, rt.send(other, name))
    return self


@VALIDATING.method("set_or_return")
def _set_or_return(rt: ChefRuby, self: RObject, name: Value, value: Value, options: Value) -> Value:
    declared = Property(rt.name(name), named_options(rt, rt.hash(options)))
    return declared.get(rt, self) if value is None else declared.set(rt, self, value)


@VALIDATING.method("validate")
def _validate(rt: ChefRuby, self: RObject, values: RHash, rules: Value) -> RHash:
    for key, rule in rt.hash(rules).pairs():
        options = named_options(rt, rule) if isinstance(rule, RHash) else {"required": rule}
        declared = Property(rt.name(key), options)
        value = values.get(symbol(declared.name), values.get(RString(declared.name)))
        if value is None and declared.has_default:
            values.put(key, value := declared.get(rt, self))
        if value is None and declared.has("required"):
            raise declared.missing(rt)
        validation.check(rt, self, declared.name, options, value)
    return values


def _declare_option_reader(method: str) -> None:
    PROPERTY.method(method)(lambda rt, self: self.options.get(method.removesuffix("?")))


for _reader in (
    "default",
    "description",
    "equal_to",
    "identity?",
    "name_property?",
    "sensitive?",
    "required?",
):
    _declare_option_reader(_reader)
PROPERTY.method("name")(lambda rt, self: symbol(self.name))
PROPERTY.method("to_s", "inspect")(lambda rt, self: RString(self.name or "a property type"))
PROPERTY.method("options")(lambda rt, self: RHash({symbol(key): each for key, each in self.options.items()}))
PROPERTY.method("desired_state?")(lambda rt, self: self.is_desired_state)
PROPERTY.method("has_default?")(lambda rt, self: self.has_default)
PROPERTY.method("is_set?")(lambda rt, self, owner: self.is_set(owner))
PROPERTY.method("reset")(lambda rt, self, owner: self.reset(owner))
PROPERTY.method("get")(lambda rt, self, owner: self.get(rt, owner))
PROPERTY.method("set")(lambda rt, self, owner, value: self.set(rt, owner, value))
