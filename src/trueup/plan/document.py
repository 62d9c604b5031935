"""A finished plan, as it is stored and shown. It holds no secret, but its text comes from code and nodes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.model.wording import counted

FORMAT = 1

# What becomes of a node, worst first, with the words for it.
OUTCOMES = {
    "broken": "would fail",  # and does not today
    "unknown": "unknown",  # it gave no answer, or fails before and after
    "mended": "would no longer fail",
    "changed": "would change",
    "unaffected": "unaffected",
}


class Version(NamedTuple):
    """One side of a plan."""

    name: str  # as it was asked for
    commit_id: str | None = None  # None for a plain folder

    def __str__(self) -> str:
        if self.commit_id is None or self.commit_id.startswith(self.name):
            return (self.commit_id or "")[:12] or self.name
        return f"{self.name} ({self.commit_id[:12]})"


class Detail(NamedTuple):
    """How one attribute differs: its values as text, with None where it is not set, or else a diff."""

    attribute: str
    before: str | None = None
    after: str | None = None
    diff: str | None = None  # unified, without file names

    def __str__(self) -> str:
        """One line, without the diff."""
        if self.diff is not None:
            return f"{self.attribute}:"
        if self.before is None:
            return f"{self.attribute}: {self.after}"
        return f"{self.attribute}: {self.before} -> {'(not set)' if self.after is None else self.after}"


class Change(NamedTuple):
    subject: str  # such as "File[/etc/motd]", "exported Host[db1]" or "lib/facter/role.rb"
    # "added", "changed", "reordered", "refreshed", "restarted", "unmanaged" (it leaves the catalog, and the
    # host keeps it), or for exports and plugins "removed"
    action: str
    details: tuple[Detail, ...] = ()

    def __str__(self) -> str:
        """One line, without the details."""
        verbs = {"changed": "changes", "restarted": "restarts", "unmanaged": "is no longer managed"}
        return f"{self.subject} {verbs.get(self.action, f'is {self.action}')}"

    def to_wire(self) -> Json:
        return {**self._asdict(), "details": [detail._asdict() for detail in self.details]}


class Group(NamedTuple):
    """Nodes, and what is the same for exactly those. Each change stands once, so a node may be in several."""

    outcome: str
    nodes: Sequence[str]
    changes: Sequence[Change] = ()
    problem: str | None = None  # why they fail, failed or are unknown, with file and line

    def to_wire(self) -> Json:
        changes = [change.to_wire() for change in self.changes]
        return {**self._asdict(), "nodes": list(self.nodes), "changes": changes}

    @classmethod
    def from_wire(cls, data: Json) -> Group:
        fields = Document(data, "a plan's group")
        changes = [change_from_wire(change) for change in fields.items("changes")]
        outcome, problem = fields.required("outcome", str), fields.optional("problem", str)
        return cls(outcome, fields.strings("nodes"), changes, problem)


class Plan(NamedTuple):
    environment: str  # whose nodes were planned for
    before: Version
    after: Version
    nodes: Mapping[str, Sequence[str]]  # for each of OUTCOMES; a node is under exactly one
    groups: Sequence[Group]  # worst first, then largest first
    notes: Sequence[str] = ()  # what the reader should know of the plan's limits
    compiles: int = 0  # how many it took
    plugins: Sequence[Change] = ()  # these reach every node, and count towards no outcome

    @property
    def counts(self) -> dict[str, int]:
        return {outcome: len(self.nodes[outcome]) for outcome in OUTCOMES}

    def to_wire(self) -> Json:
        return {
            "format": FORMAT,
            "environment": self.environment,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "nodes": {outcome: list(self.nodes[outcome]) for outcome in OUTCOMES},
            "groups": [group.to_wire() for group in self.groups],
            "plugins": [change.to_wire() for change in self.plugins],
            "notes": list(self.notes),
            "compiles": self.compiles,
        }

    @classmethod
    def from_wire(cls, data: Json) -> Plan:
        fields = Document(data, "the plan")
        if fields.required("format", int) > FORMAT:
            raise FormatError("a newer trueup made this plan", hint="upgrade trueup to read it")
        nodes = Document(fields.mapping("nodes"), "the plan's nodes")
        return cls(
            environment=fields.required("environment", str),
            before=_version(fields.raw("before")),
            after=_version(fields.raw("after")),
            nodes={outcome: nodes.strings(outcome) for outcome in OUTCOMES},
            groups=[Group.from_wire(group) for group in fields.items("groups")],
            notes=fields.strings("notes"),
            compiles=fields.required("compiles", int),
            plugins=[change_from_wire(change) for change in fields.items("plugins")],
        )


def summary(counts: Mapping[str, int]) -> str:
    """Such as "3 nodes would fail, 212 would change, 785 unaffected"."""
    parts = [(counts[outcome], words) for outcome, words in OUTCOMES.items() if counts.get(outcome)]
    if not parts:
        return "no nodes"
    (count, words), *rest = parts
    return ", ".join([f"{counted(count, 'node')} {words}", *(f"{count:,} {words}" for count, words in rest)])


def change_from_wire(data: Json) -> Change:
    fields = Document(data, "a plan's change")
    details = tuple(_detail(Document(detail, "a change's detail")) for detail in fields.items("details"))
    return Change(fields.required("subject", str), fields.required("action", str), details)


def _detail(fields: Document) -> Detail:
    texts = (fields.optional(name, str) for name in ("before", "after", "diff"))
    return Detail(fields.required("attribute", str), *texts)


def _version(data: Json) -> Version:
    fields = Document(data, "a plan's version")
    return Version(fields.required("name", str), fields.optional("commit_id", str))
