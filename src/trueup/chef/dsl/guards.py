"""`only_if` and `not_if`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trueup.chef import umasks
from trueup.host import commands
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.dsl.resources import Declared
    from trueup.chef.interpreter import ChefRuby

GUARD = Methods()

_TIME_LIMIT = 600.0
_OPTIONS = frozenset({"cwd", "environment", "env", "user", "group", "umask", "timeout"})
_SHELL = ("/bin/sh", "-c")
_INTERPRETERS = {
    **dict.fromkeys(("default", "execute"), _SHELL),
    **{name: (name, "-c") for name in ("bash", "csh", "ksh", "python")},
    **{name: (name, "-e") for name in ("perl", "ruby")},
}


class Guard(RObject):
    class_name = "Chef::Resource::Conditional"

    def __init__(self, rt: ChefRuby, wanted: bool, test: Value, options: Value) -> None:
        if not isinstance(test, Proc | RString | RArray):
            raise rt.error("ArgumentError", f"a guard takes a command or a block, not {rt.inspect(test)}")
        self.wanted = wanted
        self.test = test
        self._options: dict[str, Any] = {} if options is None else rt.to_plain(rt.hash(options))
        for name in sorted(self._options.keys() - _OPTIONS):
            raise rt.unsupported_here(f"the option `{name}` of a guard")

    def allows(self, rt: ChefRuby, resource: Declared) -> bool:
        """An answer that rests on a command which noop withheld is none, so the resource is looked at."""
        if not isinstance(self.test, Proc):
            return self._succeeds(rt, resource) is self.wanted
        withheld = rt.runner.doubts.withheld
        return truthy(self.test.call()) is self.wanted or rt.runner.doubts.withheld != withheld

    def _succeeds(self, rt: ChefRuby, resource: Declared) -> bool:
        """Like `unless` in a manifest, the command is taken to be a question, and runs under noop too."""
        interpreter = rt.to_plain(rt.send(resource, "guard_interpreter")) or _usual_interpreter(rt, resource)
        if interpreter not in _INTERPRETERS:
            raise rt.unsupported_here(f"the guard interpreter :{interpreter}")
        options = {**({} if interpreter == "default" else _inherited(rt, resource)), **self._options}
        words, umask = rt.to_plain(self.test), options.get("umask")
        variables = options.get("environment") or options.get("env") or {}
        command = commands.Command(
            list(map(str, words)) if isinstance(words, list) else [*_INTERPRETERS[interpreter], words],
            float(options.get("timeout") or _TIME_LIMIT),
            options.get("user"),
            options.get("group"),
            {name: None if value is None else str(value) for name, value in variables.items()},
            options.get("cwd"),
            umasks.parse(umask),
            keep_locale=True,
            secret=truthy(rt.send(resource, "sensitive")),
        )
        return rt.runner.probe(command)


def _usual_interpreter(rt: ChefRuby, resource: Declared) -> str:
    """Only `execute` hands its settings to guards unasked. Scripts do once they name an interpreter."""
    cls = rt.class_of(resource)
    built_in = rt.kinds.built_in(cls)
    return "execute" if built_in and built_in.guards_inherit and not cls.find_method("code") else "default"


def _inherited(rt: ChefRuby, resource: Declared) -> dict[str, Any]:
    built_in = rt.kinds.built_in(rt.class_of(resource))
    return (
        {name: rt.to_plain(rt.send(resource, name)) for name in built_in.guards_inherit} if built_in else {}
    )


GUARD.method("positivity")(lambda rt, self: symbol("only_if" if self.wanted else "not_if"))
GUARD.method("command")(lambda rt, self: None if isinstance(self.test, Proc) else self.test)
GUARD.method("block")(lambda rt, self: self.test if isinstance(self.test, Proc) else None)
