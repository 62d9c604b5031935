"""Node groups. Changing one decides what runs as root on its members, so that is for admins."""

from __future__ import annotations

from functools import partial

from trueup.model.values import Json
from trueup.server.classification.groups import Group
from trueup.server.operators import Role
from trueup.server.store import groups
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape
from trueup.server.web.api.paging import by_name, listing


async def list_groups(call: Call) -> Json:
    """Every group."""
    return by_name(call, await call.parts.store.read(groups.load), _describe)


async def show_group(call: Call) -> Json:
    """One group."""
    return _describe(call.name, await call.parts.store.read(groups.get, call.name))


async def set_group(call: Call) -> Json:
    """Create a group, or replace all of its definition."""
    definition = call.fields | {"pins": _certnames(call, "pins")}
    described = _describe(call.name, definition)
    await call.change("set group", partial(groups.put, name=call.name, definition=definition))
    return described


async def change_pins(call: Call) -> Json:
    """Pin nodes to a group, or unpin them."""
    pinned, unpinned = _certnames(call, "add"), _certnames(call, "remove")
    detail = ", ".join([*(f"pinned {node}" for node in pinned), *(f"unpinned {node}" for node in unpinned)])
    change = partial(_change_pins, name=call.name, pinned=pinned, unpinned=unpinned)
    return await call.change("change pins", change, detail=detail)


async def remove_group(call: Call) -> Json:
    """Delete a group."""
    await call.change("remove group", partial(groups.remove, name=call.name))
    return {}


def _certnames(call: Call, key: str) -> list[str]:
    """They have no capitals, so a pin with one would never hold."""
    return [name.lower() for name in call.fields.get(key, [])]


def _change_pins(transaction: Transaction, name: str, pinned: list[str], unpinned: list[str]) -> Json:
    transaction.lock("groups")
    definition = groups.get(transaction, name)
    definition["pins"] = sorted({*definition.get("pins", []), *pinned} - {*unpinned})
    groups.put(transaction, name, definition)
    return _describe(name, definition)


def _describe(name: str, definition: Json) -> Json:
    """Raises FormatError if the definition is wrong."""
    forgeable = Group.from_wire(name, definition).forgeable
    unset = {"rules": [], "pins": [], "priority": 0, "environment": None, "agent_environment": None}
    return {
        "name": name,
        **unset,
        "classes": {},
        "parameters": {},
        "playbook": None,
        "run_list": [],
        "chef_environment": None,
        "attributes": {},
        "data_bags": [],
        "shared_attributes": [],
        **definition,
        "forgeable": forgeable,
    }


_FIELDS = {
    "rules": Field(list, "A node is a member if there are rules and all of them hold"),
    "pins": Field(list, "Names of nodes that are members whatever the rules say"),
    "priority": Field(int, "Where two groups set the same thing, the higher wins"),
    "environment": Field(str, "The environment of the members"),
    "agent_environment": Field(bool, "Whether a member may ask for an environment of its own"),
    "classes": Field(dict, "Classes to declare, each with an object of its parameters"),
    "parameters": Field(dict, "Top-scope variables"),
    "playbook": Field(
        str, "A playbook for trueup agents to run, within the environment's `playbooks` folder"
    ),
    "run_list": Field(list, "Chef's roles and recipes for trueup agents to run, such as `role[web]`"),
    "chef_environment": Field(str, "The members' Chef environment"),
    "attributes": Field(dict, "Chef attributes, at the normal level"),
    "data_bags": Field(list, "Names of the data bags that members may read, with `*` and `?` as wildcards"),
    "shared_attributes": Field(list, "Paths, with dots, of the members' attributes that a search may find"),
}
_PIN_FIELDS = {"add": Field(list, "Names of nodes to pin"), "remove": Field(list, "Names of nodes to unpin")}
_GROUP = shape(
    name="string",
    rules=list_of("string"),
    pins=list_of("string"),
    priority="integer",
    environment="string?",
    agent_environment="boolean?",
    classes="object",
    parameters="object",
    playbook="string?",
    run_list=list_of("string"),
    chef_environment="string?",
    attributes="object",
    data_bags=list_of("string"),
    shared_attributes=list_of("string"),
    forgeable="boolean",
)

ENDPOINTS = [
    listing("/groups", Role.VIEWER, list_groups, _GROUP),
    Endpoint("GET", "/groups/{name}", Role.VIEWER, show_group, _GROUP),
    Endpoint("PUT", "/groups/{name}", Role.ADMIN, set_group, _GROUP, _FIELDS),
    Endpoint("POST", "/groups/{name}/pins", Role.ADMIN, change_pins, _GROUP, _PIN_FIELDS),
    Endpoint("DELETE", "/groups/{name}", Role.ADMIN, remove_group, shape()),
]
