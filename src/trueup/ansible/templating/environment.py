"""The Jinja2 environment: what it compiles templates to, and the filters and tests that it knows."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from jinja2 import Template, Undefined, UndefinedError, nodes, pass_context
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from trueup.ansible.templating import address_filters, collection_filters, predicates, text_filters
from trueup.ansible.templating.own_plugins import OwnPlugins, Plugin
from trueup.ansible.templating.undefined import Broken, Missing, missing_for, settled
from trueup.ansible.values import OMIT, Source
from trueup.model.values import Value

RENDER = "<render>"  # the name under which a template's context holds a function that renders text
LOOKUP_FUNCTIONS = ("lookup", "query", "q")
_COLLECTIONS = (
    "ansible.builtin.",
    "ansible.legacy.",
    "ansible.utils.",
    "ansible.netcommon.",
    "community.general.",
)
_TAKE_MISSING = frozenset({"default", "d", "mandatory", "ternary", "type_debug", "defined", "undefined"})


class Renderer(Protocol):
    def lazily(self, value: Value) -> Value: ...


class Unrendered:
    """A variable, or a part of one. Only the part that a template reaches is rendered."""

    __slots__ = ("_parts", "_renderer", "_value", "raw")

    def __init__(self, renderer: Renderer, raw: Value) -> None:
        self._renderer = renderer
        self.raw = raw
        self._parts: dict[Value, Unrendered] = {}
        self._value: list[Value] = []

    def part(self, key: Value) -> Value:
        if self._value:  # the template may have changed its copy
            return self._value[0].get(key, OMIT)
        return self._parts.setdefault(key, Unrendered(self._renderer, self.raw[key]))

    def holds(self, key: Value) -> bool:
        return isinstance(self.raw, dict) and isinstance(key, (str, int)) and key in self.raw

    def value(self) -> Value:
        if not self._value:
            whole = self._renderer.lazily(self.raw)
            if self._parts:
                whole.update({key: part.value() for key, part in self._parts.items()})
            self._value.append(whole)
        return self._value[0]


def _value_of(reached: Value) -> Value:
    value = reached.value() if type(reached) is Unrendered else reached
    return str(value) if type(value) is Broken else value  # which raises


@pass_context
def _render_literal(context: Context, text: str) -> Value:
    return context[RENDER](text)


class _Rewriter(NodeTransformer):
    """Has a variable rendered at the end of each path such as `a.b[c]`, not at its start."""

    def __init__(self, *, nested: bool = False) -> None:
        self._nested = nested  # whether a quoted string is itself a template

    def visit_Name(self, node: nodes.Name) -> nodes.Node:  # noqa: N802
        return _through("<value>", node) if node.ctx == "load" else node

    def visit_Getattr(self, node: nodes.Getattr | nodes.Getitem) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        is_slice = isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice)
        if isinstance(node.node, nodes.Filter) and node.node.name == "<value>" and not is_slice:
            node.node = node.node.node or node.node
        return _through("<value>", node)

    visit_Getitem = visit_Getattr  # noqa: N815

    def visit_Call(self, node: nodes.Call) -> nodes.Node:  # noqa: N802
        is_lookup = isinstance(node.node, nodes.Name) and node.node.name in LOOKUP_FUNCTIONS
        return (_Rewriter(nested=True) if is_lookup else self).generic_visit(node)

    def visit_Const(self, node: nodes.Const) -> nodes.Node:  # noqa: N802
        is_template = (
            self._nested and isinstance(node.value, str) and "{{" in node.value and "}}" in node.value
        )
        return _through(RENDER, node) if is_template else node


def _through(name: str, node: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno, environment=node.environment)


class _Generator(NativeCodeGenerator):
    def _output_child_to_const(self, node: nodes.Expr, frame: Any, finalize: Any) -> str:
        if isinstance(node, nodes.TemplateData):
            return node.data
        raise nodes.Impossible  # or `{{ 1 }}` would become text


def joined(pieces: Iterable[Value]) -> Value:
    """A lone value keeps its type. Anything else is text, whatever it looks like."""
    values = [piece for piece in pieces if piece is not None]
    return "".join(map(str, map(settled, values))) if len(values) > 1 else next(iter(values), None)


class _Plugins(dict[str, Callable[..., Any]]):
    """Filters or tests, which also answer to their collections' names."""

    def __init__(self, own: OwnPlugins, kind: str, *tables: Mapping[str, Plugin]) -> None:
        self._find, self._declared = functools.partial(own.find, kind), own.declared[kind]
        self._own: dict[str, Plugin] = {}
        super().__init__((name, _lenient(name, each)) for table in tables for name, each in table.items())

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name.startswith(_COLLECTIONS):
            short = name.split(".", 2)[2]
            exact = short in self and not name.startswith("ansible.legacy.")
            return super().__getitem__(short) if exact else self[short]
        may_be_own = name in self._declared or name not in self
        if may_be_own and name not in self._own and (plugin := self._find(name)):
            self._own[name] = _lenient(name, plugin)
        return self._own.get(name) or super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def _lenient(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives lists for generators, and passes a missing value on to whatever `default` may follow."""

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Missing):
                return argument
        try:
            result = function(*arguments, **options)
            return list(result) if isinstance(result, Iterator) else result
        except UndefinedError as error:
            return missing_for(error)

    return function if name in _TAKE_MISSING else call


class Environment(SandboxedEnvironment):
    code_generator_class = _Generator
    concat = staticmethod(joined)

    def __init__(self, own: OwnPlugins) -> None:
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(trim_blocks=True, undefined=Missing, optimized=False, extensions=extensions)
        self.filters = _Plugins(
            own,
            "filter",
            self.filters,
            text_filters.FILTERS,
            address_filters.FILTERS,
            collection_filters.FILTERS,
        )
        self.filters.update({"<value>": _value_of, RENDER: _render_literal})
        self.tests = _Plugins(own, "test", self.tests, predicates.TESTS)  # type: ignore[arg-type, assignment]
        self._compiled: dict[tuple[str, bool], Template] = {}

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is Unrendered:
            if isinstance(obj.raw, dict) and not hasattr(dict, attribute):
                return self.getitem(obj, attribute)
            obj = obj.value()
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is Unrendered:
            if obj.holds(argument):
                return obj.part(argument)
            obj = obj.value()
        return argument if isinstance(argument, Undefined) else super().getitem(obj, argument)

    def inline(self, text: Source, *, bare: bool = False) -> Template:
        """A template written in YAML, or a `bare` expression such as a condition."""
        if (text, bare) not in self._compiled:
            tree = self.syntax(text, bare=bare)
            self._compiled[text, bare] = self.from_string(_Rewriter(nested=bare).visit(tree))
        return self._compiled[text, bare]

    def syntax(self, text: str, *, bare: bool = False) -> nodes.Template:
        return self.parse(f"{{{{ {text} }}}}" if bare else self._with_literal_backslashes(text))

    def _with_literal_backslashes(self, text: str) -> str:
        """YAML has already had its turn at escapes, so `{{ '\\1' }}` means a backslash and a 1."""
        if "\\" not in text:
            return text
        pieces, inside = [], False
        # The lexer must not trim anything here, or the parser would trim once more.
        for _, kind, piece in self.overlay(trim_blocks=False, keep_trailing_newline=True).lex(text):
            inside = kind == "variable_begin" or (inside and kind != "variable_end")
            pieces.append(piece.replace("\\", "\\\\") if inside and kind == "string" else piece)
        return "".join(pieces)

    def compile(self, source: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(source, str):  # a file
            source = _Rewriter().visit(self.parse(source, *arguments[:2]))
        return super().compile(source, *arguments, **options)
