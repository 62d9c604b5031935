"""Files that travel as one zip, which a host keeps under a digest of its content."""

import binascii
import functools
import hashlib
import io
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

import trueup
from trueup.model.documents import Document
from trueup.model.values import Json

_CHUNK_SIZE = 1 << 20
PACKAGE = os.path.dirname(trueup.__file__)
# What needs only the standard library of Python 3.9.
NODE_RUNTIME = (
    "__init__.py",
    "api.py",
    "model",
    "host",
    "facts",
    "resources",
    "engine",
    "ansible/__init__.py",
    "ansible/modules",
    "push/__init__.py",
    "push/node",
)


class Archive:
    def __init__(self, paths: Mapping[str, str]) -> None:
        """`paths` gives the local file for each name."""
        self._files: dict[str, tuple[int, bytes]] = {}
        digest = hashlib.sha256()
        for name, path in sorted(paths.items()):
            with open(path, "rb") as file:
                mode, content = 0o700 if os.access(path, os.X_OK) else 0o600, file.read()
            self._files[name] = mode, content
            digest.update(b"%s\0%d %d\0%s" % (os.fsencode(name), mode, len(content), content))
        self.digest = digest.hexdigest()[:32]
        self._turn = threading.Lock()

    def content(self) -> bytes:
        """Made only if some host lacks it."""
        with self._turn:
            return self._zipped

    def answer(self, topic: str, question: Json) -> str:
        """For a `Listener`."""
        return chunk_of(io.BytesIO(self.content()), question)

    @functools.cached_property
    def _zipped(self) -> bytes:
        import zipfile

        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, (mode, content) in self._files.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (0o100000 | mode) << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def chunk_of(file: BinaryIO, question: Json) -> str:
    """The answer to one request of `Controller.download`."""
    offset = Document(question, "the host's question").required("offset", int)
    file.seek(min(max(offset, 0), file.seek(0, os.SEEK_END)))
    return binascii.b2a_base64(file.read(_CHUNK_SIZE), newline=False).decode()


def node_runtime() -> Archive:
    return Archive({f"trueup/{name}": path for name, path in files_under(PACKAGE, NODE_RUNTIME)})


def files_under(root: str, parts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The name from `root` and the path of each file that is, or is under, one of the parts."""
    for part in parts:
        path = os.path.join(root, part)
        if os.path.isfile(path):
            yield part, path
        elif os.path.isdir(path) and os.path.basename(part) != "__pycache__":
            yield from files_under(root, (os.path.join(part, name) for name in os.listdir(path)))
