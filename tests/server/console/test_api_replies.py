"""The API's replies for a fleet that has some of everything."""

import pytest

from trueup.model.diagnostics import TrueupError
from trueup.server.client import MAX_PAGE_SIZE
from trueup.server.web.api.endpoints import ENDPOINTS

JSON_TYPES = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": list,
    "object": dict,
}
READS = {endpoint.path: endpoint for endpoint in ENDPOINTS if endpoint.method == "GET"}
LISTS = [path[1:] for path, endpoint in READS.items() if "cursor" in endpoint.fields]


def check(value, schema, place):
    if "enum" in schema:
        assert value in schema["enum"], place
        return
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if value is None:
        assert "null" in kinds, place
        return
    assert isinstance(value, JSON_TYPES[kinds[0]]), place
    for item in value if "items" in schema else ():
        check(item, schema["items"], place)
    if "properties" in schema:
        assert schema.get("additionalProperties") or value.keys() == schema["properties"].keys(), place
        for key, inner in schema["properties"].items():
            check(value[key], inner, f"{place}.{key}")


@pytest.fixture(scope="module")
def server(invented):
    for name in ("paged1", "paged2"):
        invented.server.api("POST", "tokens")
        invented.server.api("PUT", "operators", name)
    return invented.server


def test_replies_have_the_described_keys_and_no_others(server):
    for path, endpoint in READS.items():
        kind, *rest = path[1:].split("/")
        if rest:
            shown = next(item for item in server.items(kind, limit=20) if item.get("catalog_at", True))
            rest[0] = shown.get("id") or shown["name"]
        reply = server.api("GET", kind, *rest)
        assert reply.get("items", reply), path
        check(reply, endpoint.reply, path)


@pytest.mark.parametrize("name", LISTS)
def test_pages_hold_each_item_once_and_in_order(server, name):
    def identities(items):
        return [item.get("id") or item.get("name") or item["environment"] for item in items]

    paged, cursor = [], None
    for size in (1, 1, 2, 3, 5, MAX_PAGE_SIZE):
        page = server.api("GET", name, limit=size, cursor=cursor)
        paged, cursor = paged + page["items"], page["next"]
        if cursor is None:
            break
        assert len(page["items"]) == size
    assert identities(paged) == identities(server.items(name))


def test_what_is_added_meanwhile_shifts_no_page(server):
    newest, first = server.items("audit", limit=2), server.api("GET", "audit", limit=1)
    server.api("POST", "tokens")
    assert server.api("GET", "audit", limit=1, cursor=first["next"])["items"] == newest[1:]


@pytest.mark.parametrize("wrong", [{"cursor": "?"}, {"cursor": "é"}, {"limit": 0}, {"state": "lost"}])
def test_a_wrong_parameter_is_named(server, wrong):
    with pytest.raises(TrueupError, match=f"'{next(iter(wrong))}' should be"):
        server.api("GET", "certificates", **wrong)


def test_a_change_is_audited_under_its_declared_name_unless_it_is_refused(server):
    server.api("PUT", "operators", "audited", role="operator")
    server.api("DELETE", "operators", "audited")
    with pytest.raises(TrueupError, match="no operator"):
        server.api("DELETE", "operators", "audited")
    entries = [(entry["action"], entry["detail"]) for entry in server.items("audit", subject="audited")]
    assert entries == [("remove operator", ""), ("set operator", "as operator")]
    protected = [entry for entry in server.items("audit") if entry["action"] == "protect environment"]
    assert protected[0]["detail"].startswith("canary ")
