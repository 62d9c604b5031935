"""A few rows to query, with no database."""

from trueup.server.query.fields import Entity, Kind
from trueup.server.query.selection import Selector, parse

INVENTORY = [
    {
        "certname": "web1",
        "timestamp": "2030-01-01T00:00:00.000Z",
        "facts": {"role": "web", "cpus": 2, "a.b": [1]},
    },
    {"certname": "web2", "timestamp": "2030-01-02T00:00:00.000Z", "facts": {"role": "web", "cpus": 8}},
    {"certname": "db1", "timestamp": "2030-01-03T00:00:00.000Z", "facts": {"role": "db", "cpus": True}},
    {"certname": "bare", "timestamp": None, "facts": {}},
]
RESOURCES = [
    {"certname": "web2", "type": "Class", "tags": ["class", "nginx"], "parameters": {"port": 80}},
    {"certname": "db1", "type": "File", "tags": ["file"], "parameters": {}},
]
ENTITIES = {
    "inventory": Entity(
        "inventory", tuple(INVENTORY[0]), lambda _: iter(INVENTORY), {"timestamp": Kind.TIME}
    ),
    "resources": Entity(
        "resources", tuple(RESOURCES[0]), lambda _: iter(RESOURCES), {"tags": Kind.TAGS}, {"tag": "tags"}
    ),
}


def select(query):
    return Selector(ENTITIES).select(parse(query))
