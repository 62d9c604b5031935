"""The module `unarchive`."""

from __future__ import annotations

import contextlib
import fnmatch
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator

from trueup.ansible.modules.arguments import Bool, Path, Strings, default, flag, needless, optional, required
from trueup.ansible.modules.files.placing import PlacesFiles, absolute, make_directories, put, umask
from trueup.ansible.modules.network.http import client_for
from trueup.host import http
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.types.file import archives


class Unarchive(PlacesFiles):
    """Unpacks a zip file, or anything that GNU tar can read. Check mode skips the latter."""

    src = optional(Path)
    dest = required(Path)
    remote_src = flag()
    creates = optional(Path)
    list_files = flag()
    keep_newer = flag()
    exclude = default(Strings, [])
    include = default(Strings, [])
    extra_opts = default(Strings, [])
    validate_certs = default(Bool, True)
    copy = needless("The controller reads it as the opposite of `remote_src`.")
    decrypt = needless("The controller decrypts the file.")
    io_buffer_size = needless("It only tunes Ansible's reading.")
    exclusive = (("include", "exclude"),)

    def run(self) -> None:
        if self.creates and os.path.exists(self.creates):
            self.result.update(skipped=True, msg=f"skipped, since {self.creates} exists")
            return
        if not os.path.isdir(self.dest):
            raise TrueupError(f"{self.dest} is not a directory")
        self.result.update(dest=self.dest, src=self.src)
        self.values["dest"] = absolute(self.dest)
        with self._archive() as archive:
            try:
                names = self._unzip(archive) if archives.is_zip(archive) else self._untar(archive)
            except zipfile.BadZipFile as error:
                raise TrueupError(f"the archive is damaged: {error}") from None
        if self.list_files:
            self.result["files"] = names

    @contextlib.contextmanager
    def _archive(self) -> Iterator[str]:
        if self.task.call.upload:
            with tempfile.NamedTemporaryFile(prefix="trueup-") as file:
                file.write(self.task.uploaded())
                file.flush()
                yield file.name
        elif self.src and "://" in self.src:
            with http.downloaded(client_for(self.task, validate_certs=self.validate_certs), self.src) as path:
                yield path
        elif self.src and os.path.isfile(self.src):
            yield absolute(self.src)
        else:
            raise TrueupError(f"the archive {self.src} does not exist")

    def _untar(self, archive: str) -> list[str]:
        self.result["handler"] = "TgzArchive"
        options = ["--file", archive, "--directory", self.dest, *self.extra_opts]
        options += [*(f"--exclude={pattern}" for pattern in self.exclude), "--", *self.include]
        listing = self.task.run(*archives.TAR_LISTING, *options)
        names = [name for name in listing.check().stdout.split("\n") if name]
        paths = [archives.place(self.dest, name) for name in names]
        if self.task.check:
            self.result.update(skipped=True, msg="check mode does not cover tar files")
            return names
        compared = self.task.run("tar", "--diff", *options)
        if re.search(self._signs_of_change(), compared.stdout + compared.stderr):
            self.task.execute(
                "unpacked", "tar", "--extract", *["--keep-newer-files"] * self.keep_newer, *options
            )
        if (self.mode, self.owner, self.group) != (None, None, None) or any(self.access.labels.values()):
            tops = [archives.place(self.dest, name.partition("/")[0]) for name in names]
            managed = [path for path in dict.fromkeys(tops + paths) if os.path.lexists(path)]
            self.task.converge(*map(self.access.file, managed))
        return names

    def _signs_of_change(self) -> str:
        """What tar's comparison says, but for what the task overrides or only root can restore."""
        signs = [
            "Mod time differs",
            "Size differs",
            "Contents differ",
            "Symlink differs",
            r"tar: [^:].*No such file",
        ]
        signs += ["Mode differs"] if self.mode is None else []
        if os.geteuid() == 0:
            signs += [
                f"{kind} differs" for kind, own in (("Uid", self.owner), ("Gid", self.group)) if not own
            ]
        return "|".join(signs)

    def _unzip(self, archive: str) -> list[str]:
        self.result["handler"] = "ZipArchive"
        if self.extra_opts or self.keep_newer:
            raise UnsupportedError("'extra_opts' and 'keep_newer' are not supported for zip files")
        with zipfile.ZipFile(archive) as bundle:
            members = {
                archives.place(self.dest, each.filename): each
                for each in bundle.infolist()
                if self._is_wanted(each.filename)
            }
            # As with unzip, a folder that is there keeps its mode, and a link to one stays a link.
            existing = {path for path, member in members.items() if member.is_dir() and os.path.isdir(path)}
            for path, member in members.items():
                archives.require_inside(self.dest, path)
                make_directories(self.task, os.path.dirname(path), self.access)
                if path in existing:
                    self.task.converge(self.access.file(path))
                else:
                    self._extract(bundle, member, path)
        return [member.filename for member in members.values()]

    def _is_wanted(self, name: str) -> bool:
        return name.strip("./") != "" and any(
            fnmatch.fnmatch(name, pattern) for pattern in self.include or self.exclude
        ) == bool(self.include)

    def _extract(self, bundle: zipfile.ZipFile, member: zipfile.ZipInfo, path: str) -> None:
        bits = archives.stored_bits(member) or (0o777 if member.is_dir() else 0o666) & ~umask()
        access = self.access._replace(mode=bits if self.mode is None else self.mode)
        state = archives.member_state(bundle, member)
        if "content" in state:
            put(self.task, path, state["content"], access, follow=False)
        else:
            self.task.converge(access.file(path, **state))
