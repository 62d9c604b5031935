"""Running commands. A command runs to its end when its result is first needed."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from trueup.ruby.errors import RubyError
from trueup.ruby.kernel import streams
from trueup.ruby.kernel.environment import variables
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.kernel.process import ExitStatus
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UTF_8, Proc, RArray, RHash, RString, Value, truthy
from trueup.ruby.world import Command, Finished

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

POPEN = Methods()

# Ruby runs a command line without a shell unless it has one of these, and then a missing program is an error.
_NEEDS_SHELL = re.compile(
    r"""[*?{}\[\]<>()~&|\\$;'`"\n#]|^\s*\w+=|^\s*(?:[!.:]|alias|break|case|cd|command|continue|eval|exec|exit|"""
    r"export|for|hash|if|read|readonly|return|set|shift|times|trap|type|ulimit|umask|unset|until|wait|while)(?:\s|$)"
)


class Job:
    """A command as `spawn` takes it: an optional environment, a line or arguments, and options."""

    def __init__(self, rt: Runtime, args: Sequence[Value]) -> None:
        self._rt = rt
        words = list(args)
        options = words.pop() if len(words) > 1 and isinstance(words[-1], RHash) else RHash()
        additions = words.pop(0) if len(words) > 1 and isinstance(words[0], RHash) else RHash()
        self.input = bytearray()
        self.merges_stderr = False
        self.raises = False
        self.sets_status = True  # `$?`
        self.timeout: float | None = None  # past it, `result` raises Errno::ETIMEDOUT
        self._directory = "."
        self._environment = dict(variables(rt))
        self._discarded: set[str] = set()
        self._result: Finished | None = None
        for key, value in options.pairs():
            self._take_option(key, value)
        for name, value in additions.pairs():
            self._environment.pop(rt.text(name), None)
            self._environment.update({} if value is None else {rt.text(name): rt.text(value)})
        if not words or any(isinstance(word, RArray) and not word for word in words):
            raise rt.error("ArgumentError", "wrong first argument")
        self.arguments = [path_text(rt, word[0] if isinstance(word, RArray) else word) for word in words]
        if len(words) == 1 and not isinstance(words[0], RArray):
            line = self.arguments[0]
            self.arguments = ["/bin/sh", "-c", line] if _NEEDS_SHELL.search(line) else line.split() or [""]

    def _take_option(self, key: Value, value: Value) -> None:
        rt = self._rt
        name, shown = rt.to_s(key), rt.inspect(value)
        if name == "chdir":
            self._directory = path_text(rt, value)
        elif name == "stdin_data":
            self.input += RString(rt.to_s(value)).to_bytes()
        elif name == "exception":
            self.raises = truthy(value)
        elif name == "unsetenv_others":
            self._environment = {} if truthy(value) else self._environment
        elif name == "err" and shown in ("[:child, :out]", ":out"):
            self.merges_stderr = True
        elif rt.to_s(value) == os.devnull and name in ("in", "out", "err", "[:out, :err]"):
            self._discarded.update(re.findall(r"\w+", name))
        elif name not in ("binmode", "close_others"):
            raise rt.unsupported(f"running a command with the option {rt.inspect(key)} => {shown}")

    def result(self) -> Finished:
        if self._result is None:
            self._result = self._run()
            self._report(self._result.status)
        return self._result

    def _report(self, status: int) -> None:
        if self.sets_status:
            self._rt.globals["$?"] = ExitStatus(status)

    def _run(self) -> Finished:
        rt = cast("Interpreter", self._rt)
        directory, stdin = rt.absolute(self._directory), bytes(self.input)
        limit = min((each for each in (rt.seconds_left(), self.timeout) if each is not None), default=None)
        command = Command(self.arguments, self._environment, directory, stdin, self.merges_stderr, limit)
        self._report(127)
        with system_call(rt, self.arguments[0]):
            try:
                status, out, err = _run_as_ruby_does(rt, command)
            except TimeoutError:
                rt.check_clock()
                raise TimeoutError(errno.ETIMEDOUT, os.strerror(errno.ETIMEDOUT)) from None
        return Finished(
            status, b"" if "out" in self._discarded else out, b"" if "err" in self._discarded else err
        )

    def pass_on_stderr(self) -> None:
        if self.result().stderr:
            self._rt.world.output("stderr", self.result().stderr)


def _run_as_ruby_does(rt: Runtime, command: Command) -> Finished:
    """A script with no `#!` line is given to the shell."""
    try:
        return rt.world.run(command)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    return rt.world.run(command._replace(arguments=["/bin/sh", "-c", '"$@"', "sh", *command.arguments]))


class Pipe(streams.Stream):
    """A job's standard input, output or error, or with `popen`, more than one of them."""

    def __init__(self, job: Job, reads: str | None, is_writable: bool) -> None:
        self._job = job
        self._reads = reads
        self.is_readable, self.is_writable = reads is not None, is_writable

    def content(self, rt: Runtime) -> bytes:
        self.is_writable = False
        return self._job.result().stderr if self._reads == "stderr" else self._job.result().stdout

    def store(self, rt: Runtime, data: bytes) -> None:
        self._job.input += data


class _OwnedPipe(Pipe):
    def finish(self, rt: Runtime) -> None:
        if self._reads is None:
            rt.world.output("stdout", self._job.result().stdout)
        self._job.pass_on_stderr()


def capture(rt: Runtime, command: Value) -> RString:
    job = Job(rt, [command])
    job.pass_on_stderr()
    return RString.from_bytes(job.result().stdout, UTF_8)


def system(rt: Runtime, args: Sequence[Value]) -> bool | None:
    job = Job(rt, args)
    try:
        status, output, _ = job.result()
    except RubyError:
        if job.raises:
            raise
        return None
    rt.world.output("stdout", output)
    job.pass_on_stderr()
    if status and job.raises:
        raise rt.error("RuntimeError", f"Command failed with exit {status}: {job.arguments[0]}")
    return status == 0


@POPEN.singleton("popen")
def _popen(rt: Runtime, self: Value, first: Value, *others: Value, block: Proc | None = None) -> Value:
    environment, (command, *rest) = (
        ([first], others) if isinstance(first, RHash) and others else ([], (first, *others))
    )
    options = [rest.pop()] if rest and isinstance(rest[-1], RHash) else []
    words = list(command) if isinstance(command, RArray) else [command]
    if isinstance(command, RArray) and words:
        program = int(isinstance(words[0], RHash) and len(words) > 1)
        words[program] = words[program] if isinstance(words[program], RArray) else RArray([words[program]])
    mode = (rest and rt.text(rest[0])) or "r"
    job = Job(rt, [*environment, *words, *options])
    pipe = _OwnedPipe(job, "stdout" if mode[0] == "r" or "+" in mode else None, mode[0] != "r" or "+" in mode)
    if not pipe.is_writable:
        job.result()
    return streams.closing_after(rt, pipe, block)
