"""`template` and `inline_template`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import cast

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.context import MISSING, Context, Lambda
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubyapi.mutation import template_may_mutate
from trueup.puppet.rubyapi.scope import Scope, VariableTable, includes, scope_for
from trueup.puppet.text_files import as_text
from trueup.puppet.types.values import BinaryText, as_joined
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RObject, RString

WRAPPER = Methods()

_INLINE = "(inline template)"


class _InstanceVariables(VariableTable):
    """`@name` for each `$name`."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope, prefix="@")

    def entry(self, key: str) -> Value:
        value = MISSING if "::" in key else self._scope.variable(key.removeprefix("@"))
        if value is MISSING and "_" in key:
            name = self._scope.context.per_compile(_odd_names).get(key)
            return super().entry(name) if name else UNSET
        return UNSET if value is MISSING or value is None else value

    def __setitem__(self, key: object, value: Value) -> None:
        self._known[key] = value

    def __bool__(self) -> bool:
        return True


def _odd_names(top: Context) -> dict[str, str]:
    """A fact named `app-tier` is `@app_tier`."""
    top.recorder.read_node_keys(())
    names = (name for name in top.recorder.node_variables if not name.isidentifier())
    return {"@" + re.sub(r"\W", "_", name): name for name in names}


class Wrapper(RObject):
    """The `self` of a template."""

    class_name = "Puppet::Parser::TemplateWrapper"

    def __init__(self, scope: Scope, file: str | None) -> None:
        self.scope = scope
        self.file = file
        self.ivars = cast("dict[str, Value]", _InstanceVariables(scope))


def template(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> str:
    parts = [_render(scope, *_read(scope, name)) for name in _strings("template", arguments)]
    return as_joined("".join(parts), parts)


def inline_template(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> str:
    parts = [_render(scope, text, None) for text in _strings("inline_template", arguments)]
    return as_joined("".join(parts), parts)


def _strings(function: str, arguments: Sequence[Value]) -> list[str]:
    strings = ["" if argument is None else argument for argument in arguments]
    if not strings or not all(isinstance(each, str) for each in strings):
        raise TrueupError(f"{function}() takes one or more strings")
    return strings


def _read(scope: Context, name: str) -> tuple[str, str]:
    path = scope.modules.find(name, "templates")
    text = path and scope.recorder.load(path, as_text)
    if path is None or text is None:
        raise TrueupError(
            f"there is no template '{name}'", hint="'ntp/a.erb' means templates/a.erb in the module ntp"
        )
    return text, path


def _as_puppet_text(output: str) -> str:
    """Bytes from a binary string stand in Ruby's text as lone surrogates, and make all of it binary."""
    try:
        output.encode()
    except UnicodeEncodeError:
        return BinaryText(output.encode(errors="surrogateescape").decode(errors="surrogateescape"))
    return output


def _render(scope: Context, text: str, path: str | None) -> str:
    if "<%" not in text:
        return text
    rt = scope.per_compile(PuppetRuby)
    try:
        ruby_scope = scope_for(rt, scope)
        output = rt.render(text, path or _INLINE, Wrapper(ruby_scope, path), trim_mode="-")
        if template_may_mutate(text):
            ruby_scope.keep_changes()
        return _as_puppet_text(output)
    except TrueupError as error:
        origin = error.exception.origin if isinstance(error, RubyError) else None
        if isinstance(origin, TrueupError) and origin.location:
            raise origin from None
        if error.location and error.location.file == _INLINE:
            error.hint = error.hint or f"at line {error.location.line} of the inline template"
            error.location = error.source_line = None
        raise


@WRAPPER.singleton("new")
def new(rt: PuppetRuby, self: Value, scope: Scope) -> Wrapper:
    return Wrapper(scope, None)


@WRAPPER.method("file=")
def set_file(rt: PuppetRuby, self: Wrapper, name: Value) -> None:
    self.file = rt.text(name)


@WRAPPER.method("result")
def result(rt: PuppetRuby, self: Wrapper, text: Value = None) -> RString:
    source, path = (rt.text(text), None) if text else _read(self.scope.context, self.file or "")
    return RString(rt.render(source, path or _INLINE, self, trim_mode="-"))


@WRAPPER.method("scope")
def scope_of(rt: PuppetRuby, self: Wrapper) -> Scope:
    return self.scope


@WRAPPER.method("file")
def file(rt: PuppetRuby, self: Wrapper) -> Value:
    return rt.to_ruby(self.file)


@WRAPPER.method("has_variable?")
def has_variable(rt: PuppetRuby, self: Wrapper, name: Value) -> bool:
    return includes(rt, self.scope, RString(rt.to_s(name)))


@WRAPPER.method("classes")
def classes(rt: PuppetRuby, self: Wrapper) -> Value:
    return rt.to_ruby(rt.top.classes())


@WRAPPER.method("all_tags")
def all_tags(rt: PuppetRuby, self: Wrapper) -> Value:
    return rt.to_ruby(rt.top.catalog_tags())


@WRAPPER.method("tags")
def tags(rt: PuppetRuby, self: Wrapper) -> Value:
    raise rt.error("NotImplementedError", "Puppet 8 has no `tags` in templates: use all_tags")


@WRAPPER.method("to_s", "inspect")
def to_s(rt: PuppetRuby, self: Wrapper) -> RString:
    return RString(f"template[{self.file or 'inline'}]")
