"""The way in: a transaction and a query give rows."""

from trueup.model.values import Json
from trueup.server.query.catalog_entities import catalog_entities
from trueup.server.query.node_entities import node_entities
from trueup.server.query.report_entities import report_entities
from trueup.server.query.selection import Selector, parse
from trueup.server.store.database import Transaction


def selector(transaction: Transaction, *, for_code: bool = False) -> Selector:
    entities = [
        *node_entities(transaction),
        *catalog_entities(transaction, for_code=for_code),
        *report_entities(transaction),
    ]
    return Selector({entity.name: entity for entity in entities})


def answer_code(transaction: Transaction, query: Json) -> list[Json]:
    """For `puppetdb_query()`."""
    return selector(transaction, for_code=True).select(parse(query))
