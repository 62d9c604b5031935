"""Each Puppet expression becomes one Python expression, which calls on `evaluator.runtime` by name."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.puppet.generator import declarations
from trueup.puppet.generator import python as py
from trueup.puppet.generator.constant_types import constant_type
from trueup.puppet.syntax import tree

if TYPE_CHECKING:
    from trueup.puppet.generator.module import ModuleBuilder

_COMPARISONS = {"==": "equals", "<": "less", "<=": "less_or_equal", ">": "greater", ">=": "greater_or_equal"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TESTS = (*_COMPARISONS, "!=", "=~", "!~", "in", "and", "or")
_NAVIGATING_FUNCTIONS = ("dig", "get")
_COMPUTED = (tree.Variable, tree.Access, tree.Call)  # never a constant, beside which Python warns of `is`


class Expressions:
    """Translates the body of one function.

    `siblings` are the parameters of which this body is one's default; they may not have values yet.
    """

    def __init__(self, module: ModuleBuilder, siblings: frozenset[str] = frozenset()) -> None:
        self.module = module
        self._siblings = siblings
        self._temporaries = 0

    def value(self, node: tree.Node) -> ast.expr:
        return self.module.placed(self._translate(node), node)

    def values(self, nodes: Sequence[tree.Node]) -> ast.expr:
        """A list, into which splats are spread."""
        return py.list_of(
            py.spread(self.value(node)) if _is_splat(node) else self.value(node) for node in nodes
        )

    def _translate(self, node: tree.Node) -> ast.expr:
        match node:
            case tree.Literal() | tree.Name():
                return py.constant(node.value)
            case tree.Variable():
                return self._variable(node.name)
            case tree.Access() | tree.TypeName():
                return self._access(node)
            case tree.Interpolation():
                return py.call_in_scope("join", py.tuple_of(map(self.value, node.parts)))
            case tree.Call():
                return self._call(node)
            case tree.Assignment():
                return self._assignment(node)
            case tree.Binary():
                return self._binary(node)
            case tree.Unary():
                return self._unary(node)
            case tree.If():
                return self._conditional(node)
            case tree.Case():
                return self._case(node)
            case tree.Block():
                return self._block(node)
            case tree.Array():
                return self.values(node.items)
            case tree.Hash():
                return self._hash(node)
            case tree.Parenthesized():
                return self.value(node.inner)
            case tree.Default():
                return py.name("DEFAULT")
            case tree.Regex():
                return self.module.regexp(node)
            case tree.Heredoc():
                return self._heredoc(node)
            case tree.Render(value=tree.Literal(value=str(text))):
                return py.call(py.scope("output", "append"), py.constant(text))
            case tree.Render():
                return py.call_in_scope("render", self.value(node.value))
            case tree.Definition():
                self.module.define(node)
                return py.constant(None)
        return declarations.translate(self, node)

    def _temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def _truth(self, node: tree.Node) -> ast.expr:
        match tree.without_parentheses(node):
            case tree.Binary(operator=operator) if operator in _TESTS:
                return self.value(node)
            case tree.Unary(operator="!"):
                return self.value(node)
        is_set = py.compare(py.keep("t", self.value(node)), ast.IsNot(), py.constant(None))
        return py.all_of([is_set, py.compare(py.name("t"), ast.IsNot(), py.constant(False))])

    def _variable(self, name: str) -> ast.expr:
        if name.isdigit():
            return py.call_in_scope("capture", py.constant(int(name)))
        if name in self._siblings:
            return py.call_in_scope("sibling_parameter", py.constant(name))
        class_name, _, own_name = name.removeprefix("::").rpartition("::")
        if class_name:
            return py.call(py.scope("read_qualified"), py.constant(class_name), py.constant(own_name))
        lookup = py.call(py.scope("read"), py.constant(name))
        if "::" in name or name in self.module.time_variables:
            return lookup
        variables = py.name(py.VARIABLES)
        return ast.IfExp(py.compare(py.constant(name), ast.In(), variables), py.item(variables, name), lookup)

    def _path(self, node: tree.Node) -> tuple[ast.expr, ast.expr] | None:
        """For `$name[key][key]`, the name and the keys: of node data, only that path is to be recorded."""
        keys: list[tree.Node] = []
        while isinstance(node, tree.Access) and len(node.keys) == 1:
            keys.insert(0, node.keys[0])
            node = node.target
        if not isinstance(node, tree.Variable) or node.name.isdigit() or node.name in self._siblings:
            return None
        return py.constant(node.name), py.tuple_of(map(self.value, keys))

    def _access(self, node: tree.Access | tree.TypeName) -> ast.expr:
        if constant := constant_type(node):
            return py.call(py.scope("run", "types", "constant"), py.constant(constant))
        assert isinstance(node, tree.Access)
        if path := self._path(node):
            return py.call_in_scope("read_path", *path)
        return py.call_in_scope("index", self.value(node.target), py.list_of(map(self.value, node.keys)))

    def _call(self, node: tree.Call) -> ast.expr:
        name, arguments = py.constant(node.name), node.arguments
        block = (
            py.call_in_scope("Closure", self.module.closure(node.block)) if node.block else py.constant(None)
        )
        if node.name in _NAVIGATING_FUNCTIONS and arguments and (path := self._path(arguments[0])):
            return py.call_in_scope("call_navigating", name, *path, self.values(arguments[1:]), block)
        if node.is_method:
            return py.call_in_scope("call_method", name, self.values(arguments), block)
        function = py.item(py.scope("run", "functions"), node.name)
        return py.call(function, py.scope(), self.values(arguments), block)

    def _assignment(self, node: tree.Assignment) -> ast.expr:
        if time := self.module.time_assignments.get(id(node)):
            return py.call_in_scope(
                "assign_time", *map(py.constant, time), self.module.function([node.value])
            )
        value = self.value(node.value)
        if isinstance(node.target, tree.Variable):
            return py.call(py.scope("assign"), py.constant(node.target.name), value)
        return py.call_in_scope("assign_each", py.constant(_target_names(node.target)), value)

    def _binary(self, node: tree.Binary) -> ast.expr:
        operator = node.operator
        if operator in ("and", "or"):
            sides = [self._truth(node.left), self._truth(node.right)]
            return py.all_of(sides) if operator == "and" else py.any_of(sides)
        if operator in _MIRRORED and (comparison := self._time_comparison(node)):
            return comparison
        left = self.value(node.left)
        if operator == "in" and (path := self._path(node.right)):
            return py.call_in_scope("is_in_path", left, *path)
        right = self.value(node.right)
        if operator in ("==", "!=") and isinstance(node.left, _COMPUTED) and _is_singleton(node.right):
            return py.compare(left, ast.Is() if operator == "==" else ast.IsNot(), right)
        match operator:
            case "in":
                return py.call_in_scope("is_in", left, right)
            case "=~":
                return py.call_in_scope("matches", left, right)
            case "!~":
                return py.negation(py.call_in_scope("matches", left, right))
            case "!=":
                return py.negation(py.call("equals", left, right))
            case _ if operator in _COMPARISONS:
                return py.call(_COMPARISONS[operator], left, right)
        return py.call_in_scope("calculate", py.constant(operator), left, right)

    def _time_comparison(self, node: tree.Binary) -> ast.expr | None:
        sides = (node.left, node.operator, node.right), (node.right, _MIRRORED[node.operator], node.left)
        for side, operator, other in sides:
            if isinstance(side, tree.Variable) and side.name in self.module.time_variables:
                compare = py.name(_COMPARISONS[operator])
                return py.call_in_scope("compare_time", py.constant(side.name), self.value(other), compare)
        return None

    def _unary(self, node: tree.Unary) -> ast.expr:
        if node.operator == "!":
            return py.negation(self._truth(node.operand))
        if node.operator == "*":
            return py.call("unfold", self.value(node.operand))
        return py.call_in_scope("negate", self.value(node.operand))

    def _block(self, node: tree.Block) -> ast.expr:
        statements = [self.value(statement) for statement in node.statements] or [py.constant(None)]
        return statements[0] if len(statements) == 1 else py.item(py.tuple_of(statements), -1)

    def _hash(self, node: tree.Hash) -> ast.expr:
        pairs = [(self.value(entry.key), self.value(entry.value)) for entry in node.entries]
        if all(_is_text(entry.key) for entry in node.entries):
            return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
        return py.call("make_hash", py.list_of(map(py.tuple_of, pairs)))

    def _heredoc(self, node: tree.Heredoc) -> ast.expr:
        text = self.value(node.text)
        if node.syntax and isinstance(node.text, tree.Literal):
            self.module.check_heredoc(node.syntax, node.text)
        if not node.syntax or isinstance(node.text, tree.Literal):
            return text
        return self.module.placed(py.call("checked_text", py.constant(node.syntax), text), node.text)

    def _conditional(self, node: tree.If) -> ast.expr:
        test, then, otherwise = self._truth(node.test), self.value(node.then), self.value(node.otherwise)
        return self._guarded(node, ast.IfExp(py.negation(test) if node.negated else test, then, otherwise))

    def _case(self, node: tree.Case) -> ast.expr:
        """A chain of `or`, which stays flat however many options there are. Results are boxed to be true."""
        subject = self._temporary()
        start = py.keep(subject, self.value(node.subject))
        fallback = py.call("no_option", py.name(subject)) if node.is_selector else py.constant(None)
        choices: list[ast.expr] = []
        for option in reversed(node.options):
            patterns = list(map(tree.without_parentheses, option.patterns))
            tests = [self._option_test(subject, p) for p in patterns if not isinstance(p, tree.Default)]
            if len(tests) == len(patterns):
                choices.append(py.all_of([py.any_of(tests), py.tuple_of([self.value(option.result)])]))
            else:
                # If the default's other patterns match, the later options are passed over.
                fallback = self.value(option.result)
                choices = [py.all_of([py.negation(py.any_of(tests)), py.any_of(choices[::-1])])]
        chosen = py.item(py.any_of([*reversed(choices), py.tuple_of([fallback])]), 0)
        return self._guarded(node, py.item(py.tuple_of([start, chosen]), 1))

    def _option_test(self, subject: str, pattern: tree.Node) -> ast.expr:
        if _is_singleton(pattern):
            return py.compare(py.name(subject), ast.Is(), self.value(pattern))
        if _is_text(pattern):
            return py.call("equals", self.value(pattern), py.name(subject))
        function = "is_any_option" if _is_splat(pattern) else "is_option"
        return self.module.placed(py.call_in_scope(function, py.name(subject), self.value(pattern)), pattern)

    def _guarded(self, node: tree.Node, conditional: ast.expr) -> ast.expr:
        """A match inside a conditional sets `$1` and its kin only until the conditional ends."""
        if not (self.module.uses_captures and any(map(_may_match, node.walk()))):
            return conditional
        return py.call_in_scope("restore_match", py.scope("match"), conditional)


def _is_splat(node: tree.Node) -> bool:
    node = tree.without_parentheses(node)
    return isinstance(node, tree.Unary) and node.operator == "*"


def _may_match(node: tree.Node) -> bool:
    """Whether this node itself can set `$1` and its kin."""
    if isinstance(node, tree.Option):
        return not all(isinstance(each, tree.Literal | tree.Name | tree.Default) for each in node.patterns)
    return isinstance(node, tree.Binary) and node.operator in ("=~", "!~", "in")


def _is_singleton(node: tree.Node) -> bool:
    """Undef, true and false equal nothing but themselves."""
    return isinstance(node, tree.Literal) and (node.value is None or isinstance(node.value, bool))


def _is_text(node: tree.Node) -> bool:
    if isinstance(node, tree.Literal):
        return isinstance(node.value, str)
    return isinstance(node, tree.Name | tree.Interpolation)


def _target_names(target: tree.Node) -> object:
    return target.name if isinstance(target, tree.Variable) else tuple(map(_target_names, target.children()))
