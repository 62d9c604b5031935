"""`Trueup::Node`: what the Ruby in `lib` may ask of the host."""

from __future__ import annotations

import functools

from trueup.host import commands
from trueup.model.diagnostics import Location
from trueup.model.values import Value
from trueup.puppet.rubynode.facts import resolve_fact
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.ruby.errors import current_places
from trueup.ruby.kernel.environment import variables
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, truthy

HOST = Methods()


@HOST.singleton("fact")
def fact(rt: NodeRuby, self: Value, name: Value) -> Value:
    return rt.to_ruby(rt.surroundings.facts.value(rt.to_s(name)))


@HOST.singleton("fact?")
def has_fact(rt: NodeRuby, self: Value, name: Value) -> bool:
    known = rt.surroundings.facts
    return known.value(rt.to_s(name)) is not None or known.is_offered(rt.to_s(name).lower())


@HOST.singleton("forget_fact")
def forget_fact(rt: NodeRuby, self: Value, name: Value) -> None:
    rt.surroundings.facts.forget(rt.to_s(name))


@HOST.singleton("facts")
def facts(rt: NodeRuby, self: Value) -> Value:
    return rt.to_ruby(dict(rt.surroundings.facts))


@HOST.singleton("add_fact")
def add_fact(rt: NodeRuby, self: Value, name: Value, resolution: Value, weight: Value, limit: Value) -> None:
    known = rt.surroundings.facts
    seconds = float(limit or known.time_limit)
    known.add(
        rt.to_s(name),
        functools.partial(resolve_fact, rt, resolution, seconds),
        weight=rt.integer(weight),
        location=next((Location(file, line) for file, line, _ in current_places()), None),
        time_limit=seconds + 2,  # Ruby's own limit comes first, since that also ends its commands
    )


@HOST.singleton("which")
def which(rt: NodeRuby, self: Value, program: Value) -> Value:
    return rt.to_ruby(commands.which(rt.to_s(program), variables(rt).get("PATH", "").split(":")))


@HOST.singleton("as_account")
def as_account(rt: NodeRuby, self: Value, user: Value, group: Value, *, block: Proc) -> Value:
    """The block's commands run as this user and group."""
    earlier = rt.host.account
    if user is not None or group is not None:
        rt.host.account = rt.to_puppet(user), rt.to_puppet(group)
    try:
        return block.call()
    finally:
        rt.host.account = earlier


@HOST.singleton("hiding_commands")
def hiding_commands(rt: NodeRuby, self: Value, hide: Value, *, block: Proc) -> Value:
    """Yields whether commands must stay out of messages, as they must for a resource with a secret."""
    earlier = rt.host.hides_commands
    rt.host.hides_commands = earlier or truthy(hide)
    try:
        return block.call(rt.host.hides_commands)
    finally:
        rt.host.hides_commands = earlier


@HOST.singleton("host_version")
def host_version(rt: NodeRuby, self: Value) -> int:
    return rt.host_version


@HOST.singleton("unsupported")
def unsupported(rt: NodeRuby, self: Value, what: Value) -> None:
    raise rt.unsupported(rt.to_s(what))
