"""What `concat_file` and `concat_fragment` resources may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.refs import Ref
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Anything, Flag, Matching, OneOf, Text
from trueup.resources.resource import InvalidResource, Relation, Resource, StandIn
from trueup.resources.types.file.declaration import Content, File, NormalPath, Sources
from trueup.resources.types.file.modes import Mode

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider

_AS_FOR_FILE = "As for `file`."


class ConcatFile(StandIn):
    """A file made of `concat_fragment` resources. The concat module's `concat` declares one.

    Its changes are reported as those of `File[PATH]`.
    """

    path = Namevar(NormalPath, "Where the file is.")
    ensure = Property(OneOf("present", "absent"), "Whether it exists.", default="present")
    tag = Parameter(Anything, "Fragments with the same tag belong to it, as do those that name it.")
    order = Parameter(OneOf("numeric", "alpha"), "How the fragments' `order` is sorted.", default="numeric")
    ensure_newline = Parameter(Flag, "Whether to end each fragment with a newline.", default=False)
    format = Parameter(
        OneOf("plain", "yaml", "json", "json-pretty", "json-array", "json-array-pretty"),
        "Whether fragments are joined as text, merged as data, or made the items of an array.",
        default="plain",
    )
    force = Parameter(Flag, "When merged fragments disagree: keep the first value, not fail.", default=False)
    create_empty_file = Parameter(Flag, "Whether to write the file when it has no fragment.", default=True)
    owner = Parameter(Text, _AS_FOR_FILE)
    group = Parameter(Text, _AS_FOR_FILE)
    mode = Parameter(Mode, _AS_FOR_FILE)
    backup = Parameter(File.attributes["backup"].kind, _AS_FOR_FILE)
    replace = Parameter(Flag, _AS_FOR_FILE)
    show_diff = Parameter(Flag, _AS_FOR_FILE)
    validate_cmd = Parameter(Text, _AS_FOR_FILE)
    selinux_ignore_defaults = Parameter(Flag, _AS_FOR_FILE)
    seluser = Parameter(Text, _AS_FOR_FILE)
    selrole = Parameter(Text, _AS_FOR_FILE)
    seltype = Parameter(Text, _AS_FOR_FILE)
    selrange = Parameter(Text, _AS_FOR_FILE)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.concat.assembler import Assembler

        return (Assembler,)

    def as_file(self) -> File:
        """The file, so far without content."""
        shared = {name: value for name, value in self.values.items() if name in File.attributes}
        return File.build(
            self.path, {**shared, "force": False, "ensure": "absent" if self.is_absent() else "file"}
        )

    def stands_for(self) -> Iterator[Ref]:
        yield Ref("File", self.path)

    def relations(self, context: Context) -> Iterator[Relation]:
        yield Relation("file", self.path)
        yield from self.as_file().relations(context)


class ConcatFragment(Resource):
    """A part of a `concat_file`. The concat module's `concat::fragment` declares one."""

    name = Namevar(Text, "Any name. It decides between fragments of the same order.")
    target = Parameter(Text, "The path or the title of its file.")
    tag = Parameter(Anything, "The tag of its file.")
    content = Parameter(Content, "Its text.")
    source = Parameter(Sources, "Where to read its text. Of several, the first that exists is used.")
    order = Parameter(
        Matching(r"[^/:\n]*", "a number, or a string without / or :"), "Its place.", default="10"
    )

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.concat.assembler import OrphanCheck

        return (OrphanCheck,)

    def validate(self) -> None:
        if self.target is None and self.tag is None:
            raise InvalidResource("a fragment needs a 'target' or a 'tag'")
        if (self.content is None) == (self.source is None):
            raise InvalidResource("a fragment needs either 'content' or 'source'")
