"""The module `assemble`."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable

from trueup.ansible.modules.arguments import Bool, Path, Str, default, flag, needless, optional, required
from trueup.ansible.modules.files.placing import PlacesFiles, put
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged


def assembled(
    folder: str, read: Callable[[str], bytes], *, regexp: str, delimiter: str, ignore_hidden: bool
) -> bytes:
    """The folder's files in the order of their names, each starting on a line of its own."""
    if not os.path.isdir(folder):
        raise TrueupError(f"the source {folder} is not a directory")
    names = (name for name in sorted(os.listdir(folder)) if not (ignore_hidden and name.startswith(".")))
    paths = (os.path.join(folder, name) for name in names if re.search(regexp, name))
    fragments = [read(path) for path in paths if os.path.isfile(path)]
    between = delimiter.encode().decode("unicode-escape").encode("latin-1")
    ended = [_ended(fragment) for fragment in fragments[:-1]]
    return (between and _ended(between)).join([*ended, *fragments[-1:]])


def _ended(text: bytes) -> bytes:
    return text.removesuffix(b"\n") + b"\n"


class Assemble(PlacesFiles):
    """Joins the files of a directory into one."""

    src = required(Path)
    dest = required(Path)
    remote_src = default(Bool, True)
    regexp = default(Str, "")
    delimiter = default(Str, "")
    ignore_hidden = flag()
    backup = flag()
    validate = optional(Str)
    decrypt = needless("The controller decrypts its own fragments.")

    def run(self) -> None:
        self.task.watch(PathChanged(os.path.abspath(self.src), recursive=True))
        content = assembled(
            self.src,
            lambda path: read_file(path) or b"",
            regexp=self.regexp,
            delimiter=self.delimiter,
            ignore_hidden=self.ignore_hidden,
        )
        checksum = hashlib.sha1(content, usedforsecurity=False).hexdigest()
        self.result.update(src=self.src, dest=self.dest, checksum=checksum)
        put(self.task, self.dest, content, self.access, backup=self.backup, validate=self.validate)
