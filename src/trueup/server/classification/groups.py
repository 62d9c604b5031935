"""Node groups, and what the groups of one node add up to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.model.bundles import ChefAssignment
from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server.classification.chef_settings import ChefLists, assignment, read_chef_settings
from trueup.server.classification.rules import Rule
from trueup.server.errors import CodeError

_CLASS_NAME = r"[a-z]\w*(::[a-z]\w*)*"


class Classification(NamedTuple):
    environment: str
    agent_environment: bool
    classes: dict[str, dict[str, Json]]
    parameters: dict[str, Json]
    groups: list[str]
    playbook: str | None = None
    chef: ChefAssignment | None = None
    data_bags: Sequence[str] = ()  # patterns for those that the node may read

    def environment_for(self, requested: str | None) -> str:
        return requested if requested and self.agent_environment else self.environment


@dataclass(frozen=True)
class Group:
    name: str
    rules: Sequence[Rule]
    pins: frozenset[str]
    priority: int
    settings: Mapping[tuple[str, ...], Json]  # by path, such as ("classes", "ntp", "servers")
    chef: ChefLists = field(default_factory=ChefLists)

    @classmethod
    def from_wire(cls, name: str, data: Json) -> Group:
        _check_names("a group", r"\w[\w.-]{0,63}", [name])
        fields = Document(data, f"the group {name}")
        if playbook := fields.optional("playbook", str):
            _check_names("a playbook", r"(\w[\w.-]*/)*\w[\w.-]*\.ya?ml", [playbook])
        group = cls(
            name=name,
            rules=[Rule.parse(text) for text in fields.strings("rules")],
            pins=frozenset(fields.strings("pins")),
            priority=fields.optional("priority", int) or 0,
            settings=read_settings(fields)
            | read_chef_settings(fields)
            | ({("playbook",): playbook} if playbook else {}),
            chef=ChefLists.read(fields),
        )
        if group.chef.data_bags and group.forgeable:
            raise FormatError(
                f"the group {name} has a rule on facts, which a node can forge, so it cannot give data bags",
                hint="give them in a group that has only --role, --names, --pin or rules on trusted.*",
            )
        return group

    @property
    def forgeable(self) -> bool:
        """Whether a node may get in by lying about itself."""
        return any(rule.path[0] == "facts" for rule in self.rules)

    def includes(self, node: str, known: Mapping[str, Json]) -> bool:
        return node in self.pins or (bool(self.rules) and all(rule.holds(known) for rule in self.rules))


def read_settings(fields: Document) -> dict[tuple[str, ...], Json]:
    """What a group or an external classifier sets, flattened so that merging is by key."""
    settings: dict[tuple[str, ...], Json] = {}
    if environment := fields.optional("environment", str):
        _check_names("an environment", r"\w+", [environment])
        settings["environment",] = environment
    if (allowed := fields.optional("agent_environment", bool)) is not None:
        settings["agent_environment",] = allowed
    listed = isinstance(fields.raw("classes"), list)
    classes = dict.fromkeys(fields.strings("classes")) if listed else fields.mapping("classes")
    for written in classes:
        name, given = str(written).removeprefix("::").lower(), Document(classes, "classes").mapping(written)
        _check_names("a class", _CLASS_NAME, [name])
        _check_names("a parameter", r"\w+", given)
        settings["classes", name] = True
        settings |= {("classes", name, key): value for key, value in given.items()}
    _check_names("a parameter", r"(?!(facts|trusted|server_facts)$)[\w.-]+", fields.mapping("parameters"))
    return settings | {("parameters", key): value for key, value in fields.mapping("parameters").items()}


def merge(groups: Sequence[Group]) -> dict[tuple[str, ...], Json]:
    """Two groups of equal priority that disagree are an error, as either choice might be the wrong one."""
    winners: dict[tuple[str, ...], Group] = {}
    for group in sorted(groups, key=lambda group: -group.priority):
        for key, value in group.settings.items():
            winner = winners.setdefault(key, group)
            if winner.priority == group.priority and repr(winner.settings[key]) != repr(value):
                raise CodeError(
                    f"the groups {winner.name} and {group.name} disagree on {'.'.join(key)}",
                    hint="give one of them a higher --priority",
                )
    return {key: group.settings[key] for key, group in winners.items()}


def classification(
    settings: Mapping[tuple[str, ...], Json], default_environment: str, groups: Sequence[Group]
) -> Classification:
    classes: dict[str, dict[str, Json]] = {}
    parameters: dict[str, Json] = {}
    for key, value in settings.items():
        match key:
            case ("classes", name):
                classes.setdefault(name, {})
            case ("classes", name, parameter):
                classes.setdefault(name, {})[parameter] = value
            case ("parameters", name):
                parameters[name] = value
    environment = settings.get(("environment",), default_environment)
    allowed = settings.get(("agent_environment",), False)
    names = [group.name for group in groups]
    lists = ChefLists.joined(
        [group.chef for group in sorted(groups, key=lambda group: (group.priority, group.name))]
    )
    playbook, chef = settings.get(("playbook",)), assignment(settings, lists)
    return Classification(environment, allowed, classes, parameters, names, playbook, chef, lists.data_bags)


def _check_names(what: str, pattern: str, names: Iterable[object]) -> None:
    for name in names:
        if not (isinstance(name, str) and re.fullmatch(pattern, name, re.ASCII)):
            raise FormatError(f"{name!r} cannot be the name of {what}")
