"""What an `exec` resource may say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Union

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import AbsolutePath, Flag, Integer, Kind, ListOf, Matching, OneOf, Seconds, Text
from trueup.resources.resource import InvalidResource, Relation, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider

CommandLine = Union[str, list[str]]  # for the shell, or a program and its arguments


def _command(value: Value) -> CommandLine:
    if isinstance(value, list) and value:
        return ListOf(Text).parse(value)
    if not isinstance(value, str):
        raise ValueError
    return value


def _commands(value: Value) -> list[CommandLine]:
    return [_command(each) for each in value] if isinstance(value, list) else [_command(value)]


def _search_path(value: Value) -> list[str]:
    return [directory for part in ListOf(Text).parse(value) for directory in part.split(":")]


def _time_limit(value: Value) -> float:
    return 0.0 if Text.parse(value).startswith("-") else Seconds.parse(value)


def _umask(value: Value) -> int:
    if not (isinstance(value, str) and re.fullmatch("0?[0-7]{1,4}", value)):
        raise ValueError
    return int(value, 8)


def program_of(command: CommandLine) -> str:
    if isinstance(command, list):
        return command[0]
    quoted = re.match(r"""(["'])(.+?)\1""", command)
    return quoted[2] if quoted else next(iter(command.split(maxsplit=1)), "")


_Command = Kind("a string, or a list of a program and its arguments", _command)
_Commands = Kind("a command, or a list of commands", _commands)


class Exec(Resource):
    """A command to run, on every run unless `creates`, `onlyif`, `unless` or `refreshonly` says otherwise.

    The guards run under noop too, so they must change nothing. It automatically requires its `user`, its
    `cwd`, and the programs that it names by absolute path.
    """

    unique = False
    refreshable = True

    command = Namevar(_Command, "A string goes to `/bin/sh`; a list runs without a shell.")
    returns = Property(ListOf(Integer), "The exit statuses that mean success.", default=[0])
    creates = Parameter(ListOf(AbsolutePath), "Do not run if any of these exists.")
    onlyif = Parameter(_Commands, "Run only if all of these succeed.")
    unless = Parameter(_Commands, "Run only if all of these fail.")
    refreshonly = Parameter(Flag, "Run only when refreshed.", default=False)
    refresh = Parameter(_Command, "What to run when refreshed, instead of `command`.")
    path = Parameter(Kind("directories, in a list or joined by colons", _search_path), "Sets PATH.")
    cwd = Parameter(AbsolutePath, "The working directory.")
    environment = Parameter(
        ListOf(Matching(r"(?s)\w+=.*", "a string such as NAME=value")),
        "More environment variables. HOME, USER and LOGNAME are unset unless given here.",
    )
    user = Parameter(Text, "Who runs it.")
    group = Parameter(Text, "Its group. By default the user's own.")
    umask = Parameter(Kind("a string such as '022'", _umask), "Its umask.")
    timeout = Parameter(
        Kind(Seconds.description, _time_limit),
        "When to end each try, with all the processes of its group. 0 means never.",
        default=300.0,
    )
    tries = Parameter(Integer, "How often to try before failing.", default=1)
    try_sleep = Parameter(Seconds, "The pause between tries.", default=0.0)
    logoutput = Parameter(
        OneOf("true", "false", "on_failure"), "When to log its output.", default="on_failure"
    )
    provider = Parameter(Text, "`posix` checks that the program exists; `shell` takes any shell code.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.exec.posix import Posix, Shell

        return (Posix, Shell)

    def drifts(self) -> bool:
        return bool(self.creates or self.onlyif or self.unless)

    def validate(self) -> None:
        if self.tries < 1:
            raise InvalidResource("'tries' must be at least 1")
        if self.path is not None or self.provider not in (None, "posix"):
            return
        for name, command in self._command_lines():
            if not program_of(command).startswith("/"):
                raise InvalidResource(
                    f"'{name}' does not start with an absolute path, and there is no 'path' to search",
                    hint="add, for example, path => '/usr/bin:/bin'",
                )

    def relations(self, context: Context) -> Iterator[Relation]:
        if self.cwd:
            yield Relation("file", self.cwd)
        if self.user:
            yield Relation("user", self.user)
        for name, command in self._command_lines():
            if name != "refresh":
                script = command if isinstance(command, str) else command[0]
                for bare, quoted in re.findall(r'(?m)^(?:(/\S+)|"([^"]+)")', script):
                    yield Relation("file", bare or quoted)

    def _command_lines(self) -> Iterator[tuple[str, CommandLine]]:
        yield "command", self.command
        if self.refresh is not None:
            yield "refresh", self.refresh
        yield from (("onlyif", guard) for guard in self.onlyif or ())
        yield from (("unless", guard) for guard in self.unless or ())
