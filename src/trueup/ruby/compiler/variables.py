"""Rules for reading and assigning variables and constants, and for `defined?`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from trueup.ruby.compiler.generator import Generator, Rule
from trueup.ruby.compiler.literals import array_of, is_pair
from trueup.ruby.compiler.operators import binary_operation
from trueup.ruby.compiler.parsing import Node

_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_RESTS = ("rest_assignment", "splat_parameter")
_ACCESSORS = {
    "instance_variable": ("ivar", "rt, self"),
    "class_variable": ("class_variable", "rt, cx"),
    "global_variable": ("global", "rt"),
    "constant": ("constant", "rt, cx"),
}


class Place(NamedTuple):
    """Something assignable, whose receiver and indexes have been evaluated."""

    read: Callable[[], str]
    write: Callable[[str], None]
    guard: str = ""  # the receiver of `&.`


def _identifier(g: Generator, node: Node) -> str:
    name = node.text
    if variable := g.variable(name):
        return variable
    if name == "__LINE__":
        return f"({node.line} + __source_map__.offset)"
    if name == "__FILE__":
        return "RString(__source_map__.file)"
    if name == "__ENCODING__":
        return g.send("RString()", "encoding")
    if name == "block_given?":
        return "(block is not None)"
    if name in ("binding", "local_variables"):
        g.capture_binding()
    return g.placed(f"rt.find(self, {name + ' 0fv'!r})(rt, self)")


def _accessor(g: Generator, node: Node) -> tuple[str, str]:
    if node.type == "global_variable":
        g.use_match()  # as `$1` does, and any alias of it
    return _ACCESSORS[node.type]


def _read(g: Generator, node: Node) -> str:
    if node.type == "instance_variable":
        return f"get_ivar(self, {node.text!r})"
    kind, arguments = _accessor(g, node)
    return g.placed(f"get_{kind}({arguments}, {node.text!r})")


def namespace_of(g: Generator, node: Node) -> str:
    scope = node.get("scope")
    return g.value(scope) if scope else "rt.object_class"


def _scoped_constant(g: Generator, node: Node) -> str:
    return g.placed(f"get_scoped_constant(rt, {namespace_of(g, node)}, {node['name'].text!r})")


def place_of(g: Generator, node: Node) -> Place:
    if node.type == "identifier":
        variable = g.writable(node.text)
        return Place(lambda: variable, lambda code: g.emit(f"{variable} = {code}"))
    if node.type in _ACCESSORS:
        kind, arguments = _accessor(g, node)
        setter = f"set_{kind}({arguments}, {node.text!r}, "
        return Place(lambda: _read(g, node), lambda code: g.emit(f"{setter}{code})"))
    if node.type == "scope_resolution":
        arguments = f"rt, {g.keep(namespace_of(g, node))}, {node['name'].text!r}"
        return Place(
            lambda: f"get_scoped_constant({arguments})",
            lambda code: g.emit(f"set_scoped_constant({arguments}, {code})"),
        )
    if node.type in _LISTS:
        if len(node.children) == 1 and node.children[0].type in _LISTS and node.text.endswith(")"):
            return place_of(g, node.children[0])  # the parentheses of `(a, b) = list` only group
        return _list_place(g, node.children)
    if node.type == "element_reference":
        return _element_place(g, node)
    if node.type != "call":
        raise g.syntax_error("this cannot be assigned to")
    receiver, name = g.keep(g.value(node["receiver"])), node["method"].text
    guard = receiver if node["operator"].type == "&." else ""
    return Place(
        lambda: g.send(receiver, name), lambda code: g.emit(g.send(receiver, name + "=", code)), guard
    )


def _element_place(g: Generator, node: Node) -> Place:
    receiver, nodes = g.keep(g.value(node["object"])), node.all(None)
    if any(each.type == "splat_argument" or is_pair(each) for each in nodes):
        items = g.keep(array_of(g, nodes))
        return Place(
            lambda: f"rt.find({receiver}, '[] *')(rt, {receiver}, *{items})",
            lambda code: g.emit(f"rt.find({receiver}, '[]= *')(rt, {receiver}, *{items}, {code})"),
        )
    indexes = [g.keep(g.value(each)) for each in nodes]
    return Place(
        lambda: g.send(receiver, "[]", *indexes), lambda code: g.emit(g.send(receiver, "[]=", *indexes, code))
    )


def _list_place(g: Generator, nodes: Sequence[Node]) -> Place:
    rest = next((index for index, node in enumerate(nodes) if node.type in _RESTS), None)
    targets = [next(iter(node.children), None) if node.type in _RESTS else node for node in nodes]
    places = [place_of(g, target) if target else None for target in targets]

    def write(code: str) -> None:
        parts = [g.name() for _ in nodes]
        g.emit(f"{', '.join(parts)}, = destructure(rt, {code}, {len(nodes)}, {rest})")
        for place, part in zip(places, parts, strict=True):
            if place:
                place.write(part)

    return Place(lambda: "None", write)


def _unless_nil(g: Generator, place: Place, assign: Callable[[], str]) -> str:
    if not place.guard:
        return assign()
    result = g.name()
    g.emit(f"{result} = None")
    with g.indented(f"if {place.guard} is not None:"):
        g.emit(f"{result} = {assign()}")
    return result


def _written(g: Generator, target: Node, place: Place, code: str) -> str:
    if target.type == "identifier":
        place.write(code)
        return place.read()
    value = g.keep(code)
    place.write(value)
    return value


def _assignment(g: Generator, node: Node) -> str:
    target = node["left"]
    if target.type == "constant" and g.scope.outermost.kind == "method":
        raise g.syntax_error("dynamic constant assignment")
    place = place_of(g, target)
    return _unless_nil(g, place, lambda: _written(g, target, place, g.value(node["right"])))


def _operator_assignment(g: Generator, node: Node) -> str:
    target, operator = node["left"], node["operator"].type[:-1]
    place = place_of(g, target)

    def combine() -> str:
        left, right = g.in_order([place.read, lambda: g.value(node["right"])])
        return _written(g, target, place, binary_operation(g, left, operator, right))

    def fill() -> str:
        result, current = g.name(), place.read()
        if operator == "||" and target.type in ("constant", "scope_resolution", "class_variable"):
            current = f"({current} if {_definition(g, target)[0]} else None)"
        g.emit(f"{result} = {current}")
        with g.indented(f"if {'not ' if operator == '||' else ''}{g.truth(result)}:"):
            g.emit(f"{result} = {g.value(node['right'])}")
            place.write(result)
        return result

    return _unless_nil(g, place, fill if operator in ("||", "&&") else combine)


def defined(g: Generator, node: Node) -> str:
    test, description = _definition(g, node)
    return f"(frozen_string({description!r}) if {test} else None)"


def _definition(g: Generator, node: Node) -> tuple[str, str]:
    """A Python test of whether the expression is defined, and Ruby's word for it."""
    kind = node.type
    if kind == "parenthesized_statements" and len(node.children) == 1:
        return _definition(g, node.children[0])
    if kind == "identifier":
        if g.variable(node.text):
            return "True", "local-variable"
        if node.text in ("__FILE__", "__LINE__", "__ENCODING__"):
            return "True", "expression"
        return f"rt.responds_to(self, {node.text!r}, True)", "method"
    if kind in _ACCESSORS:
        accessor, arguments = _accessor(g, node)
        word = "class variable" if kind == "class_variable" else kind.replace("_", "-")
        return f"has_{accessor}({arguments}, {node.text!r})", word
    if kind == "scope_resolution":
        return _having(g, node.get("scope"), "has_scoped_constant(rt, ", node["name"].text), "constant"
    if kind == "array":
        return " and ".join(["True", *(_definition(g, item)[0] for item in node.children)]), "expression"
    if kind == "yield":
        return "block is not None", "yield"
    if kind == "super" or (kind == "call" and node.children[0].type == "super"):
        return "has_super(rt, cx, self)", "super"
    if kind in ("call", "element_reference", "binary", "unary"):
        return _call_definition(g, node)
    if kind in ("assignment", "operator_assignment"):
        g.branch_of(node)  # never run, but it declares its variables
        return "True", "assignment"
    return "True", kind if kind in ("self", "nil", "true", "false") else "expression"


def _call_definition(g: Generator, node: Node) -> tuple[str, str]:
    receiver = node.get("receiver") or node.get("object") or node.get("left") or node.get("operand")
    named = node.get("method") or node.get("operator")
    name = named.text if named else "[]"
    is_safe = node.type == "call" and receiver and node["operator"].type == "&."
    is_signed_number = node.type == "unary" and node["operand"].type in ("integer", "float") and name in "+-"
    if node.get("block") or is_safe or is_signed_number or name in ("&&", "||", "and", "or", "defined?"):
        return "True", "expression"
    if node.type == "unary":
        name = {"-": "-@", "+": "+@", "not": "!"}.get(name, name)
    listed = node.get("arguments")
    arguments = listed.children if listed else node.all("right") + node.all(None)
    tests = [_definition(g, argument)[0] for argument in arguments]
    if receiver is None:
        tests.append(f"rt.responds_to(self, {name!r}, True)")
    else:
        tests.append(_having(g, receiver, "rt.responds_to(", name))
    return " and ".join(tests), "method"


def _having(g: Generator, owner: Node | None, call: str, name: str) -> str:
    """Whether the owner is defined, can be evaluated, and has something of this name."""
    result = g.name()
    g.emit(f"{result} = False")
    with g.indented(f"if {_definition(g, owner)[0] if owner else True}:"):
        with g.indented("try:"):
            g.emit(f"{result} = {call}{g.value(owner) if owner else 'rt.object_class'}, {name!r})")
        g.emit("except RubyError: pass")
    return result


RULES: dict[str, Rule] = {
    "identifier": _identifier,
    **dict.fromkeys(_ACCESSORS, _read),
    "scope_resolution": _scoped_constant,
    "assignment": _assignment,
    "operator_assignment": _operator_assignment,
}
