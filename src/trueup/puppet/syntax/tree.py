"""The syntax tree. A node's `start` and `end` are the offsets of the text that an error in it points at."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.model.fields import Fields


class Node(Fields):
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


class Literal(Node):
    value: str | int | float | bool | None


class Default(Node):
    pass


class Regex(Node):
    source: str


class Name(Node):
    """A bare word that could name a class, a function or a type of resource."""

    value: str


class TypeName(Node):
    value: str


class Variable(Node):
    name: str


class Interpolation(Node):
    parts: list[Node]


class Heredoc(Node):
    syntax: str
    text: Node


class Array(Node):
    items: list[Node]


class Entry(Node):
    key: Node
    value: Node


class Hash(Node):
    entries: list[Entry]


class Parenthesized(Node):
    inner: Node


class Unary(Node):
    operator: str  # "!", "-", or "*" for a splat
    operand: Node


class Binary(Node):
    operator: str
    left: Node
    right: Node


class Assignment(Node):
    target: Node
    value: Node


class Relationship(Node):
    arrow: str
    left: Node
    right: Node


class Access(Node):
    target: Node
    keys: list[Node]


class Block(Node):
    statements: list[Node]


class Parameter(Node):
    name: str
    type: Node | None
    default: Node | None
    captures_rest: bool


class Lambda(Node):
    parameters: list[Parameter]
    return_type: Node | None
    body: Block


class Call(Node):
    """`f(a, b)`, `f a, b` or `a.f(b)`. `Integer(a)` is a call of `new` with the type first."""

    name: str
    arguments: list[Node]
    block: Lambda | None = None
    is_method: bool = False


class If(Node):
    test: Node
    then: Block
    otherwise: Block
    negated: bool  # `unless`


class Option(Node):
    patterns: list[Node]
    result: Node


class Case(Node):
    subject: Node
    options: list[Option]
    is_selector: bool


class Attribute(Node):
    name: str  # "*" takes a hash of attributes
    appends: bool
    value: Node


class ResourceBody(Node):
    title: Node
    attributes: list[Attribute]


class Resource(Node):
    type: Node
    bodies: list[ResourceBody]
    form: str = ""  # "@" or "@@"


class ResourceDefaults(Node):
    type: Node
    attributes: list[Attribute]


class ResourceOverride(Node):
    references: Node
    attributes: list[Attribute]


class Collector(Node):
    type_name: str
    exported: bool
    query: Node | None
    attributes: list[Attribute]


class Render(Node):
    """Text of a template, or an expression in `<%= %>`."""

    value: Node


class Definition(Node):
    name: str


class ClassDefinition(Definition):
    parameters: list[Parameter]
    parent: str | None
    body: Block


class DefinedType(Definition):
    parameters: list[Parameter]
    body: Block


class FunctionDefinition(Definition):
    parameters: list[Parameter]
    return_type: Node | None
    body: Block


class NodeDefinition(Definition):
    matches: list[Literal | Regex]
    parent: str | None
    body: Block


class TypeAlias(Definition):
    type: Node


class Template(Node):
    parameters: list[Parameter] | None  # None if it declares none, and so takes any
    body: Block


def without_parentheses(node: Node) -> Node:
    while isinstance(node, Parenthesized):
        node = node.inner
    return node
