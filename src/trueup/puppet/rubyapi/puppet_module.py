"""The module `Puppet` itself: its version, settings, logging and errors."""

from __future__ import annotations

import re
from collections.abc import Callable

from trueup.model.catalog import PUPPET_VERSION
from trueup.model.values import Value
from trueup.puppet.context import MISSING
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import Proc, RException, RHash, RObject, RString, symbol, truthy

OBJECT = Methods()
EXISTS = Methods()
NAMESPACE = Methods()
PARTIAL = Methods()
PUPPET = Methods()
SETTINGS = Methods()
LOGGING = Methods()
ERROR = Methods()
ERRORS = Methods()
UTIL = Methods()
PACKAGE = Methods()

_SEVERITIES = {
    "debug": "debug",
    "info": "info",
    "notice": "notice",
    "warning": "warning",
    **dict.fromkeys(("err", "alert", "emerg", "crit"), "error"),
}


@OBJECT.method("_", "N_", private=True)
def translate(rt: PuppetRuby, self: Value, message: Value) -> Value:
    return message


@OBJECT.method("n_", private=True)
def translate_plural(rt: PuppetRuby, self: Value, singular: Value, plural: Value, count: Value) -> Value:
    return singular if count == 1 else plural


@OBJECT.method("to_pson")
def to_pson(rt: PuppetRuby, self: Value, *options: Value) -> Value:
    return rt.send(rt.builtin("PSON"), "generate", self)


@EXISTS.singleton("exists?")
def exists(rt: PuppetRuby, self: RModule, path: Value) -> Value:
    """Ruby 3.2 removed it from File and Dir, and Puppet puts it back."""
    return rt.send(self, "exist?", path)


@NAMESPACE.singleton("const_missing")
def const_missing(rt: PuppetRuby, self: RModule, name: Value) -> RModule:
    if not (rt.only_declares and self.name == "Puppet::Util"):
        raise rt.unsupported(f"{self.name}::{rt.name(name)}")
    # Types mix these in for what they do on a node. Any use of this empty one fails by name.
    mixin = rt.new_module()
    mixin.name = f"{self.name}::{rt.name(name)}"
    mixin.add_table(NAMESPACE)
    return mixin


@NAMESPACE.singleton("method_missing")
@PARTIAL.method("method_missing", private=True)
def method_missing(rt: PuppetRuby, self: Value, name: Value, *arguments: Value) -> None:
    """Puppet may well have the method, so a `rescue` must not take our lack of it for an answer."""
    owner = f"{self.name}." if isinstance(self, RModule) else f"{rt.class_name(self)}#"
    raise rt.unsupported(f"the method {owner}{rt.name(name)}")


@PUPPET.singleton("version")
def version(rt: PuppetRuby, self: RModule) -> RString:
    return RString(PUPPET_VERSION)


PUPPET.constant("PUPPETVERSION", lambda rt: RString(PUPPET_VERSION))


@PUPPET.singleton("settings")
def settings(rt: PuppetRuby, self: RModule) -> RObject:
    instance = RObject()
    instance.cls = rt.builtin("Puppet::Settings")
    return instance


@PUPPET.singleton("[]")
@SETTINGS.method("[]", "value")
def setting(rt: PuppetRuby, self: Value, name: Value, environment: Value = None) -> Value:
    name = rt.name(name)
    if name == "strict":
        return symbol(rt.top.options.strict)
    return rt.to_ruby(rt.setting(name))


@SETTINGS.method("include?")
def has_setting(rt: PuppetRuby, self: Value, name: Value) -> bool:
    return rt.top.variable(f"settings::{rt.name(name)}") is not MISSING


def _from_runtime(name: str) -> Callable[..., Value]:
    def call(rt: PuppetRuby, self: RModule, *arguments: Value, block: Proc | None = None) -> Value:
        return rt.send(rt.builtin("Trueup::Runtime"), name, *arguments, block=block)

    return call


for _name in ("features", "lookup", "run_mode", "runtime"):
    PUPPET.singleton(_name)(_from_runtime(_name))


def _logger(severity: str) -> Callable[..., None]:
    def log(rt: PuppetRuby, self: Value, *words: Value, block: Proc | None = None) -> None:
        if words or (block and severity != "debug"):
            rt.log(severity, " ".join(map(rt.to_s, words)) if block is None else rt.to_s(block.call()))

    return log


for _name, _severity in _SEVERITIES.items():
    LOGGING.method(_name)(LOGGING.singleton(_name)(_logger(_severity)))


@LOGGING.singleton("deprecation_warning", "warnonce")
@LOGGING.method("deprecation_warning", "warnonce")
def deprecation_warning(rt: PuppetRuby, self: Value, message: Value, key: Value = None) -> None:
    warn_once(rt, self, None, message if key is None else key, message)


@LOGGING.singleton("warn_once")
@LOGGING.method("warn_once")
def warn_once(rt: PuppetRuby, self: Value, kind: Value, key: Value, message: Value, *place: Value) -> None:
    if (identity := (warn_once, rt.to_s(key))) not in rt.state:
        rt.state[identity] = True
        rt.log("warning", rt.to_s(message))


@LOGGING.singleton("log_exception")
@LOGGING.method("log_exception")
def log_exception(
    rt: PuppetRuby, self: Value, error: Value, message: Value = None, options: Value = None
) -> None:
    rt.log("error", rt.to_s(message if isinstance(message, RString) else error))


@ERROR.method("initialize", private=True)
def initialize_error(rt: PuppetRuby, self: RException, message: Value, *place_and_cause: Value) -> None:
    self.message = message


@ERRORS.method("fail")
def fail(rt: PuppetRuby, self: Value, *words: Value) -> None:
    if words and isinstance(words[0], RModule):
        raise rt.error(words[0], rt.to_s(words[1]) if words[1:] else "")
    raise rt.error("Puppet::Error", rt.to_s(words[0]) if words else "")


@ERRORS.method("devfail")
def devfail(rt: PuppetRuby, self: Value, message: Value) -> None:
    raise rt.error("Puppet::DevError", rt.to_s(message))


@UTIL.function("absolute_path?")
def is_absolute_path(rt: PuppetRuby, self: Value, path: Value, platform: Value = None) -> bool:
    text = "" if path is None else rt.name(path)
    if platform is symbol("windows"):
        return re.match(r"[A-Za-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+", text) is not None
    return text.startswith("/")


@UTIL.function("which")
def which(rt: PuppetRuby, self: Value, program: Value) -> Value:
    return rt.send(rt.builtin("Trueup::Runtime"), "which", program)


@UTIL.function("withenv")
def withenv(rt: PuppetRuby, self: Value, variables: Value, *, block: Proc) -> Value:
    return rt.send(rt.builtin("Trueup::Runtime"), "withenv", variables, block=block)


@UTIL.function("symbolizehash")
def symbolizehash(rt: PuppetRuby, self: Value, entries: Value) -> RHash:
    pairs = rt.hash(entries).pairs()
    return RHash.from_pairs(
        (symbol(key.text) if isinstance(key, RString) else key, item) for key, item in pairs
    )


@UTIL.function("deterministic_rand_int")
def deterministic_rand_int(rt: PuppetRuby, self: Value, seed: Value, limit: Value) -> Value:
    return rt.send(rt.send(rt.builtin("Random"), "new", seed), "rand", limit)


@UTIL.function("deterministic_rand")
def deterministic_rand(rt: PuppetRuby, self: Value, seed: Value, limit: Value) -> RString:
    return RString(rt.to_s(deterministic_rand_int(rt, self, seed, limit)))


@PACKAGE.function("versioncmp")
def versioncmp(rt: PuppetRuby, self: Value, left: Value, right: Value, ignore_zeroes: Value = False) -> Value:
    return rt.top.call("versioncmp", [rt.text(left), rt.text(right), truthy(ignore_zeroes)])
