"""Checks the resources, properties, methods and classes that a cookbook's Ruby names."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator

from trueup.chef.declarations import Entry
from trueup.chef.interpreter import ChefRuby
from trueup.chef.resources.index import IMPLEMENTED, LACKING
from trueup.model.diagnostics import TrueupError
from trueup.ruby.compiler.parsing import Node
from trueup.ruby.gaps import Gap, Gaps, defined_names
from trueup.ruby.modules import RModule

NAMESPACES = ("Chef", "ChefConfig", "ChefUtils", "ChefVault", "Mixlib", "Ohai")

# Code for these never runs on Linux, so it is no loss.
_ELSEWHERE = r"(?i)windows|win32|powershell|registry_|macos|mac_os|homebrew|solaris|freebsd|openbsd|\baix\b"
_LACKING_METHODS = (
    "chef_vault",
    "chef_vault_item",
    "chef_vault_item_for_environment",
    "secret",
    "include_profile",
    "include_waiver",
    "include_input",
)
_DECLARING = r"property|attribute|provides|resource_name|define|define_method|helper|attr_\w+|\w*alias\w*"
_BINDING = (
    "method_parameters",
    "block_parameters",
    "lambda_parameters",
    "left_assignment_list",
    "exception_variable",
    "in_clause",
)
_SELVES = (
    "Chef::Recipe",
    "Chef::Resource::ActionClass",
    "Chef::Resource",
    "Chef::Node",
    "Chef::Util::Selinux",
    "Class",
    "Chef::ResourceDefinitionList",
)


def declared_names(source: str) -> set[str]:
    """All that it may make callable: also properties, resources, definitions and aliases."""
    lines = re.findall(rf"\b(?:{_DECLARING})\b[ (]+(.+)", source)
    actions = (f"action_{name}" for name in re.findall(r"\baction[ (]+:(\w+)", source))
    return {
        *defined_names(source),
        *actions,
        *(name for line in lines for name in re.findall(r"\w+[?!]?", line)),
    }


class ChefGaps(Gaps):
    def __init__(self, rt: ChefRuby, has_feature: Callable[[str], bool], declared: Collection[str]) -> None:
        super().__init__(rt, has_feature, lambda: declared, NAMESPACES)
        self._declared = declared
        self._selves = [rt.builtin(name) for name in _SELVES] + [
            rt.singleton_class(rt.builtin(name)) for name in ("Chef::Resource", "Chef::Provider")
        ]
        self._built_in = {name: entry for entry in IMPLEMENTED for name in entry.names}
        self._reasons = {name: reason for reason, names in LACKING.items() for name in names.split()}

    def is_exempt(self, node: Node) -> bool:
        """Also what runs only beside another tool, such as ChefSpec's matchers."""
        condition = node.get("condition") if node.type in ("if", "if_modifier") else None
        return super().is_exempt(condition or node)

    def constant_gap(self, name: str) -> str | None:
        top, *inner = name.removeprefix("::").split("::")
        if top not in NAMESPACES:
            return super().constant_gap(name)
        if re.search(_ELSEWHERE, name) or any(part in self._declared for part in inner[-1:]):
            return None
        try:
            self._rt.evaluate(name)
        except TrueupError:
            return (
                None if _is_made_by_cookbooks(inner, self._declared) else f"the class {name} is not supported"
            )
        return None

    def words(self, root: Node, *, knows_all: bool) -> Iterator[Gap]:
        """Without `knows_all`, a word that nobody defines may be that of a cookbook which is not here."""
        return _Walk(self, _variables(root), knows_all).visit(root, None)

    def is_method(self, name: str) -> bool:
        return name in self._declared or any(cls.find_method(name) for cls in self._selves)

    def resource(self, name: str) -> Entry | None:
        return None if name in self._declared else self._built_in.get(name)

    def resource_class(self, entry: Entry) -> RModule:
        with self._rt.guard():
            return self._rt.builtin(f"Chef::Resource::{entry.ruby_class}")

    def lack(self, name: str) -> str | None:
        """Of a resource or a method that Chef has."""
        if name in self._declared or re.search(_ELSEWHERE, name):
            return None
        if name in _LACKING_METHODS:
            return f"the method `{name}` is not supported"
        reason = self._reasons.get(name, "operating system")
        return (
            None if reason.endswith("operating system") else f"the resource {name} is not supported: {reason}"
        )


class _Walk:
    def __init__(self, known: ChefGaps, variables: set[str], knows_all: bool) -> None:
        self._known = known
        self._variables = variables
        self._knows_all = knows_all

    def visit(self, node: Node, inside: Entry | None) -> Iterator[Gap]:
        """`inside` is the built-in resource whose block this is."""
        if self._known.is_exempt(node) or node.type in ("alias", "undef"):
            return
        if (
            node.type == "class" and node.get("superclass") and self._knows_all
        ):  # its ancestors' methods are unknown
            yield from _Walk(self._known, self._variables, knows_all=False).visit(node, None)
            return
        word = _word(node)
        if word is None or (node.type == "identifier" and word in self._variables):
            for child in node.children:
                if child.field not in ("method", "name"):
                    yield from self.visit(child, inside)
            return
        is_property = inside is not None and self._known.resource_class(inside).find_method(word)
        if gap := _refusal(inside, word, node) if inside and is_property else self._gap(word, inside):
            yield node.line, gap
        if arguments := node.get("arguments"):
            yield from self.visit(arguments, inside)
        if block := node.get("block"):
            yield from self._block(block, word, inside if is_property else None)

    def _block(self, block: Node, word: str, inside: Entry | None) -> Iterator[Gap]:
        """Words in the block of a cookbook's own resource or definition mean what that makes of them."""
        entry = inside or self._known.resource(word)
        if entry or word in (
            "action",
            "action_class",
            "load_current_value",
            "with_run_context",
            "define",
            "converge_by",
            "converge_if_changed",
        ):
            yield from self.visit(block, entry)

    def _gap(self, word: str, inside: Entry | None) -> str | None:
        if lack := self._known.lack(word):
            return lack
        if self._known.is_method(word) or re.search(_ELSEWHERE, word) or not self._knows_all:
            return None
        return (
            f"{inside.names[0]} has no property or method `{word}`"
            if inside
            else f"there is no resource or method `{word}`"
        )


def _word(node: Node) -> str | None:
    """The name in a call that has no receiver."""
    method = node.get("method") if node.type == "call" and not node.get("receiver") else node
    return method.text if method and method.type == "identifier" else None


def _refusal(entry: Entry, word: str, call: Node) -> str | None:
    declared, name = entry.load(), entry.names[0]
    prop = declared.properties().get(word)
    if prop and prop.unsupported and call.get("arguments"):
        return f"the property `{word}` of {name} is not supported: {prop.doc}"
    if word == "action" and (arguments := call.get("arguments")):
        for action in re.findall(r"\w+", arguments.text):
            if action in declared.unsupported_actions:
                return (
                    f"the action :{action} of {name} is not supported: {declared.unsupported_actions[action]}"
                )
    return None


def _variables(root: Node) -> set[str]:
    """A name that is bound anywhere in the file counts as a variable in all of it."""
    names = set(re.findall(r"\(\?<(\w+)>", root.text)) | {"_1", "_2", "__method__", "__dir__"}
    for node in root.descendants():
        if node.type in _BINDING:
            names.update(each.text for each in node.descendants() if each.type == "identifier")
        elif node.type in ("assignment", "operator_assignment", "for"):
            names.add(node.children[0].text)
    return names


def _is_made_by_cookbooks(inner: list[str], declared: Collection[str]) -> bool:
    """As Chef::Resource::NginxSite is by resources/site.rb, or a constant of one of their modules."""
    snake = re.sub(r"(?<!^)(?=[A-Z])", "_", inner[-1]).lower() if inner else ""
    return snake in declared or any(part in declared for part in inner[1:])
