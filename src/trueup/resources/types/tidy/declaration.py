"""What a `tidy` resource may say."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter
from trueup.resources.kinds import Flag, Integer, Kind, ListOf, OneOf, Scalar, Text
from trueup.resources.resource import InvalidResource, Resource
from trueup.resources.types.file.declaration import NormalPath

if TYPE_CHECKING:
    from trueup.resources.provider import Provider

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_BYTES = {unit: 1024**power for power, unit in enumerate("bkmgt")}


def _quantity(description: str, units: Mapping[str, int], default_unit: str) -> Kind[int]:
    def parse(value: Value) -> int:
        match = re.fullmatch(r"([0-9]+)(?:([a-z])[a-z]*)?", Text.parse(value).lower())
        if not match or (unit := match[2] or default_unit) not in units:
            raise ValueError
        return int(match[1]) * units[unit]

    return Kind(description, parse)


class Tidy(Resource):
    """Removes files that are old enough or large enough. It spares those that a `file` resource manages."""

    unique = False

    path = Namevar(NormalPath, "The file or directory to tidy.")
    age = Parameter(
        _quantity("a number with s, m, h, d or w, such as '2w'", _SECONDS, "d"),
        "Remove what is at least this old. A bare number means days.",
    )
    size = Parameter(
        _quantity("a number with b, k, m, g or t, such as '10m'", _BYTES, "k"),
        "Remove what is at least this large, whatever its age. A bare number means KiB.",
    )
    type_ = Parameter(OneOf("atime", "mtime", "ctime"), "The time that `age` goes by.", default="atime")
    matches = Parameter(ListOf(Text), "Shell patterns, one of which a file's name must match.")
    recurse = Parameter(
        Integer | OneOf("true", "false", inf="true"),
        "Whether to descend, or by how many levels.",
        default="false",
    )
    rmdirs = Parameter(Flag, "Whether to remove directories too, once they are empty.", default=False)
    max_files = Parameter(Integer, "If above 0, fail rather than look at more entries.", default=0)
    backup = Parameter(Scalar, "Accepted for existing code. As in Puppet, tidied files are not kept.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.tidy.sweeper import Sweeper

        return (Sweeper,)

    def validate(self) -> None:
        if self.matches is not None and self.recurse in (0, "false"):
            raise InvalidResource("'matches' needs 'recurse'")
