"""Functions made with `Puppet::Parser::Functions.newfunction`. They run as methods of the scope."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context, Function, Lambda
from trueup.puppet.rubyapi.interpreter import PuppetRuby, as_function_error
from trueup.puppet.rubyapi.library_path import find_plugin, probable_owners
from trueup.puppet.rubyapi.scope import Scope, scope_for
from trueup.ruby.methods import Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.procs import method_from_proc
from trueup.ruby.values import Proc, RArray, RHash, RString, symbol

FUNCTIONS = Methods()
SCOPE = Methods()

# Puppet's own functions that `function_NAME` can still reach. The others need `call_function`.
_OLD_BUILTINS = frozenset(
    {"contain", "create_resources", "include", "realize", "require", "tag", "tagged"}
    | {"alert", "crit", "debug", "emerg", "err", "fail", "info", "notice", "warning"}
    | {"digest", "md5", "sha1", "sha256", "fqdn_rand", "scanf", "shellquote", "sprintf", "versioncmp"}
    | {"file", "generate", "inline_template", "template"}
)


def load_legacy_function(scope: Context, name: str, path: str) -> Function:
    rt = scope.per_compile(PuppetRuby)
    scope_class = rt.builtin(Scope.class_name)
    if f"function_{name}" not in scope_class.methods:
        rt.load(path)
    method = scope_class.methods.get(f"function_{name}")
    if method is None:
        raise TrueupError(f"this file should call newfunction for '{name}'", Location(path))

    def call(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        try:
            with rt.guard():
                converted = RArray(RString("") if each is None else rt.to_legacy(each) for each in arguments)
                return rt.to_puppet(method.function(rt, scope_for(rt, scope), converted))
        except TrueupError as error:
            moved = as_function_error(error, name)
        raise moved

    return call


@FUNCTIONS.singleton("newfunction")
def newfunction(rt: PuppetRuby, self: RModule, name: Value, options: Value = None, *, block: Proc) -> RHash:
    name, settings = rt.name(name), RHash() if options is None else rt.hash(options)
    arity = settings.option("arity")
    arity = -1 if arity is None else rt.integer(arity)
    gives_value = settings.option("type") is symbol("rvalue")
    scope_class = rt.builtin(Scope.class_name)
    body = method_from_proc(rt, scope_class, f"real_function_{name}", block)

    def call(rt: PuppetRuby, scope: Scope, arguments: Value = None, *ignored: Value) -> Value:
        count = len(_argument_list(rt, name, arguments))
        if count != arity if arity >= 0 else count < -arity - 1:
            expected = arity if arity >= 0 else f"{-arity - 1} or more"
            raise rt.error("ArgumentError", f"{name}() takes {expected} arguments, not {count}")
        result = body.invoke(rt, scope, (arguments,))
        return result if gives_value and result is not symbol("undef") else None

    scope_class.define(f"real_function_{name}", body)
    scope_class.define(f"function_{name}", Method.native(f"function_{name}", call))
    return RHash({symbol("name"): RString(f"function_{name}"), symbol("arity"): arity})


def _argument_list(rt: PuppetRuby, name: str, arguments: Value) -> RArray:
    if not isinstance(arguments, RArray):
        raise rt.error("ArgumentError", f"function_{name} takes its arguments in one array")
    return arguments


@FUNCTIONS.singleton("function", "load", "loaded?")
def function(rt: PuppetRuby, self: RModule | None, name: Value, environment: Value = None) -> Value:
    """Load a function of the old API, and give the name of its method, or false."""
    name = rt.name(name)
    defined = rt.builtin(Scope.class_name).methods
    if name not in _OLD_BUILTINS and f"function_{name}" not in defined:
        if path := find_plugin(rt.top, f"puppet/parser/functions/{name}.rb", *probable_owners(name)):
            rt.load(path)
        if f"function_{name}" not in defined:
            return False
    return RString(f"function_{name}")


@FUNCTIONS.singleton("autoloader")
def autoloader(rt: PuppetRuby, self: RModule) -> RModule:
    return self


@FUNCTIONS.singleton("loadall")
def loadall(rt: PuppetRuby, self: RModule) -> None:
    """Each function is loaded when it is first called."""


def _old_builtin(name: str) -> Callable[..., Value]:
    def call(rt: PuppetRuby, self: Scope, arguments: Value = None, *ignored: Value) -> Value:
        return rt.call_puppet(self.context, name, _argument_list(rt, name, arguments))

    return call


for _name in _OLD_BUILTINS:
    SCOPE.method(f"function_{_name}")(_old_builtin(_name))


@SCOPE.method("method_missing", private=True)
def method_missing(rt: PuppetRuby, self: Scope, method: Value, *arguments: Value) -> Value:
    method = rt.name(method)
    name = method.removeprefix("function_")
    if name == method:
        raise rt.unsupported(f"the method {Scope.class_name}#{method}")
    if not function(rt, None, RString(name)):
        advice = f": use call_function('{name}', [...])" if self.context.find_function(name) else ""
        raise rt.error("NoMethodError", f"there is no function of the old API named '{name}'{advice}")
    return rt.send(self, method, *arguments)
