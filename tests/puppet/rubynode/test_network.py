"""Ruby's connections, to a server of the test's own on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status = {"/missing": 404, "/moved": 302}.get(self.path, 200)
        given = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        body = f"{self.command} {self.path} {self.headers.get('authorization', '-')} {given}".strip().encode()
        self.send_response(status)
        self.send_header("location", "/here")
        self.send_header("content-length", str(len(body) + (self.path == "/short")))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def port():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("Net::HTTP.get(URI(url + '/a?b=1'))", "GET /a?b=1 -"),
        ("Net::HTTP.get_response(URI(url + '/missing')).class.name", "Net::HTTPNotFound"),
        ("Net::HTTP.get(URI(url + '/short')) rescue $!.class.name", "Errno::ECONNRESET"),
        (
            "post = Net::HTTP::Post.new('/p'); post.basic_auth('a', 'b'); post.body = 'hello'\n"
            "Net::HTTP.start('127.0.0.1', port) { |http| http.request(post) }.body",
            "POST /p Basic YTpi hello",
        ),
        (
            "require 'open-uri'; URI.open(url + '/moved', http_basic_authentication: %w[a b]).read",
            "GET /here -",
        ),
        ("require 'open-uri'; URI(url + '/missing').read rescue $!.message", "404 Not Found"),
        ("TCPSocket.open('127.0.0.1', port) { 'listens' }", "listens"),
    ],
)
def test_an_exchange(site, port, code, expected):
    source = (
        f"port = {port}; url = 'http://127.0.0.1:{port}'; Facter.add(:answer) {{ setcode do\n{code}\nend }}"
    )
    site.add("lib/facter/answer.rb", source)
    assert (site.facts().get("answer"), site.said) == (expected, [])
