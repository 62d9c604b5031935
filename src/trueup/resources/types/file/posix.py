"""The provider of `file`: reads and compares here, and leaves the changing to `writer`."""

from __future__ import annotations

import functools
import os
import stat
from collections.abc import Iterable, Iterator, Sequence

from trueup.host import accounts
from trueup.host.paths import Cursor, Entry
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.resources.context import Context
from trueup.resources.provider import DIFF_LIMIT, Change, Contents, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.file import selinux
from trueup.resources.types.file.content import Served, Stored, format_time, head, local_chunks
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.modes import mode_bits
from trueup.resources.types.file.sources import Sources

_TYPE_NAMES = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "directory",
    stat.S_IFLNK: "link",
    stat.S_IFIFO: "fifo",
    stat.S_IFSOCK: "socket",
    stat.S_IFCHR: "characterSpecial",
    stat.S_IFBLK: "blockSpecial",
}


class Posix(Provider[File]):
    """Local files."""

    name = "posix"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._labels = selinux.Labels() if selinux.is_enabled() else None
        self._sources = Sources(context)
        self._cursor = Cursor()
        self._user_name = functools.cache(accounts.user_name)
        self._group_name = functools.cache(accounts.group_name)

    def watch(self, resource: File) -> list[PathChanged]:
        # Writes to a file whose content is not managed, such as a log, are no reason to look.
        content = resource.content is not None or bool(resource.source)
        return [PathChanged(resource.path, content, recursive=resource.recurse != "false")]

    def forget(self) -> None:
        self._cursor.close()
        self._user_name.cache_clear()
        self._group_name.cache_clear()

    def close(self) -> None:
        self._cursor.close()
        self._sources.close()

    def resolve(self, resource: File) -> File:
        if resource.source == [] and resource.content is None and not resource.is_absent():
            raise TrueupError("no source exists: the list is empty")  # `purge` would empty the directory
        if resource.source and not resource.is_absent():
            resource = self._sources.complete(resource)
        elif resource.recurse != "false" and resource.target and os.path.isdir(resource.target):
            resource = resource if resource.is_absent() else resource.but(ensure="directory")
        return self._labels.with_defaults(resource) if self._labels else resource

    def expand(self, resource: File) -> Iterable[File]:
        if resource.recurse == "false" or resource.ensure in ("file", "link"):
            return ()
        if resource.is_absent() and resource.force:
            return ()
        from trueup.resources.types.file.trees import parts_of

        return parts_of(resource, self.context, self._sources)

    def read(self, wanted: Sequence[File]) -> Iterator[File]:
        for file in wanted:
            try:
                entry = self._cursor.move_to(file.path, follow=file.follows_link())
                status = entry.status()
                found = self._inspect(file, entry, status) if status else {"ensure": "absent"}
            except (FileNotFoundError, NotADirectoryError):
                found = {"ensure": "absent"}
            yield file.found(**found)

    def _inspect(self, file: File, entry: Entry, status: os.stat_result) -> dict[str, Value]:
        kind = _TYPE_NAMES[stat.S_IFMT(status.st_mode)]
        found: dict[str, Value] = {
            "ensure": kind,
            "type": kind,
            "owner": self._user_name(status.st_uid),
            "group": self._group_name(status.st_gid),
            "mode": f"{stat.S_IMODE(status.st_mode):04o}",
        }
        if file.declaration is None or "audit" in file.declaration.parameters:
            found.update(ctime=format_time(status.st_ctime), mtime=format_time(status.st_mtime))
        if kind == "link":
            found["target"] = entry.link_target()
        elif kind == "file":
            content = file.content
            settled = content is not None and (not file.replace or _holds(entry, status, content))
            checksum_type = content.checksum_type if isinstance(content, Served) else file.checksum
            found["content"] = content if settled else Stored(file.path, checksum_type)
        if self._labels:
            found.update(self._labels.read(entry))
        return found

    def in_sync(self, name: str, wanted: File, current: File) -> bool:
        should, found = wanted.values[name], current.values.get(name)
        if should == found:
            return True
        if name == "ensure":
            return self._type_will_do(wanted, current)
        if name == "mode":
            bits = int(found or "0", 8)
            return (
                current.ensure == "link"
                or mode_bits(should, bits, directory=current.ensure == "directory") == bits
            )
        if name in ("owner", "group"):
            return self._account_will_do(name, wanted, str(found))
        if name == "target" and found is not None:  # even without `replace`, a broken link is mended
            return wanted.ensure != "link" or (not wanted.replace and os.path.exists(wanted.path))
        if name == "content" and found is None and wanted.ensure == "present":
            reason = f"it is a {current.ensure}, which ensure => present accepts"
            self.context.log("warning", f"its content is not managed: {reason}", wanted)
        # Content counts only for a file, a target only for a link, and a label only where there are labels.
        return found is None

    def _type_will_do(self, wanted: File, current: File) -> bool:
        if current.is_absent():
            return False
        if wanted.is_absent() and wanted.replace and current.ensure == "directory" and not wanted.force:
            self.context.log("warning", "not removed: it is a directory, and 'force' is not set", wanted)
            return True
        return wanted.ensure == "present" or not wanted.replace

    def _account_will_do(self, name: str, wanted: File, found: str) -> bool:
        find = accounts.find_uid if name == "owner" else accounts.find_gid
        number = find(wanted.values[name])
        if number == find(found):
            return True
        if name == "owner" and number is not None and os.geteuid() != 0:
            self.context.log("warning", "its owner is left alone, because only root can change it", wanted)
            return True
        return False

    def describe(self, change: Change[File], name: str) -> str | None:
        if name == "mode" and change.wanted.mode and change.current.mode:
            found = change.current.mode
            bits = mode_bits(
                change.wanted.mode, int(found, 8), directory=change.current.ensure == "directory"
            )
            return f"mode changed '{found}' to '{bits:04o}'"
        return None

    def contents(self, change: Change[File], name: str) -> Contents | None:
        content = change.wanted.content
        if name != "content" or content is None or not change.wanted.show_diff:
            return None
        after = content if isinstance(content, bytes) else head(content.fetch(), DIFF_LIMIT)
        return Contents(head(local_chunks(change.wanted.path), DIFF_LIMIT), after)

    def write(self, changes: Sequence[Change[File]]) -> Sequence[Failure]:
        from trueup.resources.types.file.writer import Writer

        for change in changes:
            Writer(change, self.context, self._labels).write()
        return ()


def _holds(entry: Entry, status: os.stat_result, content: bytes | Served) -> bool:
    if isinstance(content, Served):
        return content.is_in(entry, status)
    descriptor = entry.open(os.O_RDONLY)
    try:
        return os.read(descriptor, len(content) + 1) == content
    finally:
        os.close(descriptor)
