"""What a `file` resource may say."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import AbsolutePath, Flag, Integer, Kind, ListOf, OneOf, Scalar, Text
from trueup.resources.resource import InvalidResource, Relation, Resource
from trueup.resources.types.file.modes import Mode

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider
    from trueup.resources.types.file.content import Served

DIGESTS = ("sha256", "sha256lite", "md5", "md5lite", "sha1", "sha1lite", "sha512", "sha384", "sha224")
_SOURCE_PREFIXES = ("/", "puppet://", "file:/", "http://", "https://")


def normal_path(value: Value) -> str:
    return "/" + os.path.normpath(AbsolutePath.parse(value)).lstrip("/")


def _ensure(value: Value) -> str:
    word = Scalar.parse(value)
    if not word:
        raise ValueError
    return "absent" if word == "false" else word


def _content(value: Value) -> bytes:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if not isinstance(value, bytes):
        raise ValueError
    return value


def _source(value: Value) -> str:
    source = Text.parse(value)
    if not source.startswith(_SOURCE_PREFIXES):
        raise ValueError
    return source.rstrip("/") or "/"


def _refuse(value: Value) -> NoReturn:
    raise ValueError


NormalPath = Kind("an absolute path", normal_path)
Content: Kind[bytes | Served] = Kind("a string or a Binary", _content)
Sources = ListOf(Kind("an absolute path or a puppet, file, http or https URL", _source))
_ReadOnly: Kind[str] = Kind("left unset, since it can only be read", _refuse)


class File(Resource):
    """A file, a directory or a symbolic link, with its content, owner and mode.

    A file is replaced in one step, so a reader sees the old bytes or the new, never a mixture. It
    automatically requires its nearest managed parent directory, its link target, its owner and its group.
    """

    path = Namevar(NormalPath, "Where it is.")
    ensure = Property(
        Kind("one of present, absent, file, directory, link, or a link's target", _ensure),
        "What should be there. `present` accepts anything, and creates a file if there is nothing.",
    )
    content = Property(Content, "The file's exact bytes. Of an array, as in Puppet, only the first counts.")
    target = Property(Text, "What a link points to. With `recurse`, a tree to mirror with links.")
    owner = Property(Text, "A user's name or number.")
    group = Property(Text, "A group's name or number.")
    mode = Property(Mode, "Permissions. On a directory, an octal mode adds `x` wherever it has `r`.")
    seluser = Property(Text, "The SELinux user. The policy's default if unset; no effect without SELinux.")
    selrole = Property(Text, "The SELinux role, likewise.")
    seltype = Property(Text, "The SELinux type, likewise.")
    selrange = Property(Text, "The SELinux range, likewise.")
    type_ = Property(_ReadOnly, "What is there.")
    ctime = Property(_ReadOnly, "When the inode last changed.")
    mtime = Property(_ReadOnly, "When the content last changed.")

    source = Parameter(Sources, "Where to copy from. Of several, the first that exists is used.")
    sourceselect = Parameter(OneOf("first", "all"), "`all` merges every source tree.", default="first")
    source_permissions = Parameter(
        OneOf("ignore", "use", "use_when_creating"),
        "Whether an unset owner, group or mode is taken from the source.",
        default="ignore",
    )
    checksum = Parameter(
        OneOf(*DIGESTS, "mtime", "ctime", "none"), "How a file is compared with its source.", default="sha256"
    )
    checksum_value = Parameter(Text, "The checksum that the source must have.")
    replace = Parameter(Flag, "Whether to replace what is already there.", default=True)
    force = Parameter(Flag, "Whether a directory may be removed or replaced.", default=False)
    links = Parameter(
        OneOf("manage", "follow"),
        "Whether links are handled as links, or as what they lead to.",
        default="manage",
    )
    recurse = Parameter(
        OneOf("true", "false", "remote"),
        "Whether to manage what a directory holds. `remote` covers only what the source has.",
        default="false",
    )
    recurselimit = Parameter(Integer, "How many levels to descend.")
    max_files = Parameter(Integer, "If above 0, fail rather than recurse over more entries.", default=0)
    ignore = Parameter(ListOf(Scalar), "Shell patterns for names that recursion leaves alone.")
    purge = Parameter(Flag, "Whether recursion removes what nothing manages.", default=False)
    backup = Parameter(
        Scalar,
        "Replaced content is kept for `trueup filebucket` unless this is false, or is unset and the content "
        "is Sensitive. A value that starts with a dot also makes a copy beside the file, with that suffix "
        "(true means `.puppet-bak`). Any other value names a `filebucket`.",
    )
    validate_cmd = Parameter(Text, "A shell command that must accept the new content before it goes live.")
    validate_replacement = Parameter(Text, "What stands for the new file in `validate_cmd`.", default="%")
    staging_location = Parameter(NormalPath, "A directory in which `validate_cmd` sees the new content.")
    show_diff = Parameter(Flag, "Whether `--diff` may show the content.", default=True)
    selinux_ignore_defaults = Parameter(Flag, "Whether to leave unset SELinux parts alone.", default=False)
    provider = Parameter(Text, "`posix`, the only one.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.file.posix import Posix

        return (Posix,)

    @classmethod
    def parse_title(cls, title: str) -> dict[str, Value]:
        return {"path": title.rstrip("/") or title[:1]}

    @classmethod
    def build(
        cls, title: str, parameters: Mapping[str, Value], sensitive: frozenset[str] = frozenset()
    ) -> File:
        if "source" in sensitive:
            sensitive |= {"content"}
        file = super().build(title, parameters, sensitive)
        values = file.values
        if values.get("target") == "notlink":
            del values["target"]
        if file.ensure not in (None, "present", "absent", "file", "directory", "link"):
            values.update(ensure="link", target=file.ensure)
        elif "target" in values and file.ensure in (None, "present"):
            values["ensure"] = "link"
        elif "content" in values:
            values.setdefault("ensure", "file")
        return file

    def validate(self) -> None:
        if (self.content is not None) + bool(self.source) + (self.target is not None) > 1:
            raise InvalidResource("only one of 'content', 'source' and 'target' may be set")
        if self.recurse == "remote" and not self.source:
            raise InvalidResource("recurse => remote needs a 'source'")
        if self.checksum not in DIGESTS:
            if self.content is not None or self.checksum_value or (self.source and self.checksum == "none"):
                raise InvalidResource(
                    f"checksum => {self.checksum} cannot tell whether this content is right"
                )
        elif self.checksum_value and self.checksum_value.strip("0123456789abcdefABCDEF"):
            raise InvalidResource("'checksum_value' must be hexadecimal")

    def follows_link(self) -> bool:
        """Whether a link at the path stands for what it leads to."""
        return self.links == "follow" and self.ensure not in ("link", "absent")

    def relations(self, context: Context) -> Iterator[Relation]:
        parent = self.path
        while parent != "/":
            parent = parent.rpartition("/")[0] or "/"
            if context.neighbours.find("file", parent):
                yield Relation("file", parent)
                break
        if self.target:
            yield Relation("file", self.target)
        if self.owner:
            yield Relation("user", self.owner)
        if self.group:
            yield Relation("group", self.group)
