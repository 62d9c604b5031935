"""The `anchor` type."""

from trueup.resources.attributes import Namevar
from trueup.resources.kinds import Text
from trueup.resources.resource import Resource


class Anchor(Resource):
    """A point in the order that does nothing but pass refreshes on. Older modules use it for `contain`."""

    refreshable = True

    name = Namevar(Text, "Any name.")
