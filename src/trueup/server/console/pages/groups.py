"""Node groups."""

from __future__ import annotations

from trueup.server.console import search, standings
from trueup.server.console.search import Search
from trueup.server.console.visit import Action, Page, Question, Visit


async def groups(visit: Visit) -> dict[str, object]:
    return {"groups": visit.excerpt(await visit.items("GET /groups"))}


async def group(visit: Visit) -> dict[str, object]:
    definition, fleet = await visit.api("GET /groups/{name}"), await standings.of_fleet(visit.parts)
    found = await search.find(
        visit.parts.store, Search([], [], [visit.name]), [each.node.name for each in fleet]
    )
    members = [each for each in fleet if each.node.name in found.names]
    return {"group": definition, "members": visit.excerpt(members), "found": found}


async def _ask_to_pin(visit: Visit) -> Question:
    await visit.api("GET /groups/{name}")
    return Question(
        f"Pin nodes to {visit.name}",
        "They become members whatever the rules say, and get what the group gives at their next run.",
        inputs={"nodes": "Names of nodes, separated by spaces"},
    )


async def _ask_to_unpin(visit: Visit) -> Question:
    await visit.api("GET /groups/{name}")
    return Question(
        f"Unpin a node from {visit.name}?",
        "It stays a member only if the group's rules hold for it.",
        {"Node": visit.text("node")},
        {"nodes": visit.text("node")},
    )


async def _ask_to_delete(visit: Visit) -> Question:
    await visit.api("GET /groups/{name}")
    return Question(
        f"Delete the group {visit.name}?",
        "Its members lose what it gives them at their next run, and may move to another environment.",
    )


PAGES = [Page("/groups", "groups", groups), Page("/groups/{name}", "group", group)]
ACTIONS = [
    Action(
        "/groups/{name}/pin",
        "POST /groups/{name}/pins",
        "Pin",
        _ask_to_pin,
        "/groups/{name}",
        "The nodes are pinned.",
        destructive=False,
        fields=lambda form: {"add": form.get("nodes", "").replace(",", " ").split()},
    ),
    Action(
        "/groups/{name}/unpin",
        "POST /groups/{name}/pins",
        "Unpin",
        _ask_to_unpin,
        "/groups/{name}",
        "The node is unpinned.",
        fields=lambda form: {"remove": [form.get("nodes", "")]},
    ),
    Action(
        "/groups/{name}/delete",
        "DELETE /groups/{name}",
        "Delete group",
        _ask_to_delete,
        "/groups",
        "The group is deleted.",
    ),
]
