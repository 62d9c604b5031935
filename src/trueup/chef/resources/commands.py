"""The resource `execute`, and those that give code to an interpreter."""

from __future__ import annotations

import os
import pwd
import shlex
from collections.abc import Sequence

from trueup.chef import umasks
from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import Adapter, flag, listed, refused, spelled
from trueup.host import accounts
from trueup.host.commands import SYSTEM_PATH, Command, CommandError
from trueup.model.diagnostics import TrueupError

_WINDOWS = "It is for Windows."


class Execute(Adapter):
    """A command. It runs on every run, unless `creates` or a guard says otherwise."""

    default_action = "run"
    guards_inherit = ("cwd", "environment", "user", "group", "umask")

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
    timeout = Prop("Integer Float String", "Seconds after which it is ended.", default=3600)
    live_stream = flag("Whether its output is logged, once it has ended.")
    elevated = flag("No effect, as in Chef on Linux.")
    domain = refused(_WINDOWS)
    password = refused(_WINDOWS)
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
        return ("/bin/sh", "-c", command) if isinstance(command, str) else list(
            map(spelled, command)
        ), self.input

    def _run(self) -> None:
        (argv, text), umask = self.invocation(), self.umask
        if not argv:
            raise TrueupError("'command' is an empty list")
        command = Command(
            argv,
            timeout=float(self.timeout or 0) or None,
            user=self.user,
            group=self.group,
            env=self._variables(),
            cwd=self.cwd,
            umask=umasks.parse(umask),
            stdin=(text or "").encode(errors="surrogateescape"),
            merge_output=True,
            keep_locale=not self.default_env,
        )
        done = self.start(command)
        if done.status not in map(int, listed(self.returns) or [0]):
            raise CommandError(done.complaint)
        if self.live_stream and done.stdout and not self.job.sensitive:
            self.job.rt.log("notice", done.stdout.rstrip("\n"))

    def _variables(self) -> dict[str, str | None]:
        variables: dict[str, str | None] = {}
        if self.default_env:
            variables["PATH"] = ":".join([*os.get_exec_path(self.variables_now()), *SYSTEM_PATH])
        if self.login and self.user is not None:
            user = pwd.getpwuid(accounts.uid_of(self.user))
            variables.update(HOME=user.pw_dir, USER=user.pw_name, LOGNAME=user.pw_name, SHELL=user.pw_shell)
            variables["PATH"] = "/sbin:/bin:/usr/sbin:/usr/bin"
        given = (self.environment or {}).items()
        return {
            **variables,
            **{str(name): None if value is None else spelled(value) for name, value in given},
        }


class Script(Execute):
    """Code that an interpreter reads from its standard input."""

    code = Prop("String", "The code.", required=True)
    interpreter = Prop("String", "The program that runs it.", required=True)
    flags = Prop("String", "Arguments for that program.")
    command = refused("Use `code`.")
    input = refused("The code is the input.")

    def invocation(self) -> tuple[Sequence[str], str]:
        return [self.interpreter, *shlex.split(self.flags or "")], self.code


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
