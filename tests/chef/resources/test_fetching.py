"""Downloads, requests, archives and git, from a server and a repository of the test's own."""

import hashlib
import http.server
import io
import shutil
import socket
import subprocess
import tarfile
import threading
import zipfile

import pytest


@pytest.fixture
def web():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.headers["If-None-Match"] == "v1"
            status = 404 if self.path != "/a" else 304 if known else 200
            server.seen.append((status, self.headers["X-Token"]))
            self.send_response(status)
            self.send_header("ETag", "v1")
            self.end_headers()
            self.wfile.write(b"" if known else b"served")

        def do_POST(self):
            server.seen.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_is_repeated_only_when_the_file_is_not_what_was_served(kitchen, web):
    recipe = f"""remote_file("#{{DIR}}/a") {{ source '{web.url}/a'; headers 'X-Token' => 't' }}"""
    kitchen.converge(recipe)
    (kitchen.dir / "a").write_text("tampered")
    kitchen.run(recipe)
    assert (kitchen.read("a"), web.seen[-3:]) == ("served", [(200, "t"), (304, "t"), (200, "t")])


def test_a_checksum_spares_the_request_and_refuses_other_content(kitchen, web):
    recipe = f"""remote_file("#{{DIR}}/a") {{ source %w({web.url}/no {web.url}/a); checksum 'SUM' }}"""
    assert "checksum" in kitchen.failure(recipe.replace("SUM", "0" * 64))
    assert not (kitchen.dir / "a").exists()
    web.seen.clear()
    kitchen.converge(recipe.replace("SUM", hashlib.sha256(b"served").hexdigest()))
    assert [status for status, _ in web.seen] == [404, 200] * 2  # for noop and the first run


def test_a_download_goes_through_the_proxy_that_a_recipe_names(kitchen, web):
    recipe = f"""
        ENV.update('http_proxy' => '{web.url}', 'no_proxy' => '')
        remote_file("#{{DIR}}/a") {{ source '{web.url}/a' }}"""
    assert "404" in kitchen.failure(recipe)  # a proxy is sent the whole URL, which this server does not know


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as bundle:
            for name, content in members.items():
                bundle.writestr(name, content)
        return
    with tarfile.open(path, "w:gz") as bundle:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            bundle.addfile(member, io.BytesIO(content))


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_an_archive_is_unpacked_again_only_if_asked(kitchen, name):
    pack(kitchen.dir / name, {"top/sub/a": b"packed"})
    recipe = f"""archive_file("#{{DIR}}/{name}") {{ destination "#{{DIR}}/to"; strip_components 1; MORE }}"""
    kitchen.converge(recipe.replace("MORE", ""))
    (kitchen.dir / "to/sub/a").write_text("edited since")
    assert kitchen.run(recipe.replace("MORE", "")).status == "unchanged"
    kitchen.converge(recipe.replace("MORE", "overwrite :auto"))
    assert kitchen.read("to/sub/a") == "packed"


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_an_archive_cannot_write_outside_its_destination(kitchen, name):
    pack(kitchen.dir / name, {"../out": b"x"})
    assert "outside" in kitchen.failure(
        f"""archive_file("#{{DIR}}/{name}") {{ destination "#{{DIR}}/to" }}"""
    )
    assert [path.name for path in kitchen.dir.iterdir()] == [name]


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_a_damaged_archive_leaves_no_destination_that_would_pass_for_done(kitchen, name):
    archive = kitchen.dir / name
    pack(archive, {"a": b"packed" * 50})
    whole = archive.read_bytes()
    archive.write_bytes(whole[:40] + bytes(20) + whole[60:])
    recipe = f"""archive_file("#{{DIR}}/{name}") {{ destination "#{{DIR}}/to" }}"""
    kitchen.failure(recipe)
    archive.write_bytes(whole)
    kitchen.converge(recipe)
    assert kitchen.read("to/a") == "packed" * 50


def test_net_http_reads_under_noop_and_writes_only_in_a_real_run(kitchen, web):
    recipe = f"""require 'net/http'
        found = Net::HTTP.get_response(URI('{web.url}/a'))
        lost = Net::HTTP.start('127.0.0.1', {web.server_port}) {{ |http| http.get('/b', 'X-Token' => 't') }}
        puts [found.class, found['etag'], found.body, lost.is_a?(Net::HTTPClientError), lost.code].inspect
        Net::HTTP.post_form(URI('{web.url}/a'), 'a' => 'é')
        http_request('words') {{ url '{web.url}/a'; action :post }}"""
    assert '[Net::HTTPOK, "v1", "served", true, "404"]' in kitchen.printed(recipe, noop=True)
    assert web.seen == [(200, None), (404, "t")]
    assert kitchen.run(recipe).status == "changed"
    assert web.seen[4:] == [b"a=%C3%A9", b"words"]


def test_a_refusal_is_the_error_that_ruby_has_for_it(kitchen, web):
    recipe = f"""require 'open-uri'
        puts URI.open('{web.url}/a').read
        lost = URI('{web.url}/b')
        [-> {{ Net::HTTP.get_response(lost).value }}, -> {{ Chef::HTTP.new(lost).get('') }}].each do |ask|
          ask.call
        rescue Net::HTTPServerException => error
          puts [error.class, error.response.class].inspect
        end"""
    assert kitchen.printed(recipe) == ["served", *["[Net::HTTPClientException, Net::HTTPNotFound]"] * 2]


def test_a_socket_tells_whether_a_port_is_open(kitchen, web):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        recipe = f"""[{web.server_port}, {closed.getsockname()[1]}].each do |port|
            puts((TCPSocket.open('127.0.0.1', port) {{ 'open' }} rescue $!.class))
        end"""
        assert kitchen.printed(recipe) == ["open", "Errno::ECONNREFUSED"]
    assert "TCPSocket#puts" in kitchen.failure(f"TCPSocket.new('127.0.0.1', {web.server_port}).puts 'a'")


def test_a_checkout_follows_its_revision(kitchen):
    def commit(text):
        (kitchen.dir / "origin/a").write_text(text)
        git = "git -c user.name=a -c user.email=a@test"
        script = f"git init -qb main; git add a; {git} commit -qm {text}; git tag {text}"
        subprocess.run(["sh", "-ec", script], cwd=kitchen.dir / "origin", check=True, capture_output=True)

    (kitchen.dir / "origin").mkdir()
    recipe = """git("#{DIR}/copy") { repository "#{DIR}/origin"; additional_remotes 'b' => '/b'; %s }"""
    for text, more, wanted in [("one", "", "one"), ("two", "", "two"), ("three", "revision 'one'", "one")]:
        commit(text)
        kitchen.converge(recipe % more)
        assert kitchen.read("copy/a") == wanted
    assert kitchen.run(recipe % "action :checkout").status == "unchanged"
    subprocess.run(["git", "branch", "two", "main"], cwd=kitchen.dir / "origin", check=True)
    kitchen.converge(recipe % "revision 'two'")
    assert kitchen.read("copy/a") == "two"  # the tag, and not the branch of that name
    assert "without 'origin/'" in kitchen.failure(recipe % "revision 'origin/main'")


@pytest.mark.parametrize(("options", "mode"), [(":time", 0o640), (":permissions", 0o666)])
def test_a_zip_file_has_its_way_with_modes_only_if_asked(kitchen, options, mode):
    member = zipfile.ZipInfo("a")
    member.external_attr = 0o666 << 16
    pack(kitchen.dir / "a.zip", {member: b"x"})
    kitchen.converge(
        f"""archive_file("#{{DIR}}/a.zip") {{ destination "#{{DIR}}/to"; umask '027'; options {options} }}"""
    )
    assert kitchen.mode("to/a") == mode


def test_a_failed_download_does_not_show_the_password_in_its_url(kitchen, web):
    url = web.url.replace("//", "//me:hunter2@")
    assert "hunter2" not in kitchen.failure(f"""remote_file("#{{DIR}}/a") {{ source '{url}/b' }}""")


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_folders_that_are_there_keep_their_modes_and_links(kitchen, name):
    for folder in ("from/bin", "from/private", "to/usr", "to/private"):
        (kitchen.dir / folder).mkdir(parents=True)
    (kitchen.dir / "from/bin/a").write_text("packed")
    (kitchen.dir / "from/private").chmod(0o755)
    (kitchen.dir / "to/private").chmod(0o700)
    (kitchen.dir / "to/bin").symlink_to("usr")
    shutil.make_archive(str(kitchen.dir / "a"), name[2:], kitchen.dir / "from")
    kitchen.converge(f"""archive_file("#{{DIR}}/{name}") {{ destination "#{{DIR}}/to"; overwrite :auto }}""")
    assert (kitchen.read("to/usr/a"), kitchen.mode("to/private")) == ("packed", 0o700)
