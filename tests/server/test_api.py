import json
import re

import pytest

from tests.server.route_table import routes
from tools.server_rig import Node
from tools.testbed import PROJECT
from trueup.model.diagnostics import TrueupError
from trueup.server.operators import Role
from trueup.server.web.api.endpoints import ENDPOINTS
from trueup.server.web.app import make_app

POSTS_OF_VIEWERS = ("/query", "/convergence", "/console/links")  # none changes the fleet


def bearer(server, role):
    return {
        "Authorization": f"Bearer {server.api('PUT', 'operators', f'test-{role}', role=str(role))['token']}"
    }


def test_each_endpoint_needs_its_role_and_a_nodes_certificate_opens_none(site):
    node, tokens = site.node(), {role: bearer(site.server, role) for role in Role}
    for endpoint in ENDPOINTS:
        # A field that none takes stops the request right after the check of the role.
        method, url, body = endpoint.method, endpoint.url.replace("{name}", "x") + "?no=1", '{"no": 1}'
        assert node.request(method, url, body).status == 401
        assert node.request(method, url, body, {"Authorization": "Bearer tuo1.guess"}).status == 401
        for role, headers in tokens.items():
            assert node.request(method, url, body, headers).status == (400 if role >= endpoint.role else 403)
        assert endpoint.method == "GET" or endpoint.path in POSTS_OF_VIEWERS or endpoint.role > Role.VIEWER
    assert node.request("GET", "/metrics").status == 401


def test_an_operators_token_opens_nothing_of_a_nodes(server):
    reply = Node(server, "a.auto").catalog(headers=bearer(server, Role.ADMIN))
    assert reply.status == 403


def test_a_remote_operator_works_until_the_token_is_withdrawn(server, trueup, tmp_path):
    token = trueup("operators", "add", "ada@example.com", "--role", "operator").strip()
    remote = ["--api", server.address, "--api-token", token, "--api-ca", server.ca_file]
    assert trueup("ca", "token", *remote, state_dir=tmp_path).startswith("tu1.")
    assert "ada@example.com: POST /api/v1/tokens" in server.log
    assert "needs the role admin" in trueup("operators", "list", *remote, status=1)
    assert "cannot trust" in trueup("nodes", *remote[:4], status=1)
    assert token not in trueup("operators", "list", "--json") + server.log
    trueup("operators", "remove", "ada@example.com")
    assert "withdrawn" in trueup("nodes", *remote, status=1)


def test_commands_say_when_no_server_runs(trueup, tmp_path):
    assert "no server is running" in trueup("nodes", state_dir=tmp_path, status=1)


@pytest.mark.parametrize(
    ("method", "path", "fields"),
    [
        ("POST", ["tokens"], {"ttl": "soon"}),
        ("POST", ["tokens"], {"ttl": 10**30}),
        ("POST", ["tokens"], {"replace": True}),
        ("GET", ["reports"], {"limit": "-1"}),
        ("PUT", ["operators", "x"], {"role": "king"}),
        ("PUT", ["groups", "x"], {"pins": [1]}),
        ("PUT", ["groups", "x"], {"priority": True}),
        ("PUT", ["groups", "x"], {"priority": -(10**30)}),
        ("PUT", ["groups", "x"], {"classes": {"a": 1}}),
        ("GET", ["nodes", "a\0b"], {}),
        ("DELETE", ["nodes", "a\0b"], {}),
        ("DELETE", ["certificates", "a\0b"], {}),
    ],
)
def test_bad_input_gets_a_reason(server, method, path, fields):
    with pytest.raises(TrueupError) as refusal:
        server.api(method, *path, **fields)
    assert not re.search("internal|makes sense", str(refusal.value))


def test_a_pin_holds_however_the_name_is_capitalised(site):
    node, api = site.node(), site.server.api
    api("PUT", "groups", "capitals", pins=[node.name.upper()])
    node.catalog()
    assert "capitals" in api("GET", "nodes", node.name, "classification")["groups"]
    assert api("POST", "groups", "capitals", "pins", remove=[node.name.title()])["pins"] == []


def test_the_description_is_the_published_one(server):
    """The file is the promise. After `python -m tools.api_reference`, its diff may only add."""
    published = json.loads((PROJECT / "docs/reference/openapi.json").read_text())
    assert Node(server, "reader").request("GET", "/api/v1/openapi.json").json() == published


def test_no_route_outside_the_description_comes_or_goes_unnoticed():
    """Agents of earlier releases, and other people's tools, use these."""
    described = {endpoint.url for endpoint in ENDPOINTS}
    found = {
        f"{path} {method}" for method, path in routes(make_app) if path not in described and method != "HEAD"
    }
    assert sorted(found) == (PROJECT / "tests/server/routes.txt").read_text().splitlines()


def test_health_needs_no_credentials(server):
    anyone = Node(server, "balancer")
    for path in ("/health/live", "/health/ready", "/status/v1/simple", "/status/v1/simple/server"):
        assert anyone.request("GET", path)[::2] == (200, b"running")
