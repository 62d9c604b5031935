"""Running more code: require, load, eval and bindings; and the top level's constants and methods."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from trueup.ruby.contexts import Binding
from trueup.ruby.errors import calling_frame_local, current_places
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.signatures import describe_arity
from trueup.ruby.values import RArray, RObject, RString, Symbol, Value, frozen_string, symbol

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

LOADING = Methods()
BINDING = Methods()
MAIN = Methods()
TOP_LEVEL = Methods()

TOP_LEVEL.constant("RUBY_VERSION", lambda rt: frozen_string("3.3.8"))
TOP_LEVEL.constant("RUBY_ENGINE_VERSION", lambda rt: frozen_string("3.3.8"))
TOP_LEVEL.constant("RUBY_ENGINE", lambda rt: frozen_string("ruby"))
TOP_LEVEL.constant("RUBY_PATCHLEVEL", lambda rt: 144)
TOP_LEVEL.constant("RUBY_PLATFORM", lambda rt: frozen_string(f"{rt.world.uname().machine}-linux-gnu"))
TOP_LEVEL.constant("ARGV", lambda rt: RArray())
TOP_LEVEL.constant("TOPLEVEL_BINDING", lambda rt: rt.new_binding())


def _environment(rt: Runtime) -> RObject:
    env = RObject()
    singleton = rt.singleton_class(env)
    singleton.builtin_name, singleton.tables = "ENV", (".kernel.environment:ENV",)
    singleton.include(rt.builtin("Enumerable"))
    return env


def _standard_stream(rt: Runtime, name: str) -> Value:
    from trueup.ruby.kernel.streams import StandardStream

    return StandardStream(name)


TOP_LEVEL.constant("ENV", _environment)
TOP_LEVEL.constant("STDIN", lambda rt: _standard_stream(rt, "stdin"))
TOP_LEVEL.constant("STDOUT", lambda rt: _standard_stream(rt, "stdout"))
TOP_LEVEL.constant("STDERR", lambda rt: _standard_stream(rt, "stderr"))

MAIN.method("to_s", "inspect")(lambda rt, self: RString("main"))
MAIN.method("include", private=True)(lambda rt, self, *args: rt.send(rt.object_class, "include", *args))
MAIN.method("public", private=True)(lambda rt, self, *args: rt.send(rt.object_class, "public", *args))
MAIN.method("private", private=True)(lambda rt, self, *args: rt.send(rt.object_class, "private", *args))


@MAIN.method("using", private=True)
def _using(rt: Runtime, self: Value, module: Value) -> Value:
    raise rt.unsupported("refinements")


def path_text(rt: Runtime, value: Value) -> str:
    """An argument that names a file: a String, or something like a Pathname."""
    if not isinstance(value, RString) and rt.responds_to(value, "to_path"):
        value = rt.send(value, "to_path")
    text = rt.text(value)
    if "\0" in text:
        raise rt.error("ArgumentError", "path name contains null byte")
    return text


@LOADING.function("require")
def _require(rt: Interpreter, self: Value, feature: Value) -> bool:
    return rt.require(path_text(rt, feature))


@LOADING.function("__dir__")
def _current_directory(rt: Interpreter, self: Value) -> RString:
    return RString(os.path.dirname(rt.absolute(next(current_places())[0])))


@LOADING.function("require_relative")
def _require_relative(rt: Interpreter, self: Value, feature: Value) -> bool:
    return rt.require(
        os.path.normpath(os.path.join(_current_directory(rt, self).text, path_text(rt, feature)))
    )


@LOADING.function("load")
def _load(rt: Interpreter, self: Value, file: Value) -> bool:
    path = path_text(rt, file)
    rt.load(rt.find_file(path) or rt.absolute(path))
    return True


@LOADING.function("autoload")
def _autoload(rt: Interpreter, self: Value, name: Value, feature: Value) -> Value:
    return rt.send(rt.object_class, "autoload", name, feature)


@LOADING.function("gem")
def _gem(rt: Interpreter, self: Value, name: Value, *requirements: Value) -> Value:
    raise rt.error("Gem::MissingSpecError", f"Could not find '{rt.text(name)}' among the installed gems")


@LOADING.function("binding")
def _binding(rt: Runtime, self: Value) -> Binding:
    """Compiled code leaves its Binding in a variable just before a call that may want it."""
    binding: Binding | None = calling_frame_local("binding")
    if binding is None or binding.receiver is not self:
        return cast("Interpreter", rt).new_binding(self)
    return binding.duplicate()


@LOADING.function("local_variables")
def _local_variables(rt: Interpreter, self: Value) -> RArray:
    return _variables_of(rt, _binding(rt, self))


@LOADING.function("eval")
def _eval(rt: Interpreter, self: Value, source: Value, binding: Value = None, *place: Value) -> Value:
    if binding is not None and not isinstance(binding, Binding):
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(binding)} (expected binding)")
    return _eval_in(rt, binding or _binding(rt, calling_frame_local("self")), source, *place)


def evaluate_within(rt: Runtime, receiver: Value, definee: RModule | None, args: Sequence[Value]) -> Value:
    """`instance_eval` or, with a definee, `class_eval` of a string."""
    if not 1 <= len(args) <= 3:
        raise rt.error("ArgumentError", describe_arity(len(args), 1, 3))
    binding = _binding(rt, calling_frame_local("self"))
    binding.receiver = receiver
    if definee or (isinstance(receiver, RObject) and not isinstance(receiver, Symbol)):
        binding.context = binding.context.inside(definee or rt.singleton_class(receiver))
    return _eval_in(cast("Interpreter", rt), binding, *args)


@BINDING.method("eval")
def _eval_in(rt: Interpreter, self: Binding, source: Value, file: Value = None, line: Value = 1) -> Value:
    if file is None:
        caller = next(current_places(), None)
        file = RString(f"(eval at {caller[0]}:{caller[1]})" if caller else "(eval)")
    return rt.run(rt.text(source), rt.text(file), rt.integer(line), self)


@BINDING.method("receiver")
def _receiver(rt: Runtime, self: Binding) -> Value:
    return self.receiver


@BINDING.method("local_variables")
def _variables_of(rt: Runtime, self: Binding) -> RArray:
    return RArray(map(symbol, self.cells))


@BINDING.method("local_variable_defined?")
def _variable_defined(rt: Runtime, self: Binding, name: Value) -> bool:
    return rt.name(name) in self.cells


@BINDING.method("local_variable_get")
def _variable_get(rt: Runtime, self: Binding, name: Value) -> Value:
    cell = self.cells.get(rt.name(name))
    if cell is None:
        raise rt.error("NameError", f"local variable `{rt.name(name)}' is not defined for {rt.inspect(self)}")
    return cell.cell_contents


@BINDING.method("local_variable_set")
def _variable_set(rt: Runtime, self: Binding, name: Value, value: Value) -> Value:
    self.cell(rt.name(name)).cell_contents = value
    return value
