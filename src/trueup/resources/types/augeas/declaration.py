"""What a `augeas` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    AbsolutePath,
    Flag,
    Kind,
    ListOf,
    Scalar,
    Text,
)
from trueup.resources.resource import InvalidResource, Resource

if TYPE_CHECKING:
    from trueup.resources.provider import Provider


_Lines = Kind(
    "a command, or a list of them",
    lambda value: value.split("\n") if isinstance(value, str) else ListOf(Text).parse(value),
)


class Augeas(Resource):
    """Edits to files through Augeas's tree. It counts as a change only if a file would differ."""

    name = Namevar(Text, "Names the edit.")
    changes = Parameter(
        _Lines, "Commands: set, setm, rm, clear, clearm, touch, ins, mv, rename, defvar and defnode."
    )
    onlyif = Parameter(
        Text, "A test: `get PATH == VALUE`, `match PATH size > 0`, `values PATH include VALUE` and the like."
    )
    context = Parameter(Text, "What relative paths start from. Defaults to the `incl` file's node.")
    incl = Parameter(Text, "The only file to load, which is much faster. Needs `lens`.")
    lens = Parameter(Text, "The lens for `incl`, such as `Hosts.lns`.")
    root = Parameter(AbsolutePath, "The directory that stands for /.", default="/")
    load_path = Parameter(ListOf(Text), "More directories of lenses.")
    force = Parameter(Flag, "Count as a change even if no file differs.", default=False)
    type_check = Parameter(Flag, "Whether Augeas checks the lenses, which is slow.", default=False)
    show_diff = Parameter(Flag, "Whether `--diff` shows the change.", default=True)
    returns = Property(Scalar, "Under this name the change is reported. Leave it alone.", default="0")
    provider = Parameter(Text, "augeas.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.augeas.library import Library

        return (Library,)

    def validate(self) -> None:
        if (self.lens is None) != (self.incl is None):
            raise InvalidResource("'lens' and 'incl' go together: give both or neither")
