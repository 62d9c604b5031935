"""What the user and group providers share: the account files, and shadow-utils' way with arguments."""

from __future__ import annotations

import grp
import pwd
from collections.abc import Iterator, Mapping, Sequence

from trueup.host.commands import Command
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError
from trueup.resources.provider import Change, Failure, Provider, R


class AccountProvider(Provider[R]):
    def write(self, changes: Sequence[Change[R]]) -> Iterator[Failure]:
        for change in changes:
            try:
                for command in self._commands(change):
                    self.context.run(command).check()
            except TrueupError as error:
                yield Failure(change.wanted, error.message)

    def _commands(self, change: Change[R]) -> Iterator[Command]:
        raise NotImplementedError


def rows(path: str, width: int) -> dict[str, list[str]]:
    """The lines of a file such as /etc/passwd, by name. As in the C library, the first of a name counts."""
    lines = (read_file(path) or b"").decode(errors="surrogateescape").split("\n")
    return {row[0]: row for row in (line.split(":") for line in reversed(lines)) if len(row) == width}


def local_users() -> dict[str, pwd.struct_passwd]:
    return {
        name: pwd.struct_passwd((name, row[1], int(row[2]), int(row[3]), *row[4:]))
        for name, row in rows("/etc/passwd", 7).items()
        if row[2].isdecimal() and row[3].isdecimal()
    }


def local_groups() -> dict[str, grp.struct_group]:
    return {
        name: grp.struct_group((name, row[1], int(row[2]), row[3].split(",") if row[3] else []))
        for name, row in rows("/etc/group", 4).items()
        if row[2].isdecimal()
    }


def account_command(program: str, options: Mapping[str, object], name: str) -> Command:
    """An option that is True is a flag, and one that is None or False is left out.

    Values are joined to their options, since these programs look for `--root` in every argument.
    """
    if name.startswith("-") or not name.isprintable() or ":" in name:
        raise TrueupError(f"{name!r} cannot be the name of an account")
    words = [
        f"--{option}" if value is True else f"--{option}={value}"
        for option, value in options.items()
        if value is not None and value is not False
    ]
    return Command([program, *words, name], keep_locale=True)
