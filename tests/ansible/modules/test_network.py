"""get_url, uri, wait_for and git, against a server and a repository of the test's own."""

import hashlib
import json
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

BODY = b"payload"
DIGEST = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        echo = {"method": self.command, "body": sent, "login": self.headers["Authorization"]}
        status, headers, body = {
            "/file": (304, {}, b"") if "If-Modified-Since" in self.headers else (200, {}, BODY),
            "/sums": (200, {}, f"00  other\n{DIGEST} *file\n".encode()),
            "/short": (200, {"Content-Length": "99"}, BODY),
            "/moved": (302, {"Location": "/echo"}, b""),
            "/echo": (200, {"Content-Type": "application/json", "Failed": "yes"}, json.dumps(echo).encode()),
        }.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_a_download_is_verified_and_not_repeated(call, site, tmp_path):
    arguments = {"url": f"{site}/file", "dest": tmp_path, "checksum": f"sha256:{site}/sums", "mode": "0600"}
    assert call("get_url", arguments, check=True).result["changed"]
    assert not (tmp_path / "file").exists()
    assert [call("get_url", arguments).result["changed"] for _ in range(2)] == [True, False]
    assert (tmp_path / "file").read_bytes() == BODY
    assert call("get_url", {"url": f"{site}/file", "dest": tmp_path / "file"}).result["status_code"] == 304


@pytest.mark.parametrize(
    ("page", "checksum", "complaint"),
    [("file", "sha256:00", "checksum is"), ("short", "", "92 bytes early"), ("gone", "", "answered 404")],
)
def test_a_bad_download_leaves_the_old_file(call, site, tmp_path, page, checksum, complaint):
    (tmp_path / "f").write_text("old")
    result = call("get_url", {"url": f"{site}/{page}", "dest": tmp_path / "f", "checksum": checksum}).result
    assert complaint in result["msg"]
    assert (tmp_path / "f").read_text() == "old"


def test_a_request_and_its_answer(call, site):
    login = {"user": "me", "password": "secret", "force_basic_auth": True}
    result = call(
        "uri", {"url": f"{site}/echo", "method": "post", "body": {"a": 1}, "body_format": "json", **login}
    ).result
    assert result["json"] == {"method": "POST", "body": '{"a": 1}', "login": "Basic bWU6c2VjcmV0"}
    assert (result["changed"], result["content_type"], "failed" in result) == (
        False,
        "application/json",
        False,
    )

    redirected = call("uri", {"url": f"{site}/moved", **login}).result
    assert (redirected["redirected"], redirected["json"]["login"]) == (True, None)
    assert (
        call("uri", {"url": f"{site}/moved", "method": "POST", "status_code": "302"}).result["location"]
        == f"{site}/echo"
    )
    assert call("uri", {"url": f"{site}/gone"}).result.items() >= {"failed": True, "status": 404}.items()
    assert call("uri", {"url": site}, check=True).result["skipped"]


def test_ports(call):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        assert call("uri", {"url": f"http://127.0.0.1:{port}/"}).result["status"] == -1

        def is_reached(state):
            return not call("wait_for", {"port": port, "state": state, "timeout": 0}).result.get("failed")

        assert (is_reached("stopped"), is_reached("started"), is_reached("drained")) == (True, False, True)
        listener.listen()
        with socket.create_connection(("127.0.0.1", port)):
            assert (is_reached("stopped"), is_reached("started"), is_reached("drained")) == (
                False,
                True,
                False,
            )


def test_a_checkout_follows_its_version_and_keeps_local_work(call, tmp_path):
    origin, work = tmp_path / "origin", tmp_path / "work"
    origin.mkdir()

    def commit(text):
        (origin / "f").write_text(text)
        script = (
            f"git init -qb main; git add f; git -c user.name=a -c user.email=a@b commit -qm x; git tag {text}"
        )
        subprocess.run(["sh", "-ec", script], cwd=origin, check=True, capture_output=True)

    def checkout(check=False, **more):
        result = call("git", {"repo": origin, "dest": work, **more}, check=check).result
        return "failed" if result.get("failed") else result["changed"], (work / "f").read_text()

    commit("one")
    assert [checkout(), checkout()] == [(True, "one"), (False, "one")]
    commit("two")
    assert [checkout(check=True), checkout(update=False), checkout()] == [
        (True, "one"),
        (False, "one"),
        (True, "two"),
    ]
    assert checkout(version="one") == (True, "one")
    (work / "f").write_text("mine")
    assert [checkout(), checkout(force=True)] == [("failed", "mine"), (True, "two")]
    subprocess.run(["git", "branch", "old", "one"], cwd=origin, check=True)
    assert [checkout(version="old"), checkout()] == [(True, "one"), (False, "one")]
    subprocess.run(["git", "branch", "twin", "old"], cwd=origin, check=True)
    assert [checkout(version=name)[0] for name in ("twin", "twin", "old")] == [True, False, True]
    subprocess.run(["git", "branch", "-qD", "old"], cwd=origin, check=True)
    assert checkout() == ("failed", "one")
