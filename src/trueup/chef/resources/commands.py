"""The resource `execute`, and those that give code to an interpreter."""

from __future__ import annotations

import os
from collections.abc import Sequence

from trueup.chef.command_options import EXECUTE_SECONDS, command_with, login_variables, seconds
from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import Adapter, account_of, flag, listed, refused, windows_only, words_of
from trueup.host.commands import CommandError, search_path
from trueup.model.diagnostics import TrueupError


class Execute(Adapter):
    """A command. It runs on every run, unless `creates` or a guard says otherwise."""

    default_action = "run"
    guards_inherit = ("cwd", "environment", "user", "group", "umask", "login")

    command = Prop(
        "String Array", "A string goes to `/bin/sh`; a list runs without a shell.", name_property=True
    )
    creates = Prop("String", "Do not run if this exists. A relative path starts at `cwd`.")
    cwd = Prop("String", "The working directory.")
    environment = Prop("Hash", "More environment variables. `nil` unsets one.", aliases=("env",))
    user = Prop("String Integer", "Who runs it.")
    group = Prop("String Integer", "Its group. By default the user's own.")
    umask = Prop("String Integer", "Its umask.")
    login = flag("Whether HOME, USER, LOGNAME, SHELL and PATH are set as for that user's login.")
    default_env = flag("Whether the C locale is used, and the system's directories are added to PATH.")
    input = Prop("String", "What it reads.")
    returns = Prop("Integer Array", "The exit statuses that mean success.", default=0)
    timeout = Prop("Integer Float String", "Seconds after which it is ended.", default=EXECUTE_SECONDS)
    live_stream = flag("Whether its output is logged, once it has ended.")
    elevated = flag("No effect, as in Chef on Linux.")
    domain = windows_only()
    password = windows_only()
    cgroup = refused("Use systemd-run in the command.")

    def action_run(self) -> None:
        """Runs it."""
        if self.creates and not (self.cwd or os.path.isabs(self.creates)):
            raise TrueupError("'creates' must be an absolute path, unless 'cwd' is set")
        if not (self.creates and os.path.exists(os.path.join(self.cwd or "", self.creates))):
            self.job.perform("ran the command", self._run)

    def invocation(self) -> tuple[Sequence[str], str | None]:
        """The arguments, and the input."""
        command = self.command
        return ("/bin/sh", "-c", command) if isinstance(command, str) else command, self.input

    def _run(self) -> None:
        (argv, text), statuses = self.invocation(), list(map(str, listed(self.returns) or [0]))
        if not all(status.removeprefix("-").isdecimal() for status in statuses):
            raise TrueupError("'returns' must be a whole number, or a list of them")
        options = {name: self.job.value(name) for name in self.guards_inherit}
        command = command_with(argv, {**options, "environment": self._variables()})._replace(
            timeout=seconds("timeout", self.timeout) or None,
            stdin=(text or "").encode(errors="surrogateescape"),
            merge_output=True,
            keep_locale=not self.default_env,
        )
        done = self.start(command)
        if done.status not in map(int, statuses):
            raise CommandError(done.complaint)
        if self.live_stream and done.stdout and not self.job.sensitive:
            self.job.rt.log("notice", done.stdout.rstrip("\n"))

    def _variables(self) -> dict[str, str | None]:
        variables: dict[str, str | None] = {}
        if self.default_env:
            variables["PATH"] = ":".join(search_path(self.variables_now()))
        if self.login and self.user is not None:
            variables.update(login_variables(account_of(self.user)))
        return {**variables, **(self.environment or {})}


class Script(Execute):
    """Code that an interpreter reads from its standard input."""

    code = Prop("String", "The code.", required=True)
    interpreter = Prop("String", "The program that runs it.", required=True)
    flags = Prop("String", "Arguments for that program.")
    command = refused("Use `code`.")
    input = refused("The code is the input.")

    def invocation(self) -> tuple[Sequence[str], str]:
        return [self.interpreter, *words_of(self.flags)], self.code


def _interpreter(program: str) -> Prop:
    return Prop("String", "The program that runs it.", default=program)


class Bash(Script):
    """A `script` for bash."""

    interpreter = _interpreter("bash")


class Csh(Script):
    """A `script` for csh."""

    interpreter = _interpreter("csh")


class Ksh(Script):
    """A `script` for ksh."""

    interpreter = _interpreter("ksh")


class Perl(Script):
    """A `script` for the host's Perl."""

    interpreter = _interpreter("perl")


class Python(Script):
    """A `script` for the host's Python."""

    interpreter = _interpreter("python")


class Ruby(Script):
    """A `script` for the host's own Ruby, if it has one."""

    interpreter = _interpreter("ruby")
