"""The resources `file` and `cookbook_file`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.chef.declarations import PathProp, Prop
from trueup.chef.resources import search, verification
from trueup.chef.resources.adapter import ANY_ACCESS, Access, Adapter, flag, refused
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.file.content import Served, digest_of, served_from

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby
    from trueup.ruby.values import Value

_MOUNTED_BY_DOCKER = ("/etc/hosts", "/etc/hostname", "/etc/resolv.conf")


def base_name(suffix: str = "") -> Callable[[ChefRuby, Value], str]:
    """The default of a `source`."""
    return lambda rt, resource: os.path.basename(rt.text(rt.send(resource, "name")).rstrip("/")) + suffix


class Owned(Adapter):
    owner = Prop("String Integer", "A user's name or number.", aliases=("user",))
    group = Prop("String Integer", "A group's name or number.")
    mode = Prop("String Integer", "Such as `'0644'` or `0644`. A bare `644` is decimal, and so mode 1204.")

    @property
    def access(self) -> Access:
        return Access(self.mode, self.owner, self.group)


class File(Owned):
    """A file, with its content, owner and mode.

    `verify` takes a command in which `%{path}` is the new file, a block that gets that path, or `:json`,
    `:yaml` or `:systemd_unit`. The file is left as it is unless each of them accepts the new content.
    """

    default_action = "create"
    methods = verification.VERIFY

    path = PathProp("String", "Where it is.", name_property=True)
    content = Prop("String", "Its exact text. If unset, it is left as it is.")
    checksum = Prop("String", "The SHA-256 that the content must have.")
    backup = Prop(
        "Integer false", "Unless this is 0 or false, `trueup filebucket` keeps what is replaced.", default=5
    )
    atomic_update = flag(
        "If false, it is written in place, as are the files that Docker mounts into /etc.", default=None
    )
    manage_symlink_source = flag("Whether a link at the path stands for what it leads to.", default=None)
    force_unlink = flag("Whether to remove a directory, a link or anything else that is in the way.")

    def wanted_content(self, resources: contextlib.ExitStack) -> bytes | Served | None:
        """What is put on `resources` lasts until the file is written."""
        return None if self.content is None else self.content.encode(errors="surrogateescape")

    def action_create(self) -> None:
        """Creates it, or brings it up to date."""
        self._create(watch=True)

    def action_create_if_missing(self) -> None:
        """Does nothing if it exists."""
        if not os.path.exists(self.path):
            self._create(watch=False)

    def action_touch(self) -> None:
        """Creates it, and sets its times to now."""
        self._create(watch=True)
        self.job.perform("touched", lambda: os.utime(self.path))

    def action_delete(self) -> None:
        """Removes it. Of a link, only the link goes."""
        if os.path.isdir(self.path) and not os.path.islink(self.path):
            raise TrueupError(f"{self.path} is a directory", hint="use the resource `directory`")
        self.job.converge([ANY_ACCESS.file(self.path, ensure="absent", backup=self._backup())])

    def _create(self, *, watch: bool) -> None:
        path, follows = self.path, self.manage_symlink_source is not False
        self._require_room(path, follows=follows)
        with contextlib.ExitStack() as resources:
            content = self.wanted_content(resources)
            self._require_checksum(content)
            file = self.access.file(
                path,
                ensure="file",
                content=content,
                links="follow" if follows else "manage",
                force=self.force_unlink,
                backup=self._backup(),
                validator=verification.validator(self, path),
                in_place=self._is_written_in_place(path),
            )
            self.job.converge([self.discreet(file)], watch=watch)

    def _backup(self) -> str | None:
        return None if self.backup else "false"

    def _is_written_in_place(self, path: str) -> bool:
        if self.atomic_update is None:
            return path in _MOUNTED_BY_DOCKER and os.path.exists("/.dockerenv")
        return not self.atomic_update

    def _require_room(self, path: str, *, follows: bool) -> None:
        is_link = os.path.islink(path)
        if not os.path.lexists(path) or (os.path.isfile(path) and (follows or not is_link)):
            return
        if is_link and follows:
            hint = "`manage_symlink_source false` and `force_unlink true` replace the link"
            raise TrueupError(f"{path} is a link that does not lead to a file", hint=hint)
        if not self.force_unlink:
            raise TrueupError(f"{path} is not a plain file", hint="`force_unlink true` replaces it")

    def _require_checksum(self, content: bytes | Served | None) -> None:
        if self.checksum and content is not None:
            actual = digest_of([content], "sha256") if isinstance(content, bytes) else content.checksum
            if actual != self.checksum.lower():
                raise TrueupError(f"the content's checksum is {actual}, not {self.checksum}")


class FromSource(File):
    content = refused("The content comes from `source`.")


class CookbookFile(FromSource):
    """A copy of a file under a cookbook's `files/`."""

    source = Prop(
        "String Array", "Its name there. By default the last part of the name.", default=base_name()
    )
    cookbook = Prop("String", "The cookbook that has it, if not the one that declares the resource.")

    def wanted_content(self, resources: contextlib.ExitStack) -> Served:
        return served_from(search.require(self.job, "files", self.source, self.cookbook), "sha256")
