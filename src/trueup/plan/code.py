"""One version of an environment, as a plan reads it: wherever it lies, and with the files that it serves."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.files import PLUGIN_MOUNTS, PLUGIN_QUERY, FileMetadata, FileQuery
from trueup.model.values import walk
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.mounts import BUILT_IN_MOUNTS, Mounts, mount_path
from trueup.puppet.plugins import module_folders
from trueup.resources.module_types import type_path

# Each version lies in a folder of its own. This stands for that folder, so that paths can be compared.
ROOT = "/<environment>"

_WHOLE_TREE = FileQuery(source_permissions="use", recurse=True)


class Roots:
    """The folders of some environments, to be taken out of text."""

    def __init__(self, *environments: Environment) -> None:
        roots = {form for each in environments if each.root for form in _spellings(each.root)}
        choices = "|".join(map(re.escape, sorted(roots, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?:{choices})(?![\w.-])")

    def generalized(self, text: str) -> str:
        return self._pattern.sub(ROOT, text)

    def relative(self, text: str) -> str:
        return self.generalized(text).replace(f"{ROOT}/", "")


class Code:
    """Each question is answered once, so the files must not change meanwhile."""

    def __init__(self, environment: Environment) -> None:
        assert environment.root
        self.environment = environment
        self.root = environment.root
        self.roots = Roots(environment)
        self.files = FileCache(self.root)
        self.listing = functools.cache(self._listing)
        self.served_state = functools.cache(self._served_state)
        self.type_source = functools.cache(self._type_source)

    @functools.cached_property
    def mounts(self) -> Mounts:
        return Mounts(module_folders(self.environment))

    def path(self, generalized: str) -> str:
        return generalized.replace(ROOT, self.root)

    def content(self, url: str) -> bytes:
        return b"".join(self.mounts.content(url))

    def plugins(self) -> dict[str, tuple[str, FileMetadata]]:
        """What plugin sync brings, by the path in a module: each file's URL and description."""
        return {
            f"{folder}/{entry.relative_path}": (f"{mount}/{entry.relative_path}", entry)
            for mount, folder in PLUGIN_MOUNTS.items()
            for entry in self.listing(mount, PLUGIN_QUERY)
            if entry.type == "file"
        }

    def followed(self, url: str) -> Iterator[FileMetadata]:
        """The tree, with what each link leads to. A link that cannot be followed hides nothing else."""
        for entry in self.listing(url, _WHOLE_TREE):
            if entry.type != "link":
                yield entry
                continue
            link = entry.relative_path or "."
            for behind in self.listing(f"{url}/{link}", _WHOLE_TREE._replace(links="follow")):
                yield behind._replace(relative_path=os.path.normpath(f"{link}/{behind.relative_path}"))

    def _listing(self, url: str, query: FileQuery) -> list[FileMetadata]:
        """Empty if a node could not have it."""
        try:
            return self.mounts.listing(url, query) or []
        except (TrueupError, OSError):
            return []

    def _type_source(self, name: str) -> str:
        """The Ruby or Python of a module's type. Empty if no module has it."""
        for path in (f"puppet/type/{name}.rb", type_path(name).removeprefix("lib/")):
            with contextlib.suppress(TrueupError, OSError):
                return self.content(f"plugins/{path}").decode(errors="replace")
        return ""

    def _served_state(self, url: str) -> list[object]:
        """All that a resource could get from the URL, whatever its other attributes say."""
        return [
            (entry.relative_path, entry.type, entry.mode, entry.destination, _checksum(entry))
            for entry in (*self.listing(url, _WHOLE_TREE), *self.followed(url))
        ]


def served_urls(catalog: Catalog) -> set[str]:
    """The sources of a catalog's resources that are files of the code."""
    return {url for resource in catalog.resources for url in map(in_code, sources_of(resource)) if url}


def sources_of(resource: CatalogResource) -> Iterator[str]:
    if resource.kind == "compilable_type" and "source" in resource.parameters:
        yield from (part for part in walk(resource.parameters["source"]) if isinstance(part, str))


def in_code(source: str) -> str | None:
    """`MOUNT/PATH` of a source that is served from the code, and not from a named mount or elsewhere."""
    path = unquote(mount_path(source)).strip("/")
    return path if source.startswith("puppet://") and path.partition("/")[0] in BUILT_IN_MOUNTS else None


def _checksum(entry: FileMetadata) -> str | None:
    return entry.checksum if entry.type == "file" else None  # a folder's is a time


def _spellings(root: str) -> Iterable[str]:
    return root, os.path.realpath(root)
