"""The module `find`."""

from __future__ import annotations

import fnmatch
import os
import re
import stat
import time
from collections.abc import Iterator
from itertools import islice

from trueup.ansible.modules.arguments import (
    Bool,
    Int,
    Path,
    Str,
    Strings,
    choice,
    default,
    flag,
    list_of,
    optional,
    required,
)
from trueup.ansible.modules.files.placing import Mode
from trueup.ansible.modules.files.replace import Encoding
from trueup.ansible.modules.files.stat import Algorithm, checksum_of, describe
from trueup.ansible.modules.module import Module
from trueup.model.values import Json
from trueup.resources.kinds import Kind
from trueup.resources.types.file.modes import mode_bits

_TYPES = {"directory": stat.S_IFDIR, "file": stat.S_IFREG, "link": stat.S_IFLNK}


def _quantity(description: str, **units: int) -> Kind[int]:
    def parse(value: Json) -> int:
        text = str(value).lower()
        return int(text[:-1]) * units[text[-1]] if text[-1:] in units else int(text)

    return Kind(description, parse)


def _reaches(actual: float, bound: int | None) -> bool:
    """At least the bound, or at most a negative one."""
    return bound is None or (actual >= bound if bound >= 0 else actual <= -bound)


class Find(Module):
    """Lists the files that meet all the given conditions."""

    paths = required(list_of(Path), "name", "path")
    patterns = default(Strings, [], "pattern")
    excludes = default(Strings, [], "exclude")
    use_regex = flag()
    file_type = default(choice("any", *_TYPES), "file")
    contains = optional(Str)
    read_whole_file = flag()
    encoding = default(Encoding, "utf-8")
    age = optional(_quantity("an age such as 2d", s=1, m=60, h=3600, d=86400, w=604800))
    age_stamp = default(choice("atime", "ctime", "mtime"), "mtime")
    size = optional(_quantity("a size such as 10m", b=1, k=1 << 10, m=1 << 20, g=1 << 30, t=1 << 40))
    mode = optional(Mode)
    exact_mode = default(Bool, True)
    recurse = flag()
    depth = optional(Int)
    hidden = flag()
    follow = flag()
    limit = optional(Int)
    get_checksum = flag()
    checksum_algorithm = default(Algorithm, "sha1", "checksum", "checksum_algo")

    def run(self) -> None:
        self.result.update(examined=0, skipped_paths={}, msg="All paths examined")
        entries = (entry for path in self.paths for entry in self._walk(path, 1))
        found = list(islice(filter(None, map(self._examine, entries)), self.limit))
        self.result.update(files=found, matched=len(found))

    def _walk(self, directory: str, level: int) -> Iterator[os.DirEntry[str]]:
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.is_dir())
        except OSError as error:
            self.result["skipped_paths"][directory] = error.strerror
            self.task.warn(f"{directory} was not searched: {error.strerror}")
            return
        self.result["examined"] += len(entries)
        yield from entries
        if self.recurse and level != self.depth:
            for entry in entries:
                if entry.is_dir(follow_symlinks=self.follow):
                    yield from self._walk(entry.path, level + 1)

    def _examine(self, entry: os.DirEntry[str]) -> Json:
        if (entry.name.startswith(".") and not self.hidden) or self._is_among(entry.name, self.excludes):
            return None
        if self.patterns and not self._is_among(entry.name, self.patterns):
            return None
        try:
            status = entry.stat(follow_symlinks=False)  # `follow` only decides where the search goes
        except FileNotFoundError:
            return None
        if not self._fits(entry.path, status):
            return None
        found = describe(os.path.normpath(entry.path), status)
        if self.get_checksum and found["isreg"]:
            found["checksum"] = checksum_of(entry.path, self.checksum_algorithm)
        return found

    def _is_among(self, name: str, patterns: list[str]) -> bool:
        return any(
            re.match(each, name) if self.use_regex else fnmatch.fnmatch(name, each) for each in patterns
        )

    def _fits(self, path: str, status: os.stat_result) -> bool:
        kind = stat.S_IFMT(status.st_mode)
        return (
            _TYPES.get(self.file_type, kind) == kind
            and _reaches(time.time() - getattr(status, f"st_{self.age_stamp}"), self.age)
            and (kind != stat.S_IFREG or _reaches(status.st_size, self.size))
            and self._has_mode(stat.S_IMODE(status.st_mode))
            and (self.file_type != "file" or self.contains is None or self._has_content(path, self.contains))
        )

    def _has_mode(self, bits: int) -> bool:
        if self.mode in (None, ""):
            return True
        wanted = (
            self.mode
            if isinstance(self.mode, int)
            else mode_bits(str(self.mode), 0, directory=False, umask=0)
        )
        return bits == wanted if self.exact_mode else bool(bits & wanted)

    def _has_content(self, path: str, pattern: str) -> bool:
        with open(path, encoding=self.encoding, errors="replace") as file:
            if self.read_whole_file:
                return bool(re.search(pattern, file.read()))
            return any(re.match(pattern, line) for line in file)
