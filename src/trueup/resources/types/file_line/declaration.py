"""What a `file_line` resource may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import AbsolutePath, Flag, OneOf, Text
from trueup.resources.resource import InvalidResource, Relation, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


class FileLine(Resource):
    """One line of a file that is not managed as a whole. The file must exist; it is autorequired."""

    name = Namevar(Text, "Any name.")
    ensure = Property(OneOf("present", "absent"), "Whether the line is there.", default="present")
    path = Parameter(AbsolutePath, "The file.")
    line = Parameter(Text, "The line, without its ending.")
    match = Parameter(Text, "A Ruby regular expression for the line to replace.")
    after = Parameter(Text, "A Ruby regular expression for the line after which a new one goes.")
    multiple = Parameter(Flag, "Whether `match` or `after` may match several lines.")
    replace = Parameter(Flag, "If false, a line that `match` finds is left as it is.", default=True)
    append_on_no_match = Parameter(Flag, "Whether to add the line if `match` finds none.", default=True)
    match_for_absence = Parameter(
        Flag, "Whether `absent` removes the lines that `match` finds.", default=False
    )
    replace_all_matches_not_matching_line = Parameter(
        Flag, "Whether to replace what `match` finds even when the line is already there.", default=False
    )
    encoding = Parameter(Text, "The file's encoding.", default="UTF-8")
    provider = Parameter(Text, "`ruby`, the only one, named as in the stdlib module.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.file_line.editor import LineEditor

        return (LineEditor,)

    def validate(self) -> None:
        if self.path is None:
            raise InvalidResource("'path' is required")
        if self.line is None and not (self.is_absent() and self.match_for_absence and self.match):
            raise InvalidResource("'line' is required")
        if self.replace_all_matches_not_matching_line and (self.multiple is False or not self.replace):
            raise InvalidResource("'replace_all_matches_not_matching_line' needs 'multiple' and 'replace'")

    def relations(self, context: Context) -> Iterator[Relation]:
        if self.path:
            yield Relation("file", self.path)
