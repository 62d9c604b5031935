"""The rules that valid code obeys beyond its grammar."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from trueup.model.diagnostics import TrueupError
from trueup.puppet.syntax import tree
from trueup.puppet.syntax.source import MAX_NESTING, ParseError, Source
from trueup.puppet.types.values import Regexp

# The severity of a finding that is an error, a warning or nothing, as the compile's strictness says.
STRICT = "strict"

_RESERVED_TYPE_NAMES = frozenset(
    [
        "any",
        "array",
        "boolean",
        "collection",
        "enum",
        "float",
        "hash",
        "init",
        "integer",
        "numeric",
        "object",
        "optional",
        "pattern",
        "regexp",
        "runtime",
        "scalar",
        "semver",
        "semverrange",
        "sensitive",
        "string",
        "struct",
        "timespan",
        "timestamp",
        "tuple",
        "type",
        "typeset",
        "unit",
        "variant",
    ]
)
_VARIABLE_NAME = re.compile(r"0|[1-9][0-9]{0,8}|(?:::)?(?:[a-z]\w*::)*[a-z_]\w*")
_PARAMETER_NAME = re.compile(r"[a-z_]\w*")
_DEFINITION_NAME = re.compile(r"[a-z]\w*(?:::[a-z]\w*)*")
_ALIAS_NAME = re.compile(r"[A-Z]\w*(?:::[A-Z]\w*)*")
_VALUES = (
    tree.Literal | tree.Default | tree.Regex | tree.Name | tree.TypeName | tree.Variable | tree.Interpolation
    | tree.Heredoc | tree.Array | tree.Hash | tree.Access | tree.Unary
)  # fmt: skip


def check(source: Source, root: tree.Block | tree.Template) -> None:
    """Raises ParseError at the first fault. Lesser findings are added to the source's warnings."""
    checker = _Checker(source)
    checker.visit(root, depth=0, place="file" if isinstance(root, tree.Block) else "code")


class _Checker:
    def __init__(self, source: Source) -> None:
        self._source = source

    def visit(self, node: tree.Node, depth: int, place: str) -> None:
        """`place` is "file" at the top of a manifest, "class" right inside a class, and otherwise "code"."""
        if depth > MAX_NESTING:
            raise self._source.too_deep(node.start, node.end)
        if isinstance(node, tree.Definition):
            self._definition(node, place)
        else:
            self._expression(node)
        if not isinstance(node, tree.Block):
            depth += 1
            place = "class" if isinstance(node, tree.ClassDefinition) else "code"
        for child in node.children():
            self.visit(child, depth, place)

    def _error(self, message: str, node: tree.Node, hint: str | None = None) -> ParseError:
        return self._source.error(message, node.start, node.end, hint)

    def _expression(self, node: tree.Node) -> None:
        match node:
            case tree.Variable(name=name) if not _VARIABLE_NAME.fullmatch(name):
                hint = "each part of a name starts with a lower-case letter; the last may start with '_'"
                raise self._error(f"${name} is not a valid name for a variable", node, hint)
            case tree.Regex():
                self._regex(node)
            case tree.Block():
                self._effects(node.statements[:-1])
            case tree.Assignment():
                self._target(node.target)
                self._values([node.value])
            case tree.Attribute():
                self._values([node.value])
            case tree.Binary() | tree.Unary() | tree.Array() | tree.Entry():
                self._values(node.children())
            case tree.Hash():
                self._keys(node)
            case tree.If():
                self._values([node.test])
            case tree.Case():
                self._case(node)
            case tree.Resource():
                self._resource(node)
            case tree.ResourceDefaults():
                self._no_appends(node.attributes)
            case tree.Collector(query=query) if query:
                self._query(query)
            case tree.Lambda():
                self._parameters(node.parameters, by_position=True)
            case tree.Template():
                self._parameters(node.parameters or [], by_position=False)

    def _regex(self, node: tree.Regex) -> None:
        try:
            Regexp.checked(node.source)
        except TrueupError as error:
            raise self._error(error.message, node) from error

    def _definition(self, node: tree.Definition, place: str) -> None:
        if isinstance(node, tree.FunctionDefinition | tree.TypeAlias):
            if place != "file":
                raise self._error("a function or a type can only be defined at the top of a manifest", node)
        elif place == "code":
            raise self._error(
                "this can only be defined at the top of a manifest or right inside a class", node
            )
        if not isinstance(node, tree.NodeDefinition):
            if not (_ALIAS_NAME if isinstance(node, tree.TypeAlias) else _DEFINITION_NAME).fullmatch(
                node.name
            ):
                raise self._error(f"'{node.name}' is not a valid name for this definition", node)
            if node.name in _RESERVED_TYPE_NAMES:
                raise self._error(f"'{node.name}' is the name of a built-in type", node)
        if isinstance(node, tree.FunctionDefinition):
            self._parameters(node.parameters, by_position=True)
        if isinstance(node, tree.ClassDefinition | tree.DefinedType):
            self._parameters(node.parameters, by_position=False)
            for parameter in node.parameters:
                if parameter.name in ("name", "title"):
                    raise self._error(
                        f"${parameter.name} is always set, and cannot be a parameter", parameter
                    )
        if isinstance(node, tree.ClassDefinition | tree.DefinedType | tree.NodeDefinition):
            self._effects(node.body.statements[-1:])

    def _parameters(self, parameters: Sequence[tree.Parameter], *, by_position: bool) -> None:
        seen = set()
        for parameter in parameters:
            if not _PARAMETER_NAME.fullmatch(parameter.name):
                raise self._error(f"${parameter.name} is not a valid name for a parameter", parameter)
            if parameter.name in seen:
                raise self._error(f"there is already a parameter ${parameter.name}", parameter)
            seen.add(parameter.name)
            if parameter.captures_rest and not (by_position and parameter is parameters[-1]):
                raise self._error("only the last parameter of a function or a lambda can have a *", parameter)
            if parameter.default:
                self._no_assignment(parameter.default)

    def _no_assignment(self, default: tree.Node) -> None:
        pending = [default]
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Assignment):
                raise self._error("a parameter's default cannot assign to a variable", node)
            if not isinstance(node, tree.Lambda):
                pending += node.children()

    def _target(self, target: tree.Node) -> None:
        match target:
            case tree.Array():
                for item in target.items:
                    self._target(item)
            case tree.Variable(name=name) if name.isdigit():
                raise self._error(f"${name} holds part of a match, and cannot be assigned to", target)
            case tree.Variable(name=name) if "::" in name:
                raise self._error(f"${name} belongs to another scope, and cannot be assigned to", target)
            case tree.Variable():
                pass
            case tree.Access():
                raise self._error("an array or a hash cannot be changed", target, "make a new one with +")
            case _:
                raise self._error("only a variable can be assigned to", target)

    def _values(self, nodes: Iterable[tree.Node]) -> None:
        for node in map(tree.without_parentheses, nodes):
            if isinstance(node, tree.Collector | tree.Definition):
                raise self._error("a collector or a definition has no value to use here", node)

    def _effects(self, statements: Sequence[tree.Node]) -> None:
        for statement in statements:
            if _has_no_effect(statement):
                hint = "a value is made and then forgotten; is something missing before or after it?"
                raise self._error("this expression has no effect", statement, hint)

    def _keys(self, node: tree.Hash) -> None:
        seen = set()
        for entry in node.entries:
            if isinstance(entry.key, tree.Literal | tree.Name):
                key = repr(entry.key.value)
                if key in seen:
                    self._source.warn(f"the key {key} is in this hash twice", entry.start, entry.end, STRICT)
                seen.add(key)

    def _case(self, node: tree.Case) -> None:
        patterns = [pattern for option in node.options for pattern in option.patterns]
        self._values([node.subject, *patterns])
        defaults = [pattern for pattern in patterns if isinstance(pattern, tree.Default)]
        if len(defaults) > 1:
            raise self._error("there is already a default option", defaults[1])

    def _resource(self, node: tree.Resource) -> None:
        if node.form and isinstance(node.type, tree.Name) and node.type.value == "class":
            raise self._error("a class cannot be virtual or exported", node)
        for body in node.bodies:
            self._no_appends(body.attributes)
            splats = [attribute for attribute in body.attributes if attribute.name == "*"]
            if len(splats) > 1:
                raise self._error("a resource can take attributes from only one hash", splats[1])

    def _no_appends(self, attributes: Sequence[tree.Attribute]) -> None:
        for attribute in attributes:
            if attribute.appends:
                raise self._error("+> can only be used in an override or a collector", attribute)

    def _query(self, query: tree.Node) -> None:
        pending = [query]
        while pending:
            match tree.without_parentheses(pending.pop()):
                case tree.Binary(operator="and" | "or", left=left, right=right):
                    pending += (left, right)
                case tree.Binary(operator="==" | "!="):
                    pass
                case other:
                    raise self._error("a query compares with == or !=, and joins with 'and' or 'or'", other)


def _has_no_effect(node: tree.Node) -> bool:
    match node:
        case tree.Binary():
            return node.operator not in ("=~", "!~")
        case tree.Case(is_selector=True):
            return True
        case tree.Parenthesized() | tree.Block() | tree.If() | tree.Case() | tree.Option():
            return all(map(_has_no_effect, node.children()))
    return isinstance(node, _VALUES)
