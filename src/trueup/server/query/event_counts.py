"""PuppetDB's summaries of events, which dashboards use."""

from collections import defaultdict
from collections.abc import Sequence

from trueup.model.values import Json
from trueup.server.errors import QueryError
from trueup.server.query.conditions import Conditions, identity
from trueup.server.query.fields import Entity, Row
from trueup.server.query.selection import Selector

_COUNTS = {"successes": "success", "failures": "failure", "noops": "noop", "skips": "skipped"}
_SUBJECTS = {
    "certname": {"title": "certname"},
    "containing_class": {"title": "containing_class"},
    "resource": {"type": "resource_type", "title": "resource_title"},
}


def event_counts(selector: Selector, condition: Json, subject: str, count_by: str, keep: Json) -> list[Json]:
    """For each node, class or resource, how many of its events had each status."""
    if subject not in _SUBJECTS or count_by not in ("resource", "certname"):
        raise QueryError(
            f"summarize_by is one of {', '.join(_SUBJECTS)}, and count_by is resource or certname"
        )
    groups: dict[str, list[Row]] = defaultdict(list)
    columns = list({"certname", "status", *_SUBJECTS[subject].values()})
    for event in selector.select(["from", "events", ["extract", columns], condition]):
        groups[identity([event[field] for field in _SUBJECTS[subject].values()])].append(event)
    rows = [
        {
            "subject_type": subject,
            "subject": {name: events[0][field] for name, field in _SUBJECTS[subject].items()},
            **{name: _count(events, status, count_by) for name, status in _COUNTS.items()},
        }
        for events in groups.values()
    ]
    if keep is None:
        return rows
    counts = Entity("event counts", tuple(_COUNTS), lambda _bounds: iter(rows))
    return list(filter(Conditions(counts, selector.select, selector.budget).test(keep, 0), rows))


def aggregate(counts: Sequence[Json], subject: str) -> Json:
    """How many subjects had any event of each status."""
    totals = {name: sum(row[name] > 0 for row in counts) for name in _COUNTS}
    return {"summarize_by": subject, **totals, "total": len(counts)}


def _count(events: list[Row], status: str, count_by: str) -> int:
    nodes = [event["certname"] for event in events if event["status"] == status]
    return len(set(nodes) if count_by == "certname" else nodes)
