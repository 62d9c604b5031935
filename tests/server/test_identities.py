"""Every route meets every wrong identity. The routes are the routers' own, so a new one is covered too."""

import copy
from datetime import UTC, datetime, timedelta

import pytest

from tests.server.route_table import routes, url
from tools.console_client import Visitor
from tools.invented_fleet import writing
from tools.server_rig import Node, Server
from trueup.operations.local_fleet import LocalFleet
from trueup.pki.authority import Authority, Grant
from trueup.pki.certificates import common_name, to_pem
from trueup.server.ca import authority
from trueup.server.console.app import make_console
from trueup.server.console.protection import SESSION_COOKIE
from trueup.server.web import webhook
from trueup.server.web.app import make_app

OPEN = {
    "/api/v1/openapi.json",
    "/health/live",
    "/health/ready",
    "/status/v1/simple",
    "/status/v1/simple/{service}",
    "/puppet-ca/v1/certificate/ca",
    "/puppet-ca/v1/certificate/{name}",
    "/puppet-ca/v1/certificate_request/{name}",
    "/puppet-ca/v1/certificate_revocation_list/ca",
}
OPEN_IN_THE_CONSOLE = {"/login", "/static/{name}"}
FOR_NODES = ("/puppet/", "/puppet-ca/", "/internal/")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def guarded(*, for_nodes):
    return [
        (method, path)
        for method, path in routes(make_app)
        if path not in {*OPEN, webhook.PATH} and path.startswith(FOR_NODES) == for_nodes
    ]


def statuses(node, some_routes, headers=None):
    """The routes by what they answered, so that a failure names the odd one."""
    found = {}
    for method, path in some_routes:
        found.setdefault(node.request(method, url(path), headers=headers).status, []).append((method, path))
    return found


def certified(server, signer, name, days_ago=0):
    node, start = Node(server, name), datetime.now(UTC) - timedelta(days=days_ago)
    node.certificate = to_pem(signer.issue(Grant(name, node.key.public_key()), start, timedelta(days=1)))
    return node


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("identities")
    with LocalFleet(root) as fleet:
        own = Server(fleet, root / "code", "--workers", "1")
        yield own
        assert "Traceback" not in own.log


@pytest.fixture(scope="module")
def secrets(server):
    admin, withdrawn = (server.api("PUT", "operators", name, role="admin")["token"] for name in "ab")
    ended = Visitor(server).signed_in(withdrawn).cookies[SESSION_COOKIE]
    server.api("DELETE", "operators", "b")
    return {
        "admin": admin,
        "withdrawn": withdrawn,
        "session": Visitor(server).signed_in(admin).cookies[SESSION_COOKIE],
        "ended session": ended,
        "link": server.console_link().partition("#")[2],
        "enrolment": server.api("POST", "tokens")["token"],
    }


def test_a_nodes_routes_open_only_to_its_valid_certificate(server, secrets):
    every, revoked, nobody = guarded(for_nodes=True), server.node("victim"), Node(server, "victim")
    claims = {"X-Client-Verify": "SUCCESS", "X-Client-DN": "CN=victim"}  # as a proxy tells Puppet Server
    for headers in (
        {},
        claims,
        bearer(secrets["admin"]),
        {"Cookie": f"{SESSION_COOKIE}={secrets['session']}"},
    ):
        assert statuses(nobody, every, headers) == {403: every}
    personal = [(method, path) for method, path in every if "{node}" in path]
    assert ("PUT", "/puppet/v3/report/{node}") in personal
    assert statuses(server.node("neighbour"), personal, claims) == {403: personal}
    assert revoked.report().status == 200
    server.api("POST", "certificates", "victim", "revoke")
    assert statuses(revoked, every) == {403: every}


def test_an_operators_routes_open_to_no_other_secret_or_certificate(server, secrets):
    every, node = guarded(for_nodes=False), server.node("curious")
    assert ("POST", "/pdb/query/v4") in every
    wrong = [secret for kind, secret in secrets.items() if kind != "admin"]
    for headers in (
        {"Cookie": f"{SESSION_COOKIE}={secrets['session']}"},
        {"X-Authentication": secrets["withdrawn"]},
        *map(bearer, ["", *wrong]),
    ):
        assert statuses(node, every, headers) == {401: every}


def test_an_expired_or_foreign_certificate_ends_with_the_handshake(server):
    with writing(server) as transaction:
        own = authority.load(transaction)
    lookalike = Authority.create(common_name(own.certificate.subject), datetime.now(UTC), timedelta(days=1))
    assert certified(server, own, "timely").report().status == 200
    for node in (certified(server, own, "late", days_ago=2), certified(server, lookalike, "foreign")):
        with pytest.raises(OSError):
            node.request("GET", "/health/live")


def test_the_consoles_routes_open_only_to_a_live_session(server, secrets):
    every = [(method, path) for method, path in routes(make_console) if path not in OPEN_IN_THE_CONSOLE]
    assert ("POST", "/logout") in every
    console = copy.copy(server)
    console.address = Visitor(server).address
    stranger = server.node("stranger").at(console)
    for kind in ("admin", "link", "ended session"):
        headers = {"Cookie": f"{SESSION_COOKIE}={secrets[kind]}", **bearer(secrets["admin"])}
        assert statuses(stranger, every, headers) == {303: every}
    assert (
        stranger.request("GET", "/", headers={"Cookie": f"{SESSION_COOKIE}={secrets['session']}"}).status
        == 200
    )
