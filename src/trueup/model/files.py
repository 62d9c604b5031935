"""What is known of a served file, and how a node asks for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from trueup.model.documents import Document
from trueup.model.values import Json

# What agents fetch before a run: each mount merges this folder of every module.
PLUGIN_MOUNTS = {"plugins": "lib", "pluginfacts": "facts.d"}


class FileMetadata(NamedTuple):
    """One file, directory or link, as Puppet's file server describes it."""

    path: str  # of the tree's root, for an entry of a listing
    relative_path: str | None  # "." for the root of a listing, None outside a listing
    type: str  # "file", "directory" or "link"
    owner: int
    group: int
    mode: int
    checksum_type: str
    checksum: str  # without the "{sha256}" prefix
    destination: str | None = None
    links: str = "manage"
    source: str | None = None  # in a catalog: which of the resource's sources this describes
    content_uri: str | None = None  # in a static catalog

    def to_wire(self) -> Json:
        optional = {"source": self.source, "content_uri": self.content_uri}
        return {
            "path": self.path,
            "relative_path": self.relative_path,
            "links": self.links,
            "owner": self.owner,
            "group": self.group,
            "mode": self.mode,
            "checksum": {"type": self.checksum_type, "value": f"{{{self.checksum_type}}}{self.checksum}"},
            "type": self.type,
            "destination": self.destination,
            **{key: value for key, value in optional.items() if value is not None},
        }

    @classmethod
    def from_wire(cls, data: Json) -> FileMetadata:
        fields = Document(data, "a file's metadata")
        checksum = Document(fields.mapping("checksum"), "a file's checksum")
        return cls(
            path=fields.required("path", str),
            relative_path=fields.optional("relative_path", str),
            type=fields.required("type", str),
            owner=fields.optional("owner", int) or 0,
            group=fields.optional("group", int) or 0,
            mode=fields.required("mode", int),
            checksum_type=checksum.optional("type", str) or "none",
            checksum=(checksum.optional("value", str) or "").rpartition("}")[2],
            destination=fields.optional("destination", str),
            links=fields.optional("links", str) or "manage",
            source=fields.optional("source", str),
            content_uri=fields.optional("content_uri", str),
        )


class FileQuery(NamedTuple):
    """How to describe a file or a tree. The names are those of the `file` type's attributes."""

    links: str = "manage"
    checksum_type: str = "sha256"
    source_permissions: str = "ignore"
    recurse: bool = False
    recurselimit: int | None = None
    ignore: tuple[str, ...] = ()
    max_files: int = 0  # refuse a larger listing; 0 or less means no limit


# How `PLUGIN_MOUNTS` are listed.
PLUGIN_QUERY = FileQuery(
    links="follow",
    source_permissions="use",  # external facts may be programs
    recurse=True,
    ignore=(".svn", "CVS", ".git", ".hg", "__pycache__"),
    max_files=-1,
)


class FileServer(Protocol):
    """Answers for `puppet://` URLs, from a server or from local modules. URLs are not percent-encoded."""

    def metadata(self, url: str, query: FileQuery) -> FileMetadata | None:
        """None if there is no such file."""

    def listing(self, url: str, query: FileQuery) -> list[FileMetadata] | None:
        """The root first, and each directory before what it holds. None if there is no such file."""

    def content(self, url: str) -> Iterator[bytes]:
        """The file's bytes, in chunks."""
