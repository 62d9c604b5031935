"""Resources that act on the run, and not on the host."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from trueup.chef.command_options import seconds
from trueup.chef.declarations import BuiltIn, Prop
from trueup.model.diagnostics import TrueupError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_BLOCK = Methods()
_LEVELS = {"debug": "debug", "info": "notice", "warn": "warning", "error": "err", "fatal": "err"}


@_BLOCK.method("block")
def _block(rt: ChefRuby, self: Value, *, block: Proc | None = None) -> Value:
    if block:
        self.ivars["@block"] = block
    return self.ivars.get("@block")


class RubyBlock(BuiltIn):
    """Ruby, given with `block do ... end`, that runs when its turn comes. It always counts as a change."""

    default_action = "run"
    methods = _BLOCK

    block_name = Prop("String", "What it is called.", name_property=True)

    def action_run(self) -> None:
        """Runs the block. Under noop it is skipped, and what follows is uncertain."""
        block = self.job.resource.state("block")
        if block is None:
            raise TrueupError("it has no block", hint="give it one with `block do ... end`")
        self.job.perform("ran the block", lambda: self.job.rt.call(block, "call"))
        if self.job.noop:
            self.job.skipped_ruby()

    def action_create(self) -> None:
        """The same as `:run`."""
        self.action_run()


class WhyrunSafeRubyBlock(RubyBlock):
    """A `ruby_block`. Unlike in Chef, noop skips it too."""


class Log(BuiltIn):
    """A line in the run's log. It is no change, so it sends no notifications."""

    default_action = "write"

    message = Prop("String", "The line.", name_property=True)
    level = Prop("Symbol", "How much it matters.", default="info", equal_to=tuple(_LEVELS))

    def action_write(self) -> None:
        """Logs it."""
        self.job.rt.log(_LEVELS[self.level], self.message)


class NotifyGroup(BuiltIn):
    """Passes one notification on as many."""

    def action_run(self) -> None:
        """Counts as a change, so that its notifications are sent."""
        self.job.perform("passed its notifications on", lambda: None)


class ChefSleep(BuiltIn):
    """A pause."""

    default_action = "sleep"

    seconds = Prop("String Integer", "How long.", name_property=True)

    def action_sleep(self) -> None:
        """Waits."""
        length = seconds("seconds", self.seconds)
        self.job.perform(f"slept for {self.seconds} s", lambda: time.sleep(length))


class Breakpoint(BuiltIn):
    """Where Chef's debugging shell would stop."""

    default_action = "break"

    def action_break(self) -> None:
        """Does nothing, as in any run outside that shell."""


class Ohai(BuiltIn):
    """The node's automatic attributes."""

    default_action = "reload"

    plugin = Prop("String", "No effect: every attribute is read again when it is next used.")

    def action_reload(self) -> None:
        """Forgets what was read."""
        self.job.perform("reloaded", self.job.rt.node.reload_automatic)
