"""A node's facts, as it sends them."""

from __future__ import annotations

from typing import NamedTuple

from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import DamagedError, ForbiddenError

MAX_VALUES = 250_000  # fewer than in a report, since facts are parsed again for each query


class Facts(NamedTuple):
    values: dict[str, Json]
    document: bytes  # the JSON that they came in, which is what is stored

    @classmethod
    def parse(cls, node: str, document: bytes) -> Facts:
        what = "the document of facts"
        fields = Document(documents.decode_shallow(document, what, MAX_VALUES), what)
        if fields.optional("name", str) not in (None, node):
            raise ForbiddenError(f"{node} sent the facts of another node")
        values = fields.required("values", dict)
        # Old code and Hiera hierarchies trust $clientcert, so it is not left to the node.
        values["clientcert"] = node
        return cls(values, document)

    @classmethod
    def unpack(cls, node: str, stored: bytes) -> dict[str, Json]:
        try:
            return cls.parse(node, documents.decompress(stored)).values
        except DamagedError as error:
            hint = f"its next run replaces them, and `trueup nodes remove {node}` deletes them"
            raise DamagedError(f"the stored facts of {node} are damaged", hint=hint) from error
