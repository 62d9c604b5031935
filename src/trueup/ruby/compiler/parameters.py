"""The parameters of methods and blocks, as Python parameters and the statements that bind them."""

from __future__ import annotations

from typing import NamedTuple

from trueup.ruby.compiler.generator import Generator
from trueup.ruby.compiler.parsing import Node
from trueup.ruby.compiler.variables import place_of

_KINDS = {
    "identifier": ("req", ""),
    "destructured_parameter": ("req", ""),
    "optional_parameter": ("opt", ""),
    "splat_parameter": ("rest", "*"),
    "hash_splat_parameter": ("keyrest", "**"),
    "block_parameter": ("block", "&"),
    "keyword_parameter": ("key", ""),
    "hash_splat_nil": ("nokey", ""),
}
_POSITIONAL = ("req", "opt", "rest")


class Parameter(NamedTuple):
    kind: str  # as `Method#parameters` names it
    name: str
    variable: str
    node: Node | None = None


class Parameters:
    """Declares its variables in the generator's current scope."""

    def __init__(self, g: Generator, node: Node | None, numbered: int = 0) -> None:
        self._g = g
        self._all = [self._declare("req", f"_{number + 1}") for number in range(numbered)]
        self._has_trailing_comma = bool(node and node.text.rstrip("| \t").endswith(","))
        for child in node.children if node else ():
            if child.field == "locals":
                g.declare(child.text, g.scope)
            elif child.type == "forward_parameter":
                self._all += [
                    self._declare(*each) for each in (("rest", "*"), ("keyrest", "**"), ("block", "&"))
                ]
            else:
                self._all.append(self._declare_node(child))

    def _declare_node(self, node: Node) -> Parameter:
        kind, name = _KINDS[node.type]
        named = node if node.type == "identifier" else node.get("name")
        if node.type == "destructured_parameter":
            for inner in node.descendants():
                if inner.type == "identifier":
                    self._g.declare(inner.text, self._g.scope)
        if kind == "key" and not node.get("value"):
            kind = "keyreq"
        return self._declare(kind, named.text if named else name, node)

    def _declare(self, kind: str, name: str, node: Node | None = None) -> Parameter:
        g = self._g
        variable = g.declare(name, g.scope) if name and name not in g.scope.variables else g.name("v")
        g.scope.parameters.add(variable)
        return Parameter(kind, name, variable, node)

    def _variables(self, *kinds: str) -> list[str]:
        return [parameter.variable for parameter in self._all if parameter.kind in kinds]

    def signature(self, line: int, returns: bool = False) -> str:
        parameters = tuple((parameter.kind, parameter.name) for parameter in self._all)
        return self._g.constant(f"Signature({parameters!r}, {line}, {returns})")

    def bind_for_method(self, signature: str) -> list[str]:
        """Emits the binding statements, and gives the Python parameters up to the `*`, and `keywords`."""
        g, kinds = self._g, [parameter.kind for parameter in self._all if parameter.kind in _POSITIONAL]
        if kinds != sorted(kinds, key=_POSITIONAL.index):
            header = ["*args"]
            g.emit(f"{', '.join(self._variables(*_POSITIONAL))}, = bind_positional({signature}, args)")
        else:
            rest = "".join(self._variables("rest"))
            header = [
                *self._variables("req"),
                *(f"{each}=UNSET" for each in self._variables("opt")),
                f"*{rest}",
            ]
            if rest:
                g.emit(f"{rest} = RArray({rest})")
        if self._variables("key", "keyreq", "keyrest"):
            header.append("keywords=None")
        self._finish(signature, "block")
        return header

    def bind_for_block(self, signature: str) -> list[str]:
        g, required = self._g, self._variables("req")
        if len(self._variables("req", "block")) < len(self._all):
            header = ["*args", "strict=False"]
            targets = ", ".join([*self._variables(*_POSITIONAL), "keywords"])
            g.emit(f"{targets}, = bind_block(rt, {signature}, args, strict)")
        elif len(required) > 1 or self._has_trailing_comma:
            first, second, *others = required if len(required) > 1 else [*required, g.name()]
            header = [f"{first}=None", f"{second}=UNSET", *(f"{each}=None" for each in others), "*_"]
            targets = ", ".join([first, second, *others])
            g.emit(f"if {second} is UNSET: {targets} = destructure(rt, {first}, {len(others) + 2}, None)")
        else:
            header = [*(f"{each}=None" for each in required), "*_"]
        self._finish(signature, "given")
        return header + (["given=None"] if self._variables("block") else [])

    def _finish(self, signature: str, block: str) -> None:
        g = self._g
        if keywords := self._variables("key", "keyreq", "keyrest"):
            g.emit(f"{', '.join(keywords)}, = bind_keywords(rt, {signature}, keywords)")
        for variable in self._variables("block"):
            g.emit(f"{variable} = {block}")
        for kind, _, variable, node in self._all:
            if node and kind in ("opt", "key"):
                with g.indented(f"if {variable} is UNSET:"):
                    g.emit(f"{variable} = None")
                    g.emit(f"{variable} = {g.value(node['value'])}")
            elif node and node.type == "destructured_parameter":
                place_of(g, node).write(variable)

    def passed_on(self) -> str:
        """The arguments of a bare `super`."""
        arguments, keywords = [], []
        for kind, name, variable, _ in self._all:
            if kind in _POSITIONAL:
                arguments.append(f"*splat(rt, {variable})" if kind == "rest" else variable)
            elif kind.startswith("key"):
                keywords.append(
                    f"**{variable}.table" if kind == "keyrest" else f"{self._g.symbol(name)}: {variable}"
                )
        return ", ".join(arguments + ([f"Keywords({{{', '.join(keywords)}}})"] if keywords else []))
