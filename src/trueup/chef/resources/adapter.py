"""What many built-in resources do: start a program, and keep a file."""

from __future__ import annotations

import os
import pwd
import shlex
from collections.abc import Callable
from typing import NamedTuple

from trueup.chef.declarations import BuiltIn, Prop, spelled
from trueup.host import accounts
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.resources.types.file.content import Served
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.modes import exact_mode
from trueup.ruby.kernel import environment

HEADER = "# trueup writes this file, and undoes other changes to it."
_ALL_BITS = 0o7777


def flag(doc: str, *, default: bool | None = False) -> Prop:
    return Prop("true false", doc, default=default)


def refused(reason: str) -> Prop:
    return Prop("", reason, unsupported=True)


def windows_only() -> Prop:
    return refused("It is for Windows.")


def supports_property(doc: str) -> Prop:
    """Read it with `is_supported`. It is nested for `supports [status: true]`, a slip that Chef lets pass."""
    return Prop("Hash Array", doc, default={}, nested=True)


def is_supported(feature: str, supports: Value) -> bool:
    return bool(supports.get(feature)) if isinstance(supports, dict) else feature in listed(supports)


def listed(value: Value) -> list[Value]:
    """Many properties take one thing or a list."""
    return list(value) if isinstance(value, list) else [] if value is None or value is False else [value]


def separated(value: Value) -> list[str]:
    """Or a string with commas in it."""
    items = value.split(",") if isinstance(value, str) else listed(value)
    return list(dict.fromkeys(filter(None, (str(item).strip() for item in items))))


def words_of(arguments: Value) -> list[str]:
    """A list, or a string as a shell would split it."""
    if not isinstance(arguments, str):
        return list(map(spelled, listed(arguments)))
    try:
        return shlex.split(arguments)
    except ValueError:
        raise TrueupError("the arguments end within quotes, or in a backslash") from None


def account_of(user: str | int) -> pwd.struct_passwd:
    if account := accounts.find_user(accounts.uid_of(user)):
        return account
    raise TrueupError(f"no account has the uid {user}")


def text_of(*lines: str | None) -> str:
    return "".join(f"{line}\n" for line in lines if line is not None)


class Access(NamedTuple):
    """What is None stays as it is."""

    mode: int | str | None = None
    owner: int | str | None = None
    group: int | str | None = None

    def file(self, path: str, **values: Value) -> File:
        owners = {"owner": spelled(self.owner) or None, "group": spelled(self.group) or None}
        file = File.build(os.path.abspath(path), owners)
        return file.but(mode=self._exact_mode(), **values)

    def _exact_mode(self) -> str | None:
        """A number is taken as it is, so 644, without a leading zero, is mode 1204."""
        mode = self.mode
        if isinstance(mode, str) and mode and not mode.strip("01234567"):
            mode = int(mode, 8)
        if mode is not None and not (isinstance(mode, int) and 0 <= mode <= _ALL_BITS):
            raise TrueupError(f"{self.mode!r} is not a mode", hint="write one such as '0644'")
        return None if mode is None else exact_mode(mode)


ANY_ACCESS = Access()
READABLE = Access(0o644)


class Adapter(BuiltIn):
    def ask(self, *argv: str) -> Completed:
        """Starts a program, even under noop."""
        return self.start(Command(argv))

    def start(self, command: Command) -> Completed:
        return self.job.driver.context.run(command._replace(secret=command.secret or self.job.sensitive))

    def change(self, deed: str, *argv: str, env: dict[str, str] | None = None) -> None:
        """Makes a change by a program, which must succeed."""
        self.job.perform(deed, lambda: self.start(Command(argv, timeout=None, env=env)).check())

    def put(
        self,
        path: str,
        content: str | bytes | Served,
        access: Access = READABLE,
        validator: Callable[[str], None] | None = None,
    ) -> bool:
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        file = access.file(path, ensure="file", content=content, links="follow", validator=validator)
        return self.job.converge([self.discreet(file)])

    def discreet(self, file: File) -> File:
        if self.job.sensitive:
            file.sensitive = frozenset({"content"})
        return file

    def remove(self, path: str) -> bool:
        return self.job.converge([ANY_ACCESS.file(path, ensure="absent")])

    def make_directories(self, path: str, access: Access = ANY_ACCESS) -> None:
        """Makes what is missing of the path. Only its last part gets `access`."""
        path = os.path.abspath(path)
        if not os.path.exists(path):
            directory = access.file(path, ensure="directory", links="follow")
            self.make_directories(os.path.dirname(path))
            self.job.converge([directory])

    def variables_now(self) -> dict[str, str]:
        """ENV, after whatever the recipes did to it."""
        return environment.variables(self.job.rt)

    def is_in_family(self, *families: str) -> bool:
        return self.job.rt.node.read("platform_family") in families
