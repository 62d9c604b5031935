"""The `stage` type."""

from trueup.resources.attributes import Namevar
from trueup.resources.kinds import Text
from trueup.resources.resource import Resource


class Stage(Resource):
    """A phase of the run. A class joins one with `stage => NAME`; the rest are in `main`."""

    name = Namevar(Text, "The stage's name.")
