"""The syntax tree. A node's `start` and `end` are the offsets of the text that an error in it points at."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(slots=True)
class Node:
    start: int
    end: int

    def children(self) -> Iterator[Node]:
        fields: tuple[str, ...] = self.__match_args__
        for field in fields[2:]:
            value = getattr(self, field)
            if isinstance(value, Node):
                yield value
            elif isinstance(value, list):
                yield from value

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(list(node.children()))


@dataclass(slots=True)
class Literal(Node):
    value: str | int | float | bool | None


@dataclass(slots=True)
class Default(Node):
    pass


@dataclass(slots=True)
class Regex(Node):
    source: str


@dataclass(slots=True)
class Name(Node):
    """A bare word that could name a class, a function or a type of resource."""

    value: str


@dataclass(slots=True)
class TypeName(Node):
    value: str


@dataclass(slots=True)
class Variable(Node):
    name: str


@dataclass(slots=True)
class Interpolation(Node):
    parts: list[Node]


@dataclass(slots=True)
class Heredoc(Node):
    syntax: str
    text: Node


@dataclass(slots=True)
class Array(Node):
    items: list[Node]


@dataclass(slots=True)
class Entry(Node):
    key: Node
    value: Node


@dataclass(slots=True)
class Hash(Node):
    entries: list[Entry]


@dataclass(slots=True)
class Parenthesized(Node):
    inner: Node


@dataclass(slots=True)
class Unary(Node):
    operator: str  # "!", "-", or "*" for a splat
    operand: Node


@dataclass(slots=True)
class Binary(Node):
    operator: str
    left: Node
    right: Node


@dataclass(slots=True)
class Assignment(Node):
    target: Node
    value: Node


@dataclass(slots=True)
class Relationship(Node):
    arrow: str
    left: Node
    right: Node


@dataclass(slots=True)
class Access(Node):
    target: Node
    keys: list[Node]


@dataclass(slots=True)
class Block(Node):
    statements: list[Node]


@dataclass(slots=True)
class Parameter(Node):
    name: str
    type: Node | None
    default: Node | None
    captures_rest: bool


@dataclass(slots=True)
class Lambda(Node):
    parameters: list[Parameter]
    return_type: Node | None
    body: Block


@dataclass(slots=True)
class Call(Node):
    """`f(a, b)`, `f a, b` or `a.f(b)`. `Integer(a)` is a call of `new` with the type first."""

    name: str
    arguments: list[Node]
    block: Lambda | None = None
    is_method: bool = False


@dataclass(slots=True)
class If(Node):
    test: Node
    then: Block
    otherwise: Block
    negated: bool  # `unless`


@dataclass(slots=True)
class Option(Node):
    patterns: list[Node]
    result: Node


@dataclass(slots=True)
class Case(Node):
    subject: Node
    options: list[Option]
    is_selector: bool


@dataclass(slots=True)
class Attribute(Node):
    name: str  # "*" takes a hash of attributes
    appends: bool
    value: Node


@dataclass(slots=True)
class ResourceBody(Node):
    title: Node
    attributes: list[Attribute]


@dataclass(slots=True)
class Resource(Node):
    type: Node
    bodies: list[ResourceBody]
    form: str = ""  # "@" or "@@"


@dataclass(slots=True)
class ResourceDefaults(Node):
    type: Node
    attributes: list[Attribute]


@dataclass(slots=True)
class ResourceOverride(Node):
    references: Node
    attributes: list[Attribute]


@dataclass(slots=True)
class Collector(Node):
    type_name: str
    exported: bool
    query: Node | None
    attributes: list[Attribute]


@dataclass(slots=True)
class Render(Node):
    """Text of a template, or an expression in `<%= %>`."""

    value: Node


@dataclass(slots=True)
class Definition(Node):
    name: str


@dataclass(slots=True)
class ClassDefinition(Definition):
    parameters: list[Parameter]
    parent: str | None
    body: Block


@dataclass(slots=True)
class DefinedType(Definition):
    parameters: list[Parameter]
    body: Block


@dataclass(slots=True)
class FunctionDefinition(Definition):
    parameters: list[Parameter]
    return_type: Node | None
    body: Block


@dataclass(slots=True)
class NodeDefinition(Definition):
    matches: list[Literal | Regex]
    parent: str | None
    body: Block


@dataclass(slots=True)
class TypeAlias(Definition):
    type: Node


@dataclass(slots=True)
class Template(Node):
    parameters: list[Parameter] | None  # None if it declares none, and so takes any
    body: Block


def without_parentheses(node: Node) -> Node:
    while isinstance(node, Parenthesized):
        node = node.inner
    return node
