"""The module `copy`, which also writes what `template` has rendered."""

from __future__ import annotations

import os
import stat

from trueup.ansible.modules.arguments import (
    Bool,
    Path,
    Str,
    choice,
    default,
    flag,
    needless,
    optional,
    required,
)
from trueup.ansible.modules.files.file import tree
from trueup.ansible.modules.files.placing import Access, Mode, PlacesFiles, absolute, make_directories, put
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.file.content import Served, digest_of, local_chunks, served_from


def digest(path: str, algorithm: str = "sha1") -> str:
    return digest_of(local_chunks(path), algorithm)


class Copy(PlacesFiles):
    """Puts a file of the controller's, some text, or a file or tree of the host's own in place."""

    dest = required(Path)
    src = optional(Path)
    content = needless("The controller sends it as a file.")
    remote_src = flag()
    mode = optional(choice("preserve") | Mode)
    directory_mode = optional(Mode)
    force = default(Bool, True)
    backup = flag()
    validate = optional(Str)
    checksum = optional(Str)
    follow = flag()
    local_follow = optional(Bool)
    decrypt = needless("The controller decrypts the file.")

    def run(self) -> None:
        if upload := self.task.call.upload:
            self._copy(
                upload.name, Served("sha1", upload.checksum, lambda: [self.task.uploaded()]), self.access
            )
        elif self.src is None or not os.path.exists(self.src):
            raise TrueupError(f"the source {self.src} does not exist")
        elif os.path.isdir(self.src):
            self._copy_tree(self.src)
        else:
            self.result["src"] = self.src
            self._copy(os.path.basename(self.src), served_from(self.src), self._access_from(self.src))

    def _copy(self, name: str, source: Served, access: Access) -> None:
        into_directory = self.dest.endswith("/") or os.path.isdir(self.dest)
        path = os.path.join(self.dest, name) if into_directory else self.dest
        self.result.update(dest=path, checksum=source.checksum)
        if self.checksum and self.checksum != source.checksum:
            raise TrueupError(f"the source's SHA-1 is {source.checksum}, not {self.checksum}")
        if os.path.exists(path) and not self.force:
            return
        if self.src and not (into_directory or os.path.isdir(os.path.dirname(path) or ".")):
            raise TrueupError(f"the directory {os.path.dirname(path)} does not exist")
        content = self._content(source, path)
        if into_directory:
            make_directories(self.task, self.dest, access._replace(mode=self.directory_mode))
        put(self.task, path, content, access, follow=self.follow, backup=self.backup, validate=self.validate)

    def _content(self, source: Served, path: str) -> bytes | Served:
        """A large upload is asked for only if it has to be written or shown."""
        upload = self.task.call.upload
        if upload is None:
            return source
        if upload.data is None:
            is_file = os.path.isfile(path) and (self.follow or not os.path.islink(path))
            if (self.task.check and not self.task.call.diff) or (is_file and digest(path) == source.checksum):
                return source
        return self.task.uploaded()

    def _access_from(self, source: str) -> Access:
        if self.mode == "preserve":
            return self.access._replace(mode=stat.S_IMODE(os.stat(source).st_mode))
        return self.access

    def _copy_tree(self, source: str) -> None:
        """As in Ansible, the source's modes are kept, and `mode` is for `dest` alone."""
        root = self.dest if source.endswith("/") else os.path.join(self.dest, os.path.basename(source))
        self.result.update(src=source, dest=root, checksum=None)
        make_directories(self.task, os.path.dirname(absolute(root)))
        for part in [source, *tree(source)]:
            self._copy_part(part, absolute(os.path.join(root, os.path.relpath(part, source))))
        if os.path.isdir(self.dest):
            self.task.converge(self._access_from(source).file(self.dest, follow=True))

    def _copy_part(self, source: str, path: str) -> None:
        access = self.access._replace(mode=None)
        if os.path.islink(source) and not (self.local_follow and os.path.isfile(source)):
            self.task.converge(access.file(path, ensure="link", target=os.readlink(source)))
            return
        if not os.path.exists(path):
            access = access._replace(mode=stat.S_IMODE(os.stat(source).st_mode))
        if os.path.isdir(source):
            self.task.converge(access.file(path, follow=True, ensure="directory"))
        elif self.force or not os.path.exists(path):
            put(self.task, path, served_from(source), access)
