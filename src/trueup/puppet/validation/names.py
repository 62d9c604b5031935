"""Checks that the names in a file of Puppet code stand for something that trueup can run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.puppet.context import Context
from trueup.puppet.syntax import tree
from trueup.puppet.syntax.source import Source
from trueup.resources.attributes import Unsupported
from trueup.resources.registry import builtin_type
from trueup.resources.resource import METAPARAMETERS

_CLASS_FUNCTIONS = ("include", "contain", "require")
_TEMPLATE_FUNCTIONS = ("epp", "template")


class NameChecker:
    """Each finding is reported once in a file. `defined` has the names that the checked files define."""

    def __init__(self, context: Context, defined: set[str], severity: str) -> None:
        self._context = context
        self._defined = defined
        self._severity = severity

    def check(self, source: Source, root: tree.Node) -> Iterator[Diagnostic]:
        seen = set()
        for node in root.walk():
            for place, severity, message in self._findings(node):
                if message not in seen:
                    seen.add(message)
                    yield source.error(message, place.start, place.end).diagnostic._replace(severity=severity)

    def _findings(self, node: tree.Node) -> Iterator[tuple[tree.Node, str, str]]:
        context = self._context
        match node:
            case tree.Call():
                yield from self._unknown(node, "function", node.name, context.find_function)
                yield from self._arguments(node)
            case tree.TypeName():
                yield from self._unknown(node, "type", node.value, context.resolve_type)
            case tree.ClassDefinition(parent=str(parent)):
                yield from self._unknown(node, "class", parent, context.class_exists)
            case tree.Resource(type=tree.Name(value="class")):
                yield from self._classes([body.title for body in node.bodies])
            case tree.Resource(type=tree.Name(value=name)):
                yield from self._unknown(node, "resource type", name, self._is_resource_type)
                yield from self._applicable(node, name)
            case tree.Collector():
                yield from self._unknown(
                    node, "resource type", node.type_name.lower(), self._is_resource_type
                )

    def _is_resource_type(self, name: str) -> bool:
        return self._context.find_resource_type(name) is not None or self._context.is_defined_type(name)

    def _unknown(
        self, node: tree.Node, what: str, name: str, find: Callable[[str], object]
    ) -> Iterator[tuple[tree.Node, str, str]]:
        name = name.removeprefix("::")
        try:
            if name.lower() in self._defined or find(name):
                return
        except TrueupError as error:
            yield node, self._severity, f"the {what} {name} cannot be used: {error}"
            return
        module = name.partition("::")[0].lower()
        if (what == "class" or "::" in name) and self._context.modules.get(module) is None:
            yield node, "warning", f"the module {module} is not on the modulepath"
        else:
            yield node, self._severity, f"unknown {what} {name}"

    def _classes(self, arguments: Sequence[tree.Node]) -> Iterator[tuple[tree.Node, str, str]]:
        for argument in arguments:
            if name := _text(argument):
                yield from self._unknown(argument, "class", name, self._context.class_exists)

    def _arguments(self, call: tree.Call) -> Iterator[tuple[tree.Node, str, str]]:
        if call.name in _CLASS_FUNCTIONS:
            yield from self._classes(call.arguments)
        elif call.name == "import":
            yield call, "error", "'import' no longer exists"
        elif call.name in _TEMPLATE_FUNCTIONS and call.arguments and (name := _text(call.arguments[0])):
            modules = self._context.modules
            is_found = modules.find(name, "templates") or modules.find(f"{name}.{call.name}", "templates")
            if not is_found and modules.get(name.partition("/")[0]):
                yield call, self._severity, f"there is no template {name}"

    def _applicable(self, node: tree.Resource, name: str) -> Iterator[tuple[tree.Node, str, str]]:
        declaration = builtin_type(name)
        if declaration is None:
            return
        for attribute in (each for body in node.bodies for each in body.attributes if each.name != "*"):
            declared = declaration.attributes.get(attribute.name)
            if declared is None and attribute.name not in (*METAPARAMETERS, "name"):
                yield attribute, self._severity, f"trueup's {name} has no attribute '{attribute.name}'"
            elif isinstance(declared, Unsupported):
                yield attribute, "warning", f"'{attribute.name}' of {name} cannot be applied: {declared.doc}"


def _text(node: tree.Node) -> str | None:
    return node.value if isinstance(node, tree.Literal | tree.Name) and isinstance(node.value, str) else None
