"""Object types and their instances, among them Error and Deferred."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Deferred
from trueup.puppet.types.base import ANY, Type
from trueup.puppet.types.containers import Field, StructType
from trueup.puppet.types.keys import fingerprint, same
from trueup.puppet.types.mismatch import assert_instance
from trueup.puppet.types.operators import constraint_covers, option_matches
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.text import literal, quote
from trueup.puppet.types.unions import OptionalType
from trueup.puppet.types.values import DEFAULT, Member, RichValue, Value

_REQUIRED = object()

_DEFINITION = """Struct[{
    Optional[name] => String[1],
    Optional[parent] => Type,
    Optional[attributes] => Hash[String[1], Variant[Type, Struct[{
        type => Type,
        Optional[value] => Any,
        Optional[kind] => Enum[constant, derived, given_or_derived, reference],
        Optional[final] => Boolean,
        Optional[override] => Boolean,
    }]]],
    Optional[constants] => Hash[String[1], Any],
    Optional[equality] => Variant[String[1], Array[String[1]]],
    Optional[equality_include_type] => Boolean,
}]"""


class Attribute(NamedTuple):
    type: Type
    default: Value = _REQUIRED
    is_constant: bool = False

    def __str__(self) -> str:
        if self.default is _REQUIRED:
            return self.type.literal()
        return f"{{type => {self.type.literal()}, value => {literal(self.default)}}}"


class ObjectType(Type):
    """A record with named, typed attributes. Every one of these fits the bare `Object`."""

    __slots__ = ("_name", "attributes", "equality", "parent")

    def __init__(
        self,
        name: str = "Object",
        attributes: dict[str, Attribute] | None = None,
        parent: ObjectType | None = None,
        equality: Sequence[str] | None = None,
    ) -> None:
        self._name = name
        self.attributes = attributes or {}  # the inherited ones too
        self.parent = parent
        self.equality = equality

    @property
    def name(self) -> str:
        return self._name

    def named(self, name: str) -> Type:
        if self is OBJECT or self._name != "Object":
            return self
        return ObjectType(name, self.attributes, self.parent, self.equality)

    def is_instance(self, value: Value) -> bool:
        if isinstance(value, Instance):
            return self.accepts_single(value.type)
        return isinstance(value, Deferred) and self.accepts_single(DEFERRED)

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, ObjectType):
            return False
        return (
            self is OBJECT
            or self == other
            or (other.parent is not None and self.accepts_single(other.parent))
        )

    def identity(self) -> Hashable:
        return self._name, tuple(self.attributes)

    def narrowed(self, arguments: list[Value]) -> Type:
        if self is not OBJECT or len(arguments) != 1:
            return super().narrowed(arguments)
        return _define(arguments[0])

    def __str__(self) -> str:
        """On its own, it is written with its definition."""
        inherited = self.parent.attributes if self.parent else {}
        own = [
            (quote(name), each) for name, each in self.attributes.items() if inherited.get(name) is not each
        ]
        parts = {
            "name": self._name != "Object" and quote(self._name),
            "parent": self.parent and self.parent.name,
            "attributes": _entries((name, each) for name, each in own if not each.is_constant),
            "constants": _entries((name, literal(each.default)) for name, each in own if each.is_constant),
        }
        return f"Object[{_entries(pair for pair in parts.items() if pair[1]) or '{}'}]"

    def settable(self) -> dict[str, Attribute]:
        """In the order of `new`'s arguments: those that are required come first."""
        free = [(name, each) for name, each in self.attributes.items() if not each.is_constant]
        return dict(sorted(free, key=lambda pair: pair[1].default is not _REQUIRED))

    def create(self, arguments: Sequence[Value]) -> Value:
        """From one hash of attributes by name, or from attributes in order."""
        settable = self.settable()
        fields = {name: Field(each.type, each.default is not _REQUIRED) for name, each in settable.items()}
        by_name = StructType(fields)
        if len(arguments) > len(settable) and not (len(arguments) == 1 and by_name.is_instance(arguments[0])):
            raise TrueupError(f"{self.name}() takes at most {len(settable)} arguments, got {len(arguments)}")
        given = dict(zip(settable, arguments, strict=False))
        is_hash = len(arguments) == 1 and isinstance(arguments[0], dict)
        if is_hash and (by_name.is_instance(arguments[0]) or not by_name.is_instance(given)):
            given = arguments[0]
        assert_instance(by_name, given, f"{self.name}()")
        return self.instance({name: given.get(name, each.default) for name, each in self.attributes.items()})

    def instance(self, values: dict[str, Value]) -> Value:
        return Instance(self, values)


def _entries(pairs: Iterable[tuple[str, object]]) -> str:
    text = ", ".join(f"{key} => {value}" for key, value in pairs)
    return text and f"{{{text}}}"


class Instance(RichValue):
    __slots__ = ("type", "values")

    def __init__(self, type_: ObjectType, values: dict[str, Value]) -> None:
        self.type = type_
        self.values = values

    def given(self) -> dict[str, Value]:
        """The attributes that differ from their defaults."""
        attributes = self.type.attributes
        return {
            name: value for name, value in self.values.items() if not same(value, attributes[name].default)
        }

    def member(self, name: str) -> Member | None:
        if name == "message" and isinstance(self.type, ErrorType):
            name = "msg"
        return (lambda _: self.values[name]) if name in self.values else None

    def infer(self) -> Type:
        if isinstance(self.type, ErrorType):
            return ErrorType(*(self.values[name] for name in ErrorType.PARAMETERS))
        return self.type

    def literal(self) -> str:
        return f"{self.type.name}({literal(self.given())})"

    __str__ = literal

    def _compared(self) -> Hashable:
        return fingerprint([self.values[name] for name in self.type.equality or self.values])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Instance) and self.type == other.type and self._compared() == other._compared()
        )

    def __hash__(self) -> int:
        return hash(self._compared())


def _define(definition: Value) -> ObjectType:
    if isinstance(definition, dict):
        for key in ("functions", "type_parameters", "annotations", "checks"):
            if key in definition:
                raise UnsupportedError(f"an Object type with {key} is not supported")
    assert_instance(parse_type(_DEFINITION), definition, "the definition of an Object")
    parent = definition["parent"].resolved if "parent" in definition else None
    if not isinstance(parent, ObjectType | None):
        raise TrueupError(f"the parent of an Object must be an Object type, got {parent}")
    attributes = dict(parent.attributes) if parent else {}
    for name, declared in definition.get("attributes", {}).items():
        attributes[name] = _attribute(name, declared, attributes.get(name))
    for name, value in definition.get("constants", {}).items():
        attributes[name] = Attribute(ANY, value, is_constant=True)
    equality = definition.get("equality", parent.equality if parent else None)
    equality = [equality] if isinstance(equality, str) else equality
    if unknown := set(equality or ()) - set(attributes):
        raise TrueupError(f"the equality of an Object names {literal(min(unknown))}, which is no attribute")
    return ObjectType(definition.get("name", "Object"), attributes, parent, equality)


def _attribute(name: str, declared: Value, inherited: Attribute | None) -> Attribute:
    details: dict[str, Value] = {"type": declared} if isinstance(declared, Type) else declared
    if not re.fullmatch(r"[a-z_]\w*", name, re.ASCII):
        raise TrueupError(f"{literal(name)} cannot be the name of an attribute")
    if details.get("kind") in ("derived", "given_or_derived"):
        raise UnsupportedError(f"the attribute {name} is derived, which is not supported")
    if (inherited is not None) != details.get("override", False):
        raise TrueupError(f"the attribute {name} must have override => true if, and only if, it is inherited")
    if "value" in details:
        assert_instance(details["type"], details["value"], f"the default of the attribute {name}")
    default = details.get("value", None if isinstance(declared, OptionalType) else _REQUIRED)
    return Attribute(details["type"], default, details.get("kind") == "constant")


class ErrorType(ObjectType):
    """`Error[kind, issue_code]`, each matched as an option of a case would be."""

    __slots__ = ("constraints",)
    PARAMETERS = ("kind", "issue_code")

    def __init__(self, *constraints: Value) -> None:
        text = parse_type("Optional[String[1]]")
        attributes = {
            "msg": Attribute(parse_type("String[1]")),
            "kind": Attribute(text, None),
            "details": Attribute(parse_type("Optional[Hash[String[1], Data]]"), None),
            "issue_code": Attribute(text, None),
        }
        super().__init__("Error", attributes)
        self.constraints = {n: c for n, c in zip(self.PARAMETERS, constraints, strict=False) if c is not None}

    def is_instance(self, value: Value) -> bool:
        return (
            isinstance(value, Instance)
            and isinstance(value.type, ErrorType)
            and all(option_matches(value.values[name], wanted) for name, wanted in self.constraints.items())
        )

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, ErrorType) and all(
            constraint_covers(wanted, other.constraints.get(name))
            for name, wanted in self.constraints.items()
        )

    def parameters(self) -> Sequence[Value]:
        written = [self.constraints.get(name, DEFAULT) for name in self.PARAMETERS]
        return written if "issue_code" in self.constraints else written[: len(self.constraints)]

    def identity(self) -> Hashable:
        return fingerprint(self.constraints)

    def generalized(self) -> Type:
        return ERROR

    def __str__(self) -> str:
        return self.literal()

    def narrowed(self, arguments: list[Value]) -> Type:
        if len(arguments) > 2:
            raise TrueupError("Error[] takes a kind and perhaps an issue code")
        return ErrorType(*arguments)

    def instance(self, values: dict[str, Value]) -> Value:
        return Instance(ERROR, values)


class _DeferredType(ObjectType):
    __slots__ = ()

    def instance(self, values: dict[str, Value]) -> Value:
        return Deferred(values["name"], values["arguments"] or [], values["arguments"] == [])


OBJECT = ObjectType()
ERROR = ErrorType()
DEFERRED = _DeferredType(
    "Deferred",
    {
        "name": Attribute(parse_type(r"Pattern[/\A[$]?[a-z][a-z0-9_]*(?:::[a-z][a-z0-9_]*)*\z/]")),
        "arguments": Attribute(parse_type("Optional[Array]"), None),
    },
)
