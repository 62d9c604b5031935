"""ERB, for Ruby code that renders templates itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.contexts import Binding
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

ERB = Methods()

_NUMBERED_MODES = {0: "", 1: ">", 2: "<>"}


class Template(RObject):
    source = ""
    trim_mode = ""
    filename: Value = None


ERB.allocates(Template)


@ERB.method("initialize", private=True)
def _initialize(
    rt: Runtime,
    self: Template,
    source: Value,
    safe_level: Value = None,
    mode: Value = None,
    buffer_name: Value = None,
    *,
    trim_mode: Value = None,
    eoutvar: Value = None,
) -> None:
    """Nested templates name their buffers to keep them apart. Here each run has its own anyway."""
    if rt.to_s(buffer_name or eoutvar).startswith(("@", "$")):  # other code means to write to it
        raise rt.unsupported("an instance variable or a global as a template's buffer")
    mode = trim_mode if mode is None else mode
    self.source = rt.text(source)
    self.trim_mode = _NUMBERED_MODES.get(mode, "") if type(mode) is int else rt.to_s(mode)


ERB.method("filename")(lambda rt, self: self.filename)


@ERB.method("filename=")
def _set_filename(rt: Runtime, self: Template, filename: Value) -> None:
    self.filename = filename


@ERB.method("result")
def _result(rt: Interpreter, self: Template, binding: Value = None) -> RString:
    if binding is not None and not isinstance(binding, Binding):
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(binding)} (expected binding)")
    file = rt.to_s(self.filename) or "(erb)"
    return rt.run_template(self.source, file, binding or rt.new_binding(), self.trim_mode)


@ERB.method("result_with_hash")
def _result_with_hash(rt: Interpreter, self: Template, variables: Value) -> RString:
    named = {rt.name(name): value for name, value in rt.hash(variables).pairs()}
    return _result(rt, self, rt.new_binding(variables=named))
