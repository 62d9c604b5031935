"""Makes one change to a file, a directory or a link."""

from __future__ import annotations

import errno
import os
import shlex
import stat
from collections.abc import Callable, Iterable
from functools import partial

from trueup.host import accounts, files
from trueup.host.backups import Backups
from trueup.host.commands import Command
from trueup.host.files import Permissions
from trueup.host.paths import Entry, locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.context import Context
from trueup.resources.provider import Change
from trueup.resources.types.file.content import stream_chunks
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.modes import mode_bits
from trueup.resources.types.file.selinux import Labels

_NEW_FILE_MODE = 0o644
_NEW_DIRECTORY_MODE = 0o755


class Writer:
    def __init__(self, change: Change[File], context: Context, labels: Labels | None) -> None:
        self._change = change
        self._file = change.wanted
        self._context = context
        self._labels = labels

    def write(self) -> None:
        file, change = self._file, self._change
        try:
            entry = self._locate()
        except (FileNotFoundError, NotADirectoryError):
            raise TrueupError(f"the directory {os.path.dirname(file.path)} does not exist") from None
        with entry:
            status = entry.status()
            if file.is_absent():
                self._remove(entry, status)
                return
            if file.ensure == "link" and ("ensure" in change or "target" in change):
                self._make_link(entry, status)
            elif file.ensure == "directory" and "ensure" in change:
                self._make_directory(entry, status)
            elif "ensure" in change or "content" in change:
                self._make_file(entry, status)
            else:
                self._set_permissions(entry, status)
            if self._labels:
                self._labels.write(entry, file)

    def _locate(self) -> Entry:
        """A link that leads to the wrong type of thing is itself replaced. That thing is left alone."""
        file = self._file
        entry = locate(file.path, follow=file.follows_link())
        if not file.follows_link() or "ensure" not in self._change or self._change.current.is_absent():
            return entry
        with entry:
            self._require_replaceable(entry.status())
        return locate(file.path)

    def _make_file(self, entry: Entry, status: os.stat_result | None) -> None:
        old_mode = stat.S_IMODE(status.st_mode) if status and stat.S_ISREG(status.st_mode) else None
        permissions = self._permissions(_NEW_FILE_MODE if old_mode is None else old_mode, directory=False)
        if old_mode is None and permissions.mode is None:
            permissions = permissions._replace(mode=_NEW_FILE_MODE)
        self._require_replaceable(status)
        validate = self._file.values.get("validator")  # a function, from another dialect
        if self._file.validate_cmd:
            validate = partial(self._validate, self._file.validate_cmd)
        if old_mode is not None and self._file.values.get("in_place"):  # likewise
            self._overwrite(entry, validate)
            files.set_permissions(entry, permissions)
        else:
            make_way = partial(self._make_way, entry, status)
            files.replace(entry, self._chunks(), permissions, validate, make_way)

    def _overwrite(self, entry: Entry, validate: Callable[[str], None] | None) -> None:
        """Keeps the inode, which a bind mount needs. The content is whole and accepted before it starts."""
        import tempfile

        with tempfile.NamedTemporaryFile() as staged:
            staged.writelines(self._chunks())
            staged.seek(0)
            if validate:
                validate(staged.name)
            self._keep(entry)
            files.overwrite(entry, stream_chunks(staged), os.fstat(staged.fileno()).st_size)

    def _make_link(self, entry: Entry, status: os.stat_result | None) -> None:
        if not self._file.target:
            raise TrueupError("a link needs a 'target'")
        permissions = self._permissions(0, directory=False)
        self._require_replaceable(status)
        self._make_way(entry, status)
        files.make_link(entry, self._file.target, permissions)

    def _make_directory(self, entry: Entry, status: os.stat_result | None) -> None:
        permissions = self._permissions(_NEW_DIRECTORY_MODE, directory=True)
        self._remove(entry, status)
        files.make_directory(entry, permissions)

    def _set_permissions(self, entry: Entry, status: os.stat_result | None) -> None:
        if status is None or stat.S_ISLNK(status.st_mode) != (self._change.current.ensure == "link"):
            raise TrueupError(f"{entry.path} was removed or swapped while it was being checked")
        permissions = self._permissions(stat.S_IMODE(status.st_mode), directory=stat.S_ISDIR(status.st_mode))
        if "owner" not in self._change and "group" not in self._change:
            permissions = Permissions(
                permissions.mode
            )  # even a chown that changes nothing clears set-id bits
        files.set_permissions(entry, permissions)

    def _permissions(self, current_mode: int, *, directory: bool) -> Permissions:
        file = self._file
        uid = None if file.owner is None else accounts.uid_of(file.owner)
        return Permissions(
            mode_bits(file.mode, current_mode, directory=directory) if file.mode else None,
            uid if os.geteuid() == 0 else None,
            None if file.group is None else accounts.gid_of(file.group),
        )

    def _chunks(self) -> Iterable[bytes]:
        content = self._file.content or b""
        return [content] if isinstance(content, bytes) else content.verified_chunks()

    def _require_replaceable(self, status: os.stat_result | None) -> None:
        mode = status.st_mode if status else 0
        if stat.S_ISDIR(mode) and not self._file.force:
            raise TrueupError("a directory is in the way", hint="force => true replaces it")
        if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
            raise TrueupError("a device is in the way, and devices are never removed")

    def _make_way(self, entry: Entry, status: os.stat_result | None) -> None:
        """Keeps what a rename is about to replace. A directory cannot be renamed over, so it goes first."""
        if status and stat.S_ISDIR(status.st_mode):
            self._remove(entry, status)
        else:
            self._copy_beside(entry)
            self._keep(entry)

    def _remove(self, entry: Entry, status: os.stat_result | None) -> None:
        if status and stat.S_ISDIR(status.st_mode) and self._file.values.get("only_if_empty"):  # from `tidy`
            _remove_empty_directory(entry)
        elif status:
            self._require_replaceable(status)
            self._copy_beside(entry)
            files.remove(entry, self._keep)

    def _copy_beside(self, entry: Entry) -> None:
        suffix = ".puppet-bak" if self._file.backup == "true" else self._file.backup
        if suffix and suffix.startswith(".") and entry.status():
            files.copy(entry, Entry(entry.directory, entry.name + suffix, entry.path + suffix))

    def _keep(self, entry: Entry) -> None:
        name = self._file.backup
        if name == "false" or (name is None and "content" in self._file.sensitive):
            return
        backups = self._context.backups
        if name and name != "true" and not name.startswith("."):
            bucket = self._context.neighbours.find("filebucket", name)
            if bucket is None and name != "puppet":
                raise TrueupError(f"'backup' names the filebucket '{name}', which is not in the catalog")
            if bucket and bucket.values.get("path", "false") != "false":
                backups = Backups(bucket.values["path"])
        backups.keep(entry)

    def _validate(self, template: str, staged: str) -> None:
        if self._file.staging_location is None:
            self._run_validator(template, staged)
            return
        with locate(staged) as original, locate(f"{self._file.staging_location}/{original.name}") as copy:
            self._validate_copy(template, original, copy)

    def _validate_copy(self, template: str, original: Entry, copy: Entry) -> None:
        with files.swept_if_killed(copy):
            files.copy(original, copy)
            try:
                self._run_validator(template, copy.path)
            finally:
                files.remove(copy)

    def _run_validator(self, template: str, path: str) -> None:
        script = template.replace(self._file.validate_replacement, shlex.quote(path))
        command = Command(("/bin/sh", "-c", script), merge_output=True, secret=bool(self._file.sensitive))
        result = self._context.run(command)
        if not result.ok:
            raise TrueupError(f"'validate_cmd' refused the new content: {result.complaint}")


def _remove_empty_directory(entry: Entry) -> None:
    try:
        os.rmdir(entry.name, dir_fd=entry.directory)
    except OSError as error:
        if error.errno == errno.ENOTEMPTY:
            raise TrueupError("not removed: it is no longer empty") from None
        raise
