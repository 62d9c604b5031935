"""`only_if` and `not_if`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trueup.chef.command_options import EXECUTE_SECONDS, INTERPRETERS, checked, command_with, login_variables
from trueup.chef.resources.adapter import account_of
from trueup.model.diagnostics import TrueupError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.dsl.resources import Declared
    from trueup.chef.interpreter import ChefRuby

GUARD = Methods()


class Guard(RObject):
    class_name = "Chef::Resource::Conditional"

    def __init__(self, rt: ChefRuby, wanted: bool, test: Value, options: Value) -> None:
        if not isinstance(test, Proc | RString | RArray):
            raise rt.error("ArgumentError", f"a guard takes a command or a block, not {rt.inspect(test)}")
        self.wanted = wanted
        self.test = test
        self._options = checked({} if options is None else rt.to_plain(rt.hash(options)))

    def allows(self, rt: ChefRuby, resource: Declared) -> bool:
        """An answer that rests on a command which noop withheld is none, so the resource is looked at."""
        if not isinstance(self.test, Proc):
            return self._succeeds(rt, resource) is self.wanted
        withheld = rt.runner.doubts.withheld
        return truthy(self.test.call()) is self.wanted or rt.runner.doubts.withheld != withheld

    def _succeeds(self, rt: ChefRuby, resource: Declared) -> bool:
        """Like `unless` in a manifest, the command is taken to be a question, and runs under noop too."""
        interpreter = rt.to_plain(rt.send(resource, "guard_interpreter")) or _usual_interpreter(rt, resource)
        if interpreter not in INTERPRETERS:
            raise rt.unsupported_here(f"the guard interpreter :{interpreter}")
        options = {**({} if interpreter == "default" else _inherited(rt, resource)), **self._options}
        words = rt.to_plain(self.test)
        argv = list(map(str, words)) if isinstance(words, list) else [*INTERPRETERS[interpreter], words]
        command = command_with(argv, options)
        variables = {**_of_login(rt, options), **(command.env or {})}
        return rt.runner.probe(command._replace(env=variables, secret=truthy(rt.send(resource, "sensitive"))))


def _of_login(rt: ChefRuby, options: dict[str, Any]) -> dict[str, str]:
    if not options.get("login") or options["user"] is None:
        return {}
    try:
        return login_variables(account_of(options["user"]))
    except TrueupError as error:
        raise rt.error("RuntimeError", f"a guard could not run: {error}") from None


def _usual_interpreter(rt: ChefRuby, resource: Declared) -> str:
    """Only `execute` hands its settings to guards unasked. Scripts do once they name an interpreter."""
    cls = rt.class_of(resource)
    built_in = rt.kinds.built_in(cls)
    return "execute" if built_in and built_in.guards_inherit and not cls.find_method("code") else "default"


def _inherited(rt: ChefRuby, resource: Declared) -> dict[str, Any]:
    built_in = rt.kinds.built_in(rt.class_of(resource))
    names = built_in.guards_inherit if built_in else ()
    return {"timeout": EXECUTE_SECONDS, **{name: rt.to_plain(rt.send(resource, name)) for name in names}}


GUARD.method("positivity")(lambda rt, self: symbol("only_if" if self.wanted else "not_if"))
GUARD.method("command")(lambda rt, self: None if isinstance(self.test, Proc) else self.test)
GUARD.method("block")(lambda rt, self: self.test if isinstance(self.test, Proc) else None)
