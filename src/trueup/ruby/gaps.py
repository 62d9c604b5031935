"""Finds, without running it, what Ruby source uses that an interpreter lacks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from trueup.model.diagnostics import Diagnostic, Location, TrueupError, UnsupportedError
from trueup.ruby.compiler.parsing import Node, parse
from trueup.ruby.dispatch import lacking_owner
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.modules import RModule

Gap = tuple[int, str]  # a line, and what is lacking there

_VALUE_CLASSES = ("String", "Array", "Hash", "Integer", "Float", "Range", "Regexp", "Symbol", "Time")
_CONSTANT = r"(::)?[A-Z]\w*(::[A-Z]\w*)*"
_DEFINITION = r"(?m)^\s*(?:(?:class|module)\s+(?:\w*::)*|def\s+(?:self\.)?|(?=[A-Z]\w*\s*=))(\w+[?!]?)"


def defined_names(source: str) -> list[str]:
    """Of its classes, constants and methods."""
    return re.findall(_DEFINITION, source)


def tree_of(ruby: str) -> Node:
    """Of source that is known to compile."""
    return parse(
        ruby.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="surrogateescape") + b"\n", ()
    )


def as_warnings(path: str, gaps: Iterable[Gap]) -> list[Diagnostic]:
    """Each once, at its first line. They are no errors, since that code may never run."""
    first_lines = {gap: line for line, gap in sorted(gaps, reverse=True)}
    ordered = sorted(first_lines.items(), key=lambda pair: pair[1])
    return [Diagnostic(gap, Location(path, line), "warning") for gap, line in ordered]


class Gaps:
    def __init__(
        self,
        rt: Interpreter,
        has_feature: Callable[[str], bool],
        defined: Callable[[], Collection[str]],
        namespaces: Collection[str],
    ) -> None:
        """`defined` gives the names that the code itself defines. `namespaces` are the embedder's own."""
        self._rt = rt
        self._has_feature = has_feature
        self._defined = defined
        self._namespaces = namespaces

    def within(self, node: Node, *, guarded: bool = False) -> Iterator[Gap]:
        """`guarded` is true within a `begin` that has a `rescue`, where a library may be optional."""
        if self.is_exempt(node):
            return
        if node.type in ("constant", "scope_resolution") and re.fullmatch(_CONSTANT, node.text):
            if gap := self.constant_gap(node.text):
                yield node.line, gap
            return
        if node.type == "call" and (gap := self._call_gap(node, guarded=guarded)):
            yield node.line, gap
        guarded = guarded or any(child.type == "rescue" for child in node.children)
        for child in node.children:
            if child.field != "method":
                yield from self.within(child, guarded=guarded)

    def is_exempt(self, node: Node) -> bool:
        return node.type == "unary" and node.text.startswith("defined?")

    def constant_gap(self, name: str) -> str | None:
        try:
            self._rt.evaluate(name)
        except UnsupportedError as error:
            return None if name.rpartition("::")[2] in self._defined() else error.message
        except TrueupError:
            pass  # the code's own, or one that Ruby lacks too
        return None

    def _call_gap(self, call: Node, *, guarded: bool) -> str | None:
        receiver, method, arguments = call.get("receiver"), call.get("method"), call.get("arguments")
        if method is None:
            return None
        if receiver is None:
            is_require = method.text == "require" and not guarded
            feature = (
                is_require and arguments and re.fullmatch(r"""\(?['"]([\w/.-]+)['"]\)?""", arguments.text)
            )
            if feature and not self._has_feature(feature[1]):
                return f"the library '{feature[1]}' is not part of the code, and trueup cannot load gems"
            return None
        lacking = self._lacking_method(receiver.text, method.text)
        if lacking and method.text not in self._defined():
            return f"trueup's Ruby does not support the method {lacking}"
        return None

    def _lacking_method(self, receiver: str, name: str) -> str | None:
        rt = self._rt
        if not re.fullmatch(_CONSTANT, receiver):
            classes = [rt.builtin(each) for each in _VALUE_CLASSES]
            if any(each.find_method(name) for each in classes):
                return None
            return next(filter(None, (lacking_owner(each, name) for each in classes)), None)
        try:
            module = rt.evaluate(receiver)
        except TrueupError:
            return None
        if not isinstance(module, RModule) or rt.dispatch_class(module).find_method(name):
            return None
        if receiver.lstrip(":").partition("::")[0] in self._namespaces:
            return None if rt.responds_to(module, name) else f"{receiver}.{name}"
        return lacking_owner(rt.dispatch_class(module), name)
