"""How many nodes stood how, minute by minute."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Double, cast, delete, func, literal_column, select

from trueup.server.store import schema
from trueup.server.store.database import Transaction

SAMPLE_SECONDS = 60
RETENTION = 8 * 86400
EXCEPTIONS = ("failed", "silent", "paused", "corrected")  # every standing but "compliant", worst first

_census = schema.census


class Period(NamedTuple):
    """The worst of each figure in some minutes."""

    in_order: float  # the share of nodes that were compliant or corrected
    peaks: dict[str, int]  # by exception

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Period:
        share = (counts["compliant"] + counts["corrected"]) / sum(counts.values())
        return cls(share, {standing: counts[standing] for standing in EXCEPTIONS})


def record(transaction: Transaction, at: float, counts: Mapping[str, int]) -> None:
    """Servers that count in the same minute share one row."""
    transaction.execute(delete(_census).where(_census.c.minute < int((at - RETENTION) // SAMPLE_SECONDS)))
    transaction.upsert(_census, [{"minute": int(at // SAMPLE_SECONDS), **counts}])


def periods(transaction: Transaction, since: float, minutes: int) -> dict[int, Period]:
    """By number: the first of `minutes` minutes began in 1970. One in which nobody counted is absent."""
    in_order = _census.c.compliant + _census.c.corrected
    share = cast(in_order, Double) / (in_order + _census.c.failed + _census.c.silent + _census.c.paused)
    number = (_census.c.minute // minutes).label("number")
    query = (
        select(number, func.min(share), *(func.max(_census.c[standing]) for standing in EXCEPTIONS))
        .where(_census.c.minute >= int(since // SAMPLE_SECONDS))
        .group_by(literal_column("number"))
    )
    return {
        row[0]: Period(float(row[1]), dict(zip(EXCEPTIONS, row[2:], strict=True)))
        for row in transaction.execute(query)
    }
