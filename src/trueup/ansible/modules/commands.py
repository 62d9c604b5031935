"""Modules that run what they are told to."""

from __future__ import annotations

import glob
import os
import re
import shlex
from datetime import datetime

from trueup.ansible.modules.arguments import Bool, Path, Str, Strings, default, needless, optional
from trueup.ansible.modules.module import Module
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError


class Ping(Module):
    """Answers, to show that the host can be reached."""

    data = default(Str, "pong")

    def run(self) -> None:
        if self.data == "crash":
            raise TrueupError("failed, as asked")
        self.result["ping"] = self.data


class _Guarded(Module):
    _raw_params = optional(Str)
    cmd = optional(Str)
    chdir = optional(Path)
    creates = optional(Path)
    removes = optional(Path)
    executable = optional(Str)

    def reason_not_to_run(self) -> str | None:
        if self.chdir and not os.path.isdir(self.chdir):
            raise TrueupError(f"the directory {self.chdir} does not exist")
        if self.creates and self._exists(self.creates):
            return f"{self.creates} exists"
        if self.removes and not self._exists(self.removes):
            return f"{self.removes} does not exist"
        return None

    def _exists(self, pattern: str) -> bool:
        return bool(glob.glob(os.path.join(glob.escape(self.chdir or ""), pattern)))

    def start(self, argv: list[str], stdin: str = "") -> Completed:
        data = stdin.encode(errors="surrogateescape")
        done = self.task.run_command(Command(argv, None, cwd=self.chdir, stdin=data, keep_locale=True))
        self.result.update(changed=True, rc=done.status, stdout=done.stdout, stderr=done.stderr)
        return done

    def judge(self) -> None:
        if self.result.get("rc"):
            raise TrueupError("non-zero return code")  # playbooks test for these words


class RunCommand(_Guarded):
    """Runs a program, without a shell. Check mode skips it, unless `creates` or `removes` decides."""

    argv = optional(Strings)
    stdin = optional(Str)
    stdin_add_newline = default(Bool, True)
    strip_empty_ends = default(Bool, True)
    expand_argument_vars = default(Bool, True)
    warn = needless("Ansible dropped its advice about commands in 2.14.")
    exclusive = (("_raw_params", "cmd", "argv"),)

    def shown(self) -> str | list[str]:
        return self.argv or shlex.split(self._raw_params or self.cmd or "")

    def words(self) -> list[str]:
        if self.executable:
            self.task.warn("'executable' has no effect on command; use shell")
        return [self._expand(word) if self.expand_argument_vars else word for word in self.shown()]

    def _expand(self, word: str) -> str:
        variables = self.task.environment
        expanded = re.sub(r"\$(?:(\w+)|\{([^}]*)\})", lambda m: variables.get(m[1] or m[2], m[0]), word)
        return os.path.expanduser(expanded)

    def run(self) -> None:
        result = self.result
        if not self.shown():
            raise TrueupError("no command is given")
        result.update(
            cmd=self.shown(), rc=None, stdout="", stderr="", start=None, end=None, delta=None, msg=""
        )
        if reason := self.reason_not_to_run():
            result.update(rc=0, stdout=f"skipped, since {reason}", msg=f"not run, since {reason}")
        elif self.task.check and self.creates is None and self.removes is None:
            result.update(rc=0, skipped=True, msg="it would run, but for check mode")
        else:
            result["rc"] = 0
            self.task.perform("ran", self._time)
            self.judge()

    def _time(self) -> None:
        stdin = self.stdin + "\n" * self.stdin_add_newline if self.stdin else ""
        self.result["rc"] = 2  # as in Ansible, if there is no such program
        started = datetime.now()
        done = self.start(self.words(), stdin)
        ended = datetime.now()
        self.result.update(start=str(started), end=str(ended), delta=str(ended - started))
        if self.strip_empty_ends:
            self.result.update(stdout=done.stdout.rstrip("\r\n"), stderr=done.stderr.rstrip("\r\n"))


class Shell(RunCommand):
    """Runs a script with /bin/sh, or with `executable`."""

    def shown(self) -> str | list[str]:
        return self.argv or self._raw_params or self.cmd or ""

    def words(self) -> list[str]:
        script = self.shown()
        return [self.executable or "/bin/sh", "-c", script if isinstance(script, str) else shlex.join(script)]


class Script(_Guarded):
    """Runs a script of the controller's."""

    decrypt = needless("The controller decrypts the script.")

    def run(self) -> None:
        if reason := self.reason_not_to_run():
            self.result.update(skipped=True, msg=f"not run, since {reason}")
        elif self.task.check and not (self.creates or self.removes):
            self.result.update(skipped=True, msg="it would run, but for check mode")
        else:
            script = b"" if self.task.check else self.task.uploaded()
            self.task.perform("ran", lambda: self._run_copy(script))
            self.judge()

    def _run_copy(self, script: bytes) -> None:
        import tempfile

        upload = self.task.call.upload
        with tempfile.TemporaryDirectory(prefix="trueup-") as folder:
            path = os.path.join(folder, os.path.basename(upload.name if upload else "script"))
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
                file.write(script)
            line = f"{self.executable or ''} {shlex.quote(path)} {self._raw_params or self.cmd or ''}"
            self.start(["/bin/sh", "-c", line])
