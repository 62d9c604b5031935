import socket
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from sqlalchemy import select, update

from tools.console_client import Visitor
from tools.invented_fleet import writing
from tools.server_rig import Node, Server
from trueup.model.diagnostics import TrueupError
from trueup.pki.authority import SERVER, Authority, Grant
from trueup.pki.certificates import to_pem
from trueup.pki.keys import generate_key, key_to_pem
from trueup.server.console.app import LOGINS_A_MINUTE
from trueup.server.console.protection import SESSION_COOKIE
from trueup.server.console.sections import ACTIONS, PAGES
from trueup.server.operators import Role, token_digest
from trueup.server.store.schema import console_sessions

FORMS = [action.path.replace("{name}", "nothing") for action in ACTIONS]
REFRESH = {"X-Trueup-Refresh": "1"}


def is_signed_in(visitor, headers=None):
    return {200: True, 303: False}[visitor.get("/groups", headers).status]


def session_of(server, visitor, **changes):
    own = console_sessions.c.digest == token_digest(visitor.cookies[SESSION_COOKIE])
    with writing(server) as transaction:
        if changes:
            transaction.execute(update(console_sessions).where(own).values(changes))
        return transaction.execute(select(console_sessions).where(own)).one()


def test_without_a_login_every_page_and_form_leads_to_the_login(invented):
    node = invented.server.node("curious.example.com")
    token = invented.server.api("PUT", "operators", "script", role="admin")["token"]
    stranger = Visitor(invented.server, node.context())  # it would show its certificate, if it were asked
    stranger.cookies[SESSION_COOKIE] = token
    for path in [*(page.path.replace("{name}", "x") for page in PAGES), *FORMS, "/api/v1/nodes"]:
        reply = stranger.get(path, {"Authorization": f"Bearer {token}"})
        assert (reply.status, reply.headers["Location"][:6], reply.body) == (303, "/login", b"")
    assert {stranger.post(path, {}).headers["Location"] for path in FORMS} == {"/login"}


def test_a_session_opens_nothing_on_the_agents_port(invented, visitor):
    secret, node = visitor().cookies[SESSION_COOKIE], Node(invented.server, "nobody")
    for headers in ({"Cookie": f"{SESSION_COOKIE}={secret}"}, {"Authorization": f"Bearer {secret}"}):
        assert node.request("GET", "/api/v1/nodes", headers=headers).status == 401
        assert node.catalog(headers=headers).status == 403
        assert node.request("GET", "/nodes", headers=headers).status == 404


@pytest.mark.parametrize("role", Role)
def test_each_role_gets_its_pages_and_no_others(invented, visitor, role):
    operator = visitor(str(role))
    for name, path in invented.pages.items():
        restricted = name in ("jobs", "job", "audit", "approve", "abort", "sign")
        reply = operator.get(path)
        assert reply.status == (403 if restricted and role is Role.VIEWER else 200), path
        assert reply.headers["Cache-Control"] == "no-store"
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe" not in reply.headers["Content-Security-Policy"]
        assert role > Role.VIEWER or "…</a>" not in reply.text.replace("…</a></td>", "")  # offers no action
    token = operator.hidden_fields("/groups")["csrf"]
    for action, path in zip(ACTIONS, FORMS, strict=True):
        assert action.role > Role.VIEWER
        if role < action.role:
            for reply in (operator.get(path), operator.post(path, {"csrf": token})):
                assert (reply.status, "needs the role" in reply.text) == (403, True), path


def test_no_form_is_taken_without_its_token_and_origin(invented, visitor):
    admin, other = visitor(), visitor()
    own, foreign = (each.hidden_fields("/groups")["csrf"] for each in (admin, other))
    before = invented.server.items("audit")
    for path in [*FORMS, "/logout", "/login"]:
        token = admin.hidden_fields(path)["csrf"] if path == "/login" else own
        for fields in ({}, {"csrf": ""}, {"csrf": foreign}, {"csrf": "é"}):
            assert admin.post(path, fields).status == 403, path
        for origin in ("", "null", "https://127.0.0.1", f"http://{admin.address}"):
            assert admin.post(path, {"csrf": token}, origin).status == 403, path
    assert invented.server.items("audit") == before
    assert admin.post("/logout", {"csrf": own, "padding": "x" * 70_000}).status == 413
    assert is_signed_in(admin)


def test_the_cookie_is_guarded_and_only_its_digest_is_stored(invented):
    guest = Visitor(invented.server)
    guest.cookies[SESSION_COOKIE] = "planted"
    cookie = guest.submit("/login", token=invented.server.console_link()).headers["Set-Cookie"]
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/"} <= set(cookie.split("; "))
    secret = guest.cookies[SESSION_COOKIE]
    assert secret != "planted"
    assert secret not in repr(session_of(invented.server, guest)) + invented.server.log + guest.get("/").text


def test_a_link_works_once_and_gives_no_more_than_its_maker_has(invented, trueup):
    server = invented.server
    link = trueup("console", "--role", "viewer", state_dir=server.state_dir).strip()
    unused = Visitor(server)
    unused.cookies[SESSION_COOKIE] = link.partition("#")[2]
    assert not is_signed_in(unused)
    assert Visitor(server).signed_in(link).get("/audit").status == 403
    again = Visitor(server).submit("/login", token=link)
    assert (again.status, "used or has expired" in again.text) == (401, True)
    token = server.api("PUT", "operators", "wall", role="viewer")["token"]
    remote = ["console", "--api", server.address, "--api-token", token, "--api-ca", server.ca_file]
    assert "needs the role admin" in trueup(*remote, "--role", "admin", status=1, state_dir=server.state_dir)
    link = trueup(*remote, state_dir=server.state_dir)
    server.api("DELETE", "operators", "wall")
    assert Visitor(server).submit("/login", token=link).status == 401


def test_what_ends_a_session(invented, visitor, trueup):
    server = invented.server
    leaver, removed, replaced, idle, last = (visitor(name=f"ending{number}") for number in range(5))
    kept = dict(leaver.cookies)
    assert leaver.post("/logout", leaver.hidden_fields("/groups")).headers["Location"] == "/login"
    leaver.cookies = kept
    server.api("DELETE", "operators", "ending1")
    server.api("PUT", "operators", "ending2", role="admin")
    session_of(server, idle, idle_until=time.time() - 1)
    assert [is_signed_in(each) for each in (leaver, removed, replaced, idle, last)] == [False] * 4 + [True]
    trueup("console", "--sign-out-all", state_dir=server.state_dir)
    assert not is_signed_in(last)


def test_use_prolongs_a_session_but_not_past_its_end_and_only_a_viewers_by_refreshing(invented, visitor):
    server, soon = invented.server, time.time() + 300
    for role, by_refreshing in (("viewer", True), ("operator", False)):
        operator = visitor(role)
        session_of(server, operator, idle_until=soon, expires_at=soon + 300)
        assert is_signed_in(operator, REFRESH)
        assert (session_of(server, operator).idle_until > soon) == by_refreshing
        assert is_signed_in(operator)
        assert session_of(server, operator).idle_until == soon + 300


def test_signing_in_leads_only_to_the_consoles_own_pages(invented):
    guest, token = Visitor(invented.server), invented.server.api("PUT", "operators", "guest")["token"]
    login = guest.get("/nodes?q=a%3Db").headers["Location"]
    assert guest.submit(login, token=token).headers["Location"] == "/nodes?q=a%3Db"
    for target in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com", "/\r\nX: y"):
        assert guest.submit(f"/login?next={quote(target)}", token=token).headers["Location"] == "/"


def test_a_server_with_the_operators_own_certificate_no_nodes_and_a_guesser(fleet, tmp_path):
    now, key = datetime.now(UTC), generate_key()
    issuer = Authority.create("public CA", now, timedelta(days=2))
    certificate = issuer.issue(Grant("127.0.0.1", key.public_key(), usages=(SERVER,)), now, timedelta(days=1))
    (tmp_path / "chain.pem").write_bytes(to_pem(certificate).rstrip().replace(b"\n", b"\r\n"))
    (tmp_path / "key.pem").write_bytes(key_to_pem(key))
    files = ["--console-certificate", f"{tmp_path}/chain.pem", "--console-key", f"{tmp_path}/key.pem"]
    server = Server(fleet, None, "--services", "ca", *files)
    server.ca_file = tmp_path / "public.pem"
    server.ca_file.write_bytes(to_pem(issuer.certificate))
    admin = Visitor(server).signed_in(server.console_link())
    for page in PAGES:
        reply = admin.get(page.path.replace("{name}", "nothing"))
        assert reply.status == (404 if "{name}" in page.path else 200), page.path
        assert 'class="empty"' in reply.text or page.path == "/audit"

    guesser, link = Visitor(server), server.console_link()
    # However the guesses fall around the turn of a minute, one side has too many.
    statuses = [guesser.submit("/login", token="tuo1.guess").status for _ in range(2 * LOGINS_A_MINUTE + 1)]
    assert statuses[:LOGINS_A_MINUTE] == [401] * LOGINS_A_MINUTE
    assert 429 in statuses
    assert "guess" not in server.log
    assert link.partition("#")[2] not in server.log


def test_the_console_can_be_off_and_a_port_that_is_asked_for_must_be_free(fleet, trueup, tmp_path):
    with pytest.raises(TrueupError, match="serves no console"):
        Server(fleet, None, "--services", "ca", "--console-listen", "off").console_link()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ["--listen", "127.0.0.1:0", "--console-listen", f"127.0.0.1:{taken.getsockname()[1]}"]
        assert (
            "--console-listen chooses another"
            in fleet.run("other", "server", "--services", "ca", *flags).stderr
        )
    assert "give both" in trueup("server", "--console-key", "key.pem", status=1, state_dir=tmp_path)
