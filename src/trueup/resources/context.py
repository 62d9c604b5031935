"""What types and providers may use during a run. A test passes its own `run` and `which`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from trueup.host import commands, files, paths
from trueup.host.backups import Backups
from trueup.model.diagnostics import UnsupportedError
from trueup.resources import promised

if TYPE_CHECKING:
    from trueup.model.catalog import Catalog
    from trueup.model.files import FileServer
    from trueup.model.values import Value
    from trueup.resources.resource import Resource


class Neighbours(promised.Neighbours, Protocol):
    """The other resources of the run."""

    @property
    def catalog(self) -> Catalog: ...

    def resolved(self, resource: Resource) -> Resource:
        """The resource with its Deferred values, which it otherwise lacks until its own turn."""

    def amend(self, resource: Resource, name: str, value: Value) -> None:
        """Changes what is wanted of a resource whose turn has not come."""

    def instances(self, type_name: str) -> Iterable[Resource]:
        """What exists on the host, by every suitable provider of the type."""


class RubyFormats(Protocol):
    """Ruby's dialects of the formats that manifests hand to `file_line` and `concat`."""

    def matcher(self, pattern: str) -> Callable[[str], bool]:
        """Tells whether the regular expression matches anywhere in a text."""

    def load_yaml(self, text: str) -> Value: ...

    def dump_yaml(self, value: Value) -> str: ...

    def dump_json(self, value: Value, *, pretty: bool) -> str: ...


class Context(NamedTuple):
    facts: Mapping[str, Any]
    neighbours: Neighbours
    backups: Backups
    log: Callable[[str, str, Resource | None], None]  # level, message, subject; the engine redacts it
    file_server: FileServer | None = None
    run: Callable[[commands.Command], commands.Completed] = commands.run
    which: Callable[[str], str | None] = commands.which
    ruby_formats: RubyFormats | None = None
    lib_dirs: Sequence[str] = ()  # modules' `lib` folders, where Augeas finds their lenses

    def ruby(self) -> RubyFormats:
        if self.ruby_formats is None:
            raise UnsupportedError("Ruby's regular expressions, YAML and JSON are not available here")
        return self.ruby_formats

    def rewrite(self, path: str, content: bytes, permissions: files.Permissions = files.UNMANAGED) -> None:
        """Creates or replaces a file safely, keeping what it held so that it can be restored."""
        with paths.locate(path, follow=True) as entry:
            self.backups.keep(entry)
            files.replace(entry, [content], permissions)
