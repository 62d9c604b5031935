"""Finds nodes by name, fact and group: `web os.family=Debian processors.count>=8 group:canary`."""

from __future__ import annotations

import fnmatch
import glob
import json
import re
import time
from collections.abc import Collection
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, LimitError
from trueup.model.values import Json
from trueup.server.classification.groups import Group
from trueup.server.classification.rules import Rule, look_up
from trueup.server.store import fact_index, groups
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

INDEX_SECONDS = 5.0
_INDEXED_AT_ONCE = 25  # few enough not to hold up other writers
_INDEXED_IN_A_ROUND, _INDEXED_FOR_A_SEARCH = 100, 50  # so a storm of check-ins keeps the processor
_MAX_TERMS = 12
_MAX_SECONDS = 5.0
_OPERATOR = r"!=|!~|<=|>=|==?|[~<>]"
_TERM = re.compile(rf"""([^\s=!~<>]+)(?:\s*({_OPERATOR})\s*("[^"]*"|'[^']*'|\S*))?|(\S)""")


class Search(NamedTuple):
    globs: list[str]
    rules: list[Rule]
    groups: list[str]

    @classmethod
    def parse(cls, text: str) -> Search:
        search, terms = cls([], [], []), _TERM.findall(text)
        if len(terms) > _MAX_TERMS:
            raise LimitError(f"a search may have at most {_MAX_TERMS} terms")
        for word, operator, operand, stray in terms:
            if stray:
                raise FormatError(f"{stray!r} needs a fact before it", hint="such as `os.family=Debian`")
            if operator:
                root = "" if word.startswith(("facts.", "trusted.")) else "facts."
                search.rules.append(Rule.parse(f"{root}{word}{operator}{operand}"))
            elif word.startswith("group:"):
                search.groups.append(word.removeprefix("group:"))
            else:
                search.globs.append(word.lower() if {*"*?["} & {*word} else f"*{word.lower()}*")
        return search


class Found(NamedTuple):
    names: set[str]
    values: dict[str, dict[str, Json]]  # of each fact that was asked about, by node
    behind: int  # nodes whose latest facts could not yet be searched


def term_for(path: str, value: Json) -> str | None:
    """What finds the nodes that have the same value, if a search can say that."""
    text = value if isinstance(value, str) else json.dumps(value)
    if not (re.fullmatch(r"[\w:-]+(\.[\w:-]+)*", path) and re.fullmatch(r'[^"\n]{1,200}', text)):
        return None
    return f"{path}={text}" if re.fullmatch(r"[\w.:/-]+", text) else f'{path}="{glob.escape(text)}"'


async def find(store: Store, search: Search, names: Collection[str]) -> Found:
    behind = await update_index(store, _INDEXED_FOR_A_SEARCH) if search.rules or search.groups else 0
    return (await store.read(_find, search, names))._replace(behind=behind)


async def update_index(store: Store, at_most: int = _INDEXED_IN_A_ROUND) -> int:
    """Returns how many nodes are left for later."""
    behind = await store.read(fact_index.behind)
    for start in range(0, min(len(behind), at_most), _INDEXED_AT_ONCE):
        await store.write(fact_index.update, behind[start : start + _INDEXED_AT_ONCE])
    return max(0, len(behind) - at_most)


def _find(transaction: Transaction, search: Search, names: Collection[str]) -> Found:
    found, deadline = Found(set(names), {}, 0), time.monotonic() + _MAX_SECONDS
    for pattern in search.globs:
        found.names.intersection_update(fnmatch.filter(found.names, pattern))
    for rule in search.rules:
        heading = ".".join(rule.path).removeprefix("facts.")
        found.values[heading] = _narrow(transaction, rule, found.names, deadline)
    for name in search.groups:
        group = Group.from_wire(name, groups.get(transaction, name))
        members = set(found.names) if group.rules else set()
        for rule in group.rules:
            _narrow(transaction, rule, members, deadline)
        found.names.intersection_update(members | group.pins)
    return found


def _narrow(transaction: Transaction, rule: Rule, names: set[str], deadline: float) -> dict[str, Json]:
    """Leaves in `names` those for which the rule holds, and returns their values."""
    verdicts: dict[tuple[int, bytes], tuple[Json, bool]] = {}  # most values are shared by many nodes
    values, judged = {}, set()
    for node, steps, piece in fact_index.holding(transaction, rule.path):
        if node not in names:
            continue
        if (steps, piece) not in verdicts:
            if time.monotonic() > deadline:
                raise LimitError("the search takes too long", hint="use a simpler pattern, or add a name")
            value = look_up(json.loads(piece), rule.path[steps:])
            verdicts[steps, piece] = value, rule.accepts(value)
        value, holds = verdicts[steps, piece]
        judged.add(node)
        if holds:
            values[node] = value
    lacking = names - judged if rule.accepts(None) else set()
    names.intersection_update(values.keys() | lacking)
    return values
