"""What `trueup validate` checks in templates and in modules' Ruby, without running them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from trueup.model.diagnostics import Diagnostic, Location, TrueupError, UnsupportedError
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubyapi.library_path import library_folders
from trueup.ruby.compiler.erb import template_to_ruby
from trueup.ruby.compiler.parsing import Node, parse
from trueup.ruby.dispatch import lacking_owner
from trueup.ruby.modules import RModule

_VALUE_CLASSES = ("String", "Array", "Hash", "Integer", "Float", "Range", "Regexp", "Symbol", "Time")
_CONSTANT = r"(::)?[A-Z]\w*(::[A-Z]\w*)*"
_DEFINITION = r"(?m)^\s*(?:(?:class|module)\s+(?:\w*::)*|def\s+(?:self\.)?|(?=[A-Z]\w*\s*=))(\w+[?!]?)"


def check_file(path: str, scope: Context) -> list[Diagnostic]:
    """The faults of an .erb or .rb file. What it uses and we lack is a warning: that code may never run."""
    if "/lib/puppet/datatypes/" in path:
        return [Diagnostic("data types that are written in Ruby are not supported", Location(path))]
    is_template = not path.endswith(".rb")
    rt = scope.per_compile(PuppetRuby)
    try:
        source = (scope.recorder.read_file(path) or b"").decode(errors="surrogateescape")
        rt.cache.check(source, path, template=is_template)
    except TrueupError as error:
        return [error.diagnostic]
    if not (is_template or re.search(r"/lib/puppet/(parser/)?functions/", path)):
        return []  # the rest runs on nodes, where more of Puppet is loaded
    return gaps_in(rt, path)


def gaps_in(rt: PuppetRuby, path: str) -> list[Diagnostic]:
    """Warnings of what a sound file uses and this interpreter lacks."""
    source = (rt.top.recorder.read_file(path) or b"").decode(errors="surrogateescape")
    is_template = not path.endswith(".rb")
    ruby = template_to_ruby(source, "-") if is_template else source.removeprefix("\ufeff")
    root = parse(ruby.replace("\r\n", "\n").encode(errors="surrogateescape") + b"\n", ())
    first_lines = {gap: line for line, gap in sorted(_gaps(rt, root, guarded=False), reverse=True)}
    return [Diagnostic(gap, Location(path, line), "warning") for gap, line in reversed(first_lines.items())]


def _gaps(rt: PuppetRuby, node: Node, *, guarded: bool) -> Iterator[tuple[int, str]]:
    """`guarded` is true within a `begin` that has a `rescue`, where a library may be optional."""
    if node.type == "unary" and node.text.startswith("defined?"):
        return
    if node.type in ("constant", "scope_resolution") and re.fullmatch(_CONSTANT, node.text):
        if gap := _constant_gap(rt, node.text):
            yield node.line, gap
        return
    if node.type == "call" and (gap := _call_gap(rt, node, guarded=guarded)):
        yield node.line, gap
    guarded = guarded or any(child.type == "rescue" for child in node.children)
    for child in node.children:
        if child.field != "method":
            yield from _gaps(rt, child, guarded=guarded)


def _constant_gap(rt: PuppetRuby, name: str) -> str | None:
    try:
        rt.evaluate(name)
    except UnsupportedError as error:
        return None if name.rpartition("::")[2] in rt.top.per_compile(_defined_by_modules) else error.message
    except TrueupError:
        pass  # the code's own, or one that Ruby lacks too
    return None


def _call_gap(rt: PuppetRuby, call: Node, *, guarded: bool) -> str | None:
    receiver, method, arguments = call.get("receiver"), call.get("method"), call.get("arguments")
    if method is None:
        return None
    if receiver is None:
        feature = (
            method.text == "require"
            and arguments
            and re.fullmatch(r"""\(?['"]([\w/.-]+)['"]\)?""", arguments.text)
        )
        if feature and not guarded and not rt.has_feature(feature[1]):
            return f"the library '{feature[1]}' is in no module, and trueup cannot load gems"
        return None
    lacking = _lacking_method(rt, receiver.text, method.text)
    if lacking and method.text not in rt.top.per_compile(_defined_by_modules):
        return f"trueup's Ruby does not support the method {lacking}"
    return None


def _lacking_method(rt: PuppetRuby, receiver: str, name: str) -> str | None:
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
    if receiver.lstrip(":").partition("::")[0] in ("Puppet", "Facter"):
        return None if rt.responds_to(module, name) else f"{receiver}.{name}"
    return lacking_owner(rt.dispatch_class(module), name)


def _defined_by_modules(top: Context) -> set[str]:
    """The names of all classes, constants and methods that any module's Ruby defines."""
    patterns = (os.path.join(folder, "**", "*.rb") for folder in library_folders(top))
    sources = (
        top.recorder.read_file(path) or b"" for pattern in patterns for path in top.recorder.glob(pattern)
    )
    return {name for source in sources for name in re.findall(_DEFINITION, source.decode(errors="replace"))}
