"""What a `ssh_authorized_key` resource can say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    AbsolutePath,
    Flag,
    Kind,
    Matching,
    OneOf,
    Text,
    flatten,
)
from trueup.resources.resource import InvalidResource, Relation
from trueup.resources.types.ensurable import Ensurable
from trueup.resources.types.ssh_key_types import KeyType

if TYPE_CHECKING:
    import builtins

    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


def _options(value: Value) -> list[str]:
    option = Matching(r'[-\w]+(=".*")?', "")
    return [option.parse(item) for item in flatten(value) if item != "absent"]


class SshAuthorizedKey(Ensurable):
    """A key that may log in as a user. The file is read and written with that user's own rights."""

    name = Namevar(Text, "The comment at the end of the key's line, which identifies it.")
    type = Property(KeyType, "The kind of key.")
    key = Property(Matching(r"\S*", "a key without spaces"), "The key itself, in Base64.")
    options = Property(
        Kind('a list of options, each `name` or `name="value"`', _options), "Limits on its use.", default=[]
    )
    user = Parameter(Text, "Whose key file it is in.")
    target = Parameter(OneOf("absent") | AbsolutePath, "The file, if not the user's ~/.ssh/authorized_keys.")
    drop_privileges = Parameter(
        Flag, "If false, write as root. Only root may be able to change the file's directories.", default=True
    )
    provider = Parameter(Text, "parsed.")

    @classmethod
    def providers(cls) -> Sequence[builtins.type[Provider[Any]]]:
        from trueup.resources.types.ssh_authorized_key.parsed import AuthorizedKeys

        return (AuthorizedKeys,)

    def validate(self) -> None:
        if not self.user and self.target in (None, "absent"):
            raise InvalidResource("a key needs a 'user' or a 'target'")

    def relations(self, context: Context) -> Iterable[Relation]:
        return [Relation("user", self.user)] if self.user else []
