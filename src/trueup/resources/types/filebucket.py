"""The `filebucket` type."""

from trueup.resources.attributes import Namevar, Parameter
from trueup.resources.kinds import AbsolutePath, OneOf, Text
from trueup.resources.resource import Resource


class Filebucket(Resource):
    """A named place for replaced content, for a file's `backup`. Content never leaves the node."""

    name = Namevar(Text, "The name that `backup` uses.")
    path = Parameter(
        AbsolutePath | OneOf("false"),
        "A directory to use instead of the state directory. Give it to `trueup filebucket` as `--state-dir`.",
    )
    server = Parameter(Text, "Accepted for existing code. The content is kept on the node all the same.")
    port = Parameter(Text, "Likewise.")
