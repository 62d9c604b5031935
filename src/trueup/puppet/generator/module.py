"""Builds the Python module for one manifest or template. Run, it leaves an `evaluator.code.Unit` in UNIT."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from types import CodeType

from trueup.model.diagnostics import TrueupError
from trueup.puppet.evaluator.heredoc_syntax import check_syntax
from trueup.puppet.evaluator.places import CODE_FILENAME, PATH_VARIABLE
from trueup.puppet.generator import python as py
from trueup.puppet.generator.clock import time_assignments
from trueup.puppet.generator.constant_types import constant_type
from trueup.puppet.generator.expressions import Expressions
from trueup.puppet.syntax import tree
from trueup.puppet.syntax.checks import check
from trueup.puppet.syntax.parser import parse_manifest, parse_template
from trueup.puppet.syntax.source import Source

_LOOKAROUND_WORDS = str.maketrans(
    {"(": "LP", "?": "QU", "<": "LT", ">": "GT", "!": "EX", "=": "EQ", ")": "RP"}
)


def translate(source: Source, *, template: bool) -> CodeType:
    root = parse_template(source) if template else parse_manifest(source)
    return generate(source, root)


def generate(source: Source, root: tree.Block | tree.Template) -> CodeType:
    check(source, root)
    module = ast.fix_missing_locations(ModuleBuilder(source, root).build())
    return compile(module, CODE_FILENAME, "exec", dont_inherit=True)


class ModuleBuilder:
    """The module depends on the text alone: it reads its file's path from a variable."""

    def __init__(self, source: Source, root: tree.Block | tree.Template) -> None:
        self._source = source
        self._root = root
        self._statements: list[ast.stmt] = []
        self._definitions: list[ast.expr] = []
        self._constants: dict[str, str] = {}
        self.uses_captures = re.search(r"\$\{?\s*\d|inline_", source.text) is not None
        self.time_assignments = time_assignments(root) if "Timestamp" in source.text else {}
        self.time_variables = {name for name, _ in self.time_assignments.values()}

    def build(self) -> ast.Module:
        root = self._root
        if isinstance(root, tree.Template):
            main = self._routine("template", "", root, root.parameters or [], root.body)
            if self._definitions:
                stray = next(node for node in root.walk() if isinstance(node, tree.Definition))
                raise self._source.error("a template cannot hold definitions", stray.start, stray.end)
            first_statement = None
        else:
            main = self._routine("class", "", root, [], root)
            first_statement = next((s for s in root.statements if not isinstance(s, tree.Definition)), None)
        unit = py.call(
            "Unit",
            main,
            py.tuple_of(self._definitions),
            self._location(first_statement) if first_statement else py.constant(None),
            py.constant(isinstance(root, tree.Template) and root.parameters is not None),
            self._warnings(),
        )
        return ast.Module([*self._statements, py.assignment("UNIT", unit)], [])

    def placed(self, code: ast.expr, node: tree.Node) -> ast.expr:
        """Give generated code the position of the Puppet code that it stands for."""
        if not hasattr(code, "lineno"):
            _, line, column, length = self._source.location(node.start, node.end)
            code.lineno = code.end_lineno = line
            code.col_offset, code.end_col_offset = column - 1, column - 1 + max(length, 0)
        return code

    def site(self, node: tree.Node, attributes: Sequence[tree.Attribute] = ()) -> ast.expr:
        lines = tuple((item.name, self._line(item)) for item in attributes)
        return self._global(py.call("Site", self._location(node), py.constant(lines)))

    def regexp(self, node: tree.Regex) -> ast.expr:
        return self._global(py.call("Regexp", py.constant(node.source)))

    def check_heredoc(self, syntax: str, text: tree.Literal) -> None:
        try:
            check_syntax(syntax, str(text.value))
        except TrueupError as error:
            raise self._source.error(error.message, text.start, text.end) from error

    def closure(self, node: tree.Lambda) -> ast.expr:
        return self._global(self._routine("lambda", "", node, node.parameters, node.body, node.return_type))

    def define(self, node: tree.Definition) -> None:
        match node:
            case tree.ClassDefinition():
                parent = node.parent and node.parent.removeprefix("::").lower()
                made = [self._routine("class", node.name, node, node.parameters, node.body, parent=parent)]
            case tree.DefinedType():
                made = [self._routine("define", node.name, node, node.parameters, node.body)]
            case tree.FunctionDefinition():
                made = [
                    self._routine("function", node.name, node, node.parameters, node.body, node.return_type)
                ]
            case tree.NodeDefinition():
                made = self._nodes(node)
            case tree.TypeAlias():
                made = [self._alias(node)]
        self._definitions += made

    def _nodes(self, node: tree.NodeDefinition) -> list[ast.expr]:
        body, parent = self.function(node.body.statements), node.parent and node.parent.lower()
        made = []
        for match in node.matches:
            if isinstance(match, tree.Regex):
                name, pattern = _pattern_name(match.source), match.source
            else:
                name, pattern = str(match.value).lower(), None
            head = py.constant("node"), py.constant(name), self._location(node), py.constant(()), body
            made.append(py.call("Routine", *head, *map(py.constant, (None, parent, pattern))))
        return made

    def _alias(self, node: tree.TypeAlias) -> ast.expr:
        aliased = constant_type(node.type)
        if aliased is None:
            raise self._source.error("a type alias is made of types and literals only", node.start, node.end)
        return py.call("AliasDefinition", py.constant(node.name), self._location(node), py.constant(aliased))

    def _routine(
        self,
        kind: str,
        name: str,
        node: tree.Node,
        parameters: Sequence[tree.Parameter],
        body: tree.Block,
        return_type: tree.Node | None = None,
        parent: str | None = None,
    ) -> ast.expr:
        siblings = frozenset(parameter.name for parameter in parameters)
        return py.call(
            "Routine",
            py.constant(kind),
            py.constant(name.lower() if kind in ("class", "define") else name),
            self._location(node),
            py.tuple_of(self._parameter(parameter, siblings) for parameter in parameters),
            self.function(body.statements),
            self._type(return_type),
            py.constant(parent),
        )

    def _parameter(self, node: tree.Parameter, siblings: frozenset[str]) -> ast.expr:
        if node.default is None:
            default = py.constant(None)
        elif isinstance(node.default, tree.Literal | tree.Name):
            default = self._constant(node.default.value)
        else:
            default = self.function([node.default], siblings)
        name, line, rest = map(py.constant, (node.name, self._line(node), node.captures_rest))
        return py.call("Parameter", name, line, self._type(node.type), default, rest)

    def _type(self, node: tree.Node | None) -> ast.expr:
        if node is None:
            return py.constant(None)
        constant = constant_type(node)
        return py.constant(constant) if constant else self.function([node])

    def function(self, statements: Sequence[tree.Node], siblings: frozenset[str] = frozenset()) -> ast.expr:
        body = list(map(Expressions(self, siblings).value, statements))
        identifier = f"f{len(self._statements)}"
        self._statements.append(py.function(identifier, body))
        return py.name(identifier)

    def _constant(self, value: object) -> ast.expr:
        if repr(value) not in self._constants:
            self._constants[repr(value)] = self._global(py.call("Constant", py.constant(value))).id
        return py.name(self._constants[repr(value)])

    def _global(self, value: ast.expr) -> ast.Name:
        """Something that is made once, when the module is loaded."""
        identifier = f"g{len(self._statements)}"
        self._statements.append(py.assignment(identifier, value))
        return ast.Name(identifier, ast.Load())

    def _line(self, node: tree.Node) -> int:
        return self._source.location(node.start, node.end).line

    def _location(self, node: tree.Node) -> ast.expr:
        return _located(self._source.location(node.start, node.end)[1:])

    def _warnings(self) -> ast.expr:
        return py.tuple_of(
            py.call(
                "Diagnostic", py.constant(found.message), _located(place[1:]), py.constant(found.severity)
            )
            for found in self._source.warnings
            if (place := found.location)
        )


def _located(position: Sequence[int]) -> ast.expr:
    return py.call("Location", py.name(PATH_VARIABLE), *map(py.constant, position))


def _pattern_name(source: str) -> str:
    """The title that Puppet gives to a node that is matched by a regular expression."""
    spelled = re.sub(r"\(\?[^)]*\)", lambda group: group[0].translate(_LOOKAROUND_WORDS), source.lower())
    return "__node_regexp__" + re.sub(r"[^-\w:.]", "", spelled, flags=re.ASCII).lstrip(".")
