"""Logging, and stopping the compile."""

from __future__ import annotations

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import Context
from trueup.puppet.functions.declaration import Builtin, builtin
from trueup.puppet.functions.legacy_arguments import as_legacy
from trueup.puppet.types.ruby_text import to_s
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import Value


def _logger(name: str, severity: str) -> Builtin:
    def run(ctx: Context, *values: Value) -> None:
        ctx.log(severity, " ".join(map(interpolate, values)))

    return Builtin(
        name, ["Any*"], run, f"Logs its arguments, with the severity {severity}. The compile goes on."
    )


debug = _logger("debug", "debug")
info = _logger("info", "info")
notice = _logger("notice", "notice")
warning = _logger("warning", "warning")
err = _logger("err", "error")
alert = _logger("alert", "error")
crit = _logger("crit", "error")
emerg = _logger("emerg", "error")


@builtin("Any*")
def fail(*values: Value) -> None:
    """Stops the compile, with its arguments as the message."""
    raise TrueupError(" ".join(map(to_s, as_legacy(values))))
