"""The provider of `tidy`: it finds the files, and the `file` type removes them."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator

from trueup.host.file_metadata import fits_any
from trueup.resources.provider import Provider
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.trees import Listing
from trueup.resources.types.tidy.declaration import Tidy


class Sweeper(Provider[Tidy]):
    def expand(self, resource: Tidy) -> Iterator[File]:
        paths = [resource.path]
        if resource.recurse != "false":
            depth = resource.recurse if isinstance(resource.recurse, int) else None
            paths += [entry.path for entry in Listing(depth, resource.max_files).under(resource.path)]
        going: set[str] = set()
        for path in reversed(paths):  # what a directory holds comes before it
            if self._goes(resource, path, going):
                going.add(path)
                file = File.build(path, {"ensure": "absent", "force": resource.rmdirs, "backup": False})
                yield file.but(only_if_empty=True)  # more may arrive before a directory's turn

    def _goes(self, tidy: Tidy, path: str, going: set[str]) -> bool:
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        if tidy.matches is not None and not fits_any(os.path.basename(path), tidy.matches):
            return False
        if self.context.neighbours.find("file", path) or not _is_old_or_large(tidy, status):
            return False
        if stat.S_ISDIR(status.st_mode):
            return tidy.rmdirs and all(os.path.join(path, child) in going for child in os.listdir(path))
        return True


def _is_old_or_large(tidy: Tidy, status: os.stat_result) -> bool:
    if tidy.age is None and tidy.size is None:
        return True
    moment = {"atime": status.st_atime, "mtime": status.st_mtime, "ctime": status.st_ctime}[tidy.type_]
    old = tidy.age is not None and int(time.time()) - int(moment) >= tidy.age
    return old or (tidy.size is not None and status.st_size >= tidy.size)
