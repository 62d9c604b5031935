"""Turns what a task says about a file into `file` resources."""

from __future__ import annotations

import os
import shlex
import stat
import time
from collections.abc import Mapping
from typing import NamedTuple, Union

from trueup.ansible.modules.arguments import Str, flag, needless, optional, refused
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.task import Task
from trueup.engine.events import unified_diff
from trueup.facts.machine import Machine
from trueup.host import accounts
from trueup.host.files import pinned, read_file
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json, Value
from trueup.resources.kinds import Kind
from trueup.resources.provider import Contents
from trueup.resources.triggers import PathChanged
from trueup.resources.types.file import modes
from trueup.resources.types.file.content import Served
from trueup.resources.types.file.declaration import File

Bits = Union[int, str]  # or chmod's symbols


def _mode(value: Json) -> Bits:
    """A number is taken as it is, so YAML's 644, without a leading zero, is mode 1204."""
    if isinstance(value, int) and not isinstance(value, bool):
        if not 0 <= value <= 0o7777:
            raise ValueError
        return value
    if value == "":  # which leaves it as it is
        return ""
    text = modes.Mode.parse(str(value).strip().removeprefix("0o"))
    return int(text, 8) if text.isdigit() else text


Mode = Kind("a mode such as '0644' or 'u=rw,go=r'", _mode)


def umask() -> int:
    """Read, since setting it to learn it would affect other threads."""
    return int(Machine().settings("/proc/self/status", ":").get("Umask", "022"), 8)


def absolute(path: str) -> str:
    """Unlike `abspath`, it knows that `link/..` is above where the link leads, and not beside the link."""
    above, step, rest = f"{path}/".rpartition("/../")
    if step and os.path.isdir(above):
        start = above if os.path.isabs(above) else os.path.join(os.getcwd(), above)
        with locate(f"{start}/..") as entry, pinned(entry) as handle:
            path = os.path.join(os.readlink(handle), rest.lstrip("/"))
    return os.path.abspath(path)


class Access(NamedTuple):
    """What is None stays as it is."""

    mode: Bits | None = None
    owner: str | None = None
    group: str | None = None
    labels: Mapping[str, str | None] = {}

    def file(self, path: str, *, follow: bool = False, **values: Value) -> File:
        path = absolute(path)
        if self.owner and os.geteuid() != 0 and accounts.find_uid(self.owner) != os.geteuid():
            self._require_owner(path, self.owner)
        parameters = {
            "owner": self.owner or None,
            "group": self.group or None,
            "links": "follow" if follow else "manage",
            "selinux_ignore_defaults": os.path.lexists(path),
            **self.labels,
        }
        bits = self._bits(path, follow, values.get("ensure"))
        mode = None if bits is None else modes.exact_mode(bits)
        return File.build(path, parameters).but(mode=mode, **values)

    def _bits(self, path: str, follow: bool, ensure: str | None) -> int | None:
        if isinstance(self.mode, int):
            return self.mode
        if os.path.exists(path) and (follow or not os.path.islink(path)):
            current = os.stat(path).st_mode
            bits, directory = stat.S_IMODE(current), stat.S_ISDIR(current)
        else:
            directory = ensure == "directory"
            bits = (0o777 if directory else 0o666) & ~umask()
            if ensure == "file" and not self.mode:
                return bits
        return modes.mode_bits(self.mode, bits, directory=directory, umask=umask()) if self.mode else None

    @staticmethod
    def _require_owner(path: str, owner: str) -> None:
        if not os.path.exists(path) or os.stat(path).st_uid != accounts.find_uid(owner):
            raise TrueupError(f"only root can give {path} to {owner}", hint="use become")


ANY_ACCESS = Access()


def put(
    task: Task,
    path: str,
    content: bytes | Served,
    access: Access = ANY_ACCESS,
    *,
    follow: bool = True,
    backup: bool = False,
    validate: str | None = None,
    secret: bool = False,
) -> bool:
    """Gives a file this content. With `backup`, the result names the copy of what was replaced."""
    is_new = not os.path.lexists(path)
    suffix = backup_suffix()
    file = access.file(path, follow=follow, ensure="file", content=content).but(
        backup=suffix if backup else None if task.keeps_backups else "false",
        validate_cmd=_shell_form(validate) if validate else None,
        validate_replacement="%s",
    )
    file.sensitive = frozenset({"content"} if secret else ())
    changed = task.converge(file)
    if changed and is_new and task.call.diff and not secret and isinstance(content, bytes):
        task.events[-1].diff = unified_diff(Contents(b"", content), path, task.redactor)
    copy = (os.path.realpath(path) if follow else path) + suffix
    if changed and backup and os.path.lexists(copy):
        task.result["backup_file"] = copy
    return changed


def backup_suffix() -> str:
    return f".{os.getpid()}.{time.strftime('%Y-%m-%d@%H:%M:%S~')}"


def _shell_form(validate: str) -> str:
    """`validate` gets no shell, so each of its words is quoted."""
    if "%s" not in validate:
        raise TrueupError("'validate' must contain %s, which stands for the new file")
    return shlex.join(shlex.split(validate.replace("%%", "%")))


def remove(task: Task, path: str, *, trees: bool = False) -> bool:
    """A whole tree goes only with `trees`, and without backups."""
    if not trees and os.path.isdir(path):
        raise TrueupError(f"{path} is a directory")
    if not os.path.lexists(path) and os.path.lexists(absolute(path)):  # such as `missing/../name`
        return False
    kept = task.keeps_backups and not os.path.isdir(path)
    return task.converge(ANY_ACCESS.file(path, ensure="absent", force=True, backup=None if kept else "false"))


def make_directories(task: Task, path: str, access: Access = ANY_ACCESS) -> None:
    """Makes what is missing of the path. Directories that exist are left as they are."""
    path = absolute(path)
    if not os.path.exists(path):
        make_directories(task, os.path.dirname(path), access)
        task.converge(access.file(path, follow=True, ensure="directory"))


def read_text(task: Task, path: str, encoding: str = "utf-8") -> str | None:
    """The text of a file that is about to be edited. None if there is no such file."""
    path = absolute(path)
    task.watch(PathChanged(path))
    content = read_file(path)
    return None if content is None else content.decode(encoding, "surrogateescape")


def put_text(task: Task, path: str, text: str, access: Access = ANY_ACCESS, *, backup: bool = False) -> bool:
    return put(task, path, text.encode(errors="surrogateescape"), access, backup=backup)


def lines_of(text: str | None) -> list[str]:
    """With their endings. Only a line feed ends a line."""
    *whole, rest = (text or "").split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


class PlacesFiles(Module):
    """The arguments that all modules which write files share."""

    mode = optional(Mode)
    owner = optional(Str)
    group = optional(Str)
    seuser = optional(Str)
    serole = optional(Str)
    setype = optional(Str)
    selevel = optional(Str)
    attributes = refused("use chattr in a command", "attr")
    unsafe_writes = needless("A file is always replaced in one step, or not at all.")

    @property
    def access(self) -> Access:
        labels = {
            "seluser": self.seuser,
            "selrole": self.serole,
            "seltype": self.setype,
            "selrange": self.selevel,
        }
        if "_default" in labels.values():
            labels = {name: None if part == "_default" else part for name, part in labels.items()}
            labels["selinux_ignore_defaults"] = "false"
        return Access(self.mode, self.owner, self.group, labels)


class EditsFile(PlacesFiles):
    """The base of the modules that change a part of a text file."""

    backup = flag()

    def load(self, path: str, *, must_exist: bool, encoding: str = "utf-8") -> str | None:
        if os.path.isdir(path):
            self.result["rc"] = 256
            raise TrueupError(f"{path} is a directory")
        text = read_text(self.task, path, encoding)
        if text is None and must_exist:
            self.result["rc"] = 257
            raise TrueupError(f"{path} does not exist")
        return text

    def store(
        self, path: str, text: str, *, encoding: str = "utf-8", follow: bool = True, secret: bool = False
    ) -> None:
        make_directories(self.task, os.path.dirname(path))
        content, validate = text.encode(encoding, "surrogateescape"), self.values.get("validate")
        put(
            self.task,
            path,
            content,
            self.access,
            follow=follow,
            backup=self.backup,
            validate=validate,
            secret=secret,
        )
