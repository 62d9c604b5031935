"""`shell_out`, and the part of Mixlib::ShellOut that starts a process."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.library.mixins import Mixin
from trueup.ruby.methods import Methods
from trueup.ruby.values import UTF_8, RArray, RHash, RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

MIXIN = Mixin()
RUNNER = Methods()


@MIXIN.helper("shell_out", "shell_out_compacted")
def _shell_out(rt: ChefRuby, self: Value, *words: Value) -> Value:
    return rt.send(rt.builtin("Mixlib::ShellOut"), "run_for", self, RArray(words))


@MIXIN.helper("shell_out!", "shell_out_compacted!")
def _shell_out_or_fail(rt: ChefRuby, self: Value, *words: Value) -> Value:
    command = _shell_out(rt, self, *words)
    rt.send(command, "error!")
    return command


@RUNNER.singleton("run")
def _run(rt: ChefRuby, self: Value, words: Value, environment: Value, settings: RHash) -> Value:
    """The status, the output and the errors."""
    from trueup.ruby.kernel.commands import Job

    options = rt.to_plain(settings)
    spawning = RHash.from_pairs(
        (RString(key), settings.option(key)) for key in ("chdir", "stdin_data") if options[key] is not None
    )
    job = Job(rt, [environment, *rt.array(words), spawning])
    job.timeout = options["timeout"]
    if options["umask"] is not None:
        job.arguments[:0] = ["/bin/sh", "-c", f'umask {options["umask"]:o} && exec "$@"', "sh"]
    earlier, rt.host.account = rt.host.account, (options["user"], options["group"])
    try:
        _, *outputs = job.result()
    finally:
        rt.host.account = earlier
    return RArray([rt.globals["$?"], *(RString.from_bytes(output, UTF_8) for output in outputs)])
