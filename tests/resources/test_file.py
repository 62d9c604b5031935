"""What the recorded scenarios cannot show: reports, refusals, servers, and deliberate differences."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.engine.harness import Node, catalog_of, declare, events, failures, messages
from trueup.host.backups import Backups
from trueup.model import report_wire
from trueup.model.diagnostics import TrueupError
from trueup.model.files import FileQuery
from trueup.model.values import Deferred, Sensitive
from trueup.puppet.mounts import Mounts
from trueup.resources.types.file import selinux


@pytest.fixture
def node(tmp_path):
    (tmp_path / "module/files/tree").mkdir(parents=True)
    (tmp_path / "module/files/tree/a b").write_text("served\n")
    return Node(tmp_path / "state", file_server=Mounts({"site": str(tmp_path / "module")}, {}))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_text("old\n")
    return tmp_path / "file"


def kept(directory):
    backups = Backups(str(directory))
    return [backups.content(each) for each in backups.versions()]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"mode": 644}, "'mode' must be a string such as '0644' or 'u=rw,go=r', not 644"),
        ({"mode": "0888"}, "'mode' must be"),
        ({"mode": "u=z"}, "'mode' must be"),
        ({"path": "relative"}, "'path' must be an absolute path"),
        ({"content": 5}, "'content' must be a string or a Binary"),
        ({"content": "a", "source": "/b"}, "only one of"),
        ({"source": "ftp://host/a"}, "'source' must be"),
        ({"recurse": "remote"}, "needs a 'source'"),
        ({"content": "a", "checksum": "mtime"}, "cannot tell"),
        ({"mtime": "now"}, "can only be read"),
    ],
)
def test_a_wrong_attribute_is_refused(node, path, parameters, message):
    with pytest.raises(TrueupError, match=message):
        node.apply(declare("file", path, **parameters))


def test_two_spellings_of_one_path_conflict(node, path):
    with pytest.raises(TrueupError, match="same thing"):
        node.apply(declare("file", path), declare("file", "other", path=f"{path.parent}//x/../file/"))


def test_each_property_that_differs_is_an_event_and_content_has_a_diff(node, path):
    path.chmod(0o644)
    content, mode = events(node.converge(declare("file", path, content="new", mode="go-r"), diff=True))
    assert content.desired == "{sha256}" + hashlib.sha256(b"new").hexdigest()
    assert content.previous == "{sha256}" + hashlib.sha256(b"old\n").hexdigest()
    assert content.diff.splitlines()[3:] == ["-old", "+new", "\\ No newline at end of file"]
    assert mode.message == "mode changed '0644' to '0600'"


@pytest.mark.parametrize(
    ("parameters", "diff"),
    [
        ({"content": "new", "show_diff": False}, None),
        ({"content": Sensitive("new")}, None),
        ({"content": b"\0"}, "is not text"),
        ({"content": "x" * 2_000_000}, "too large"),
    ],
    ids=["switched off", "sensitive", "binary", "large"],
)
def test_some_diffs_are_withheld(node, path, parameters, diff):
    (event,) = events(node.converge(declare("file", path, **parameters), diff=True))
    assert diff in event.diff if diff else event.diff is None


def test_names_and_content_that_are_not_utf8_stay_exact_and_the_report_stays_valid(node, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9")
    path.write_bytes(b"d\xe9j\xe0\r\n")
    report = node.converge(declare("file", path, content=os.fsdecode(b"\xff\xfe vu\r\n")), diff=True)
    assert path.read_bytes() == b"\xff\xfe vu\r\n"
    assert "+\\xff\\xfe vu\r\n" in events(report)[0].diff
    assert json.loads(json.dumps(report_wire.to_wire(report)))["status"] == "changed"


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"content": "new"}, [b"old\n"]),
        ({"ensure": "absent"}, [b"old\n"]),
        ({"ensure": "directory"}, [b"old\n"]),
        ({"target": "elsewhere"}, [b"old\n"]),
        ({"content": "new", "backup": False}, []),
        ({"content": Sensitive("new")}, []),
        ({"content": Sensitive("new"), "backup": "puppet"}, [b"old\n"]),
    ],
)
def test_what_is_replaced_is_kept(node, path, parameters, expected):
    node.converge(declare("file", path, **parameters))
    assert kept(node.state_dir) == expected


def test_a_filebucket_chooses_where_and_an_unknown_one_stops_the_change(node, path, tmp_path):
    resource = declare("file", path, content="new", backup="main")
    assert "filebucket 'main'" in failures(node.apply(resource))[0]
    node.converge(resource, declare("filebucket", "main", path=str(tmp_path / "bucket")))
    assert kept(tmp_path / "bucket") == [b"old\n"]


def test_a_removed_tree_is_kept_or_copied_beside(node, tmp_path):
    tree = tmp_path / "module"
    node.converge(declare("file", tree, ensure="absent", force=True, backup=".old"))
    assert (tmp_path / "module.old/files/tree/a b").read_text() == "served\n"
    assert kept(node.state_dir) == [b"served\n"]


def test_a_validator_sees_the_staging_location_and_says_no_secret(node, path, tmp_path):
    (tmp_path / "staging").mkdir()
    check = f"case % in {tmp_path}/staging/*) ;; *) false;; esac"
    node.converge(
        declare("file", path, content="a", validate_cmd=check, staging_location=f"{tmp_path}/staging")
    )
    assert os.listdir(tmp_path / "staging") == []
    secret = declare("file", path, content=Sensitive("user\nhunter2"), validate_cmd="tail -n 1 %; false")
    assert failures(node.apply(secret)) == [
        "'validate_cmd' refused the new content: [command redacted] exited with 1"
    ]


def test_a_followed_link_is_written_through(node, path, tmp_path):
    (tmp_path / "link").symlink_to(path)
    node.converge(declare("file", tmp_path / "link", links="follow", content="new"))
    assert ((tmp_path / "link").is_symlink(), path.read_text()) == (True, "new")


def test_purging_spares_a_folder_that_holds_a_managed_file(node, tmp_path):
    managed = tmp_path / "module/files/tree/mine"
    purged = declare("file", tmp_path / "module", recurse=True, purge=True, force=True)
    node.converge(purged, declare("file", managed, content=""))
    assert os.listdir(managed.parent) == ["mine"]


@pytest.mark.parametrize("parameters", [{"purge": True}, {"mode": "0600"}])
def test_recursion_does_not_go_through_a_link_that_replaces_a_folder(node, tmp_path, parameters):
    for folder in ("source", "copy/data", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "source/data").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "copy/data/records").touch()
    (tmp_path / "elsewhere/records").touch()
    before = (tmp_path / "elsewhere/records").stat()
    source = str(tmp_path / "source")
    node.converge(declare("file", tmp_path / "copy", source=source, recurse=True, force=True, **parameters))
    assert (tmp_path / "copy/data").is_symlink()
    assert (tmp_path / "elsewhere/records").stat() == before


def test_content_that_a_link_keeps_from_being_written_gets_a_warning(node, path, tmp_path):
    (tmp_path / "link").symlink_to(path)
    report = node.apply(declare("file", tmp_path / "link", ensure="present", content="new"))
    assert [(entry.level, entry.message) for entry in report.logs] == [
        ("warning", "its content is not managed: it is a link, which ensure => present accepts")
    ]
    assert path.read_text() == "old\n"


def test_a_tree_is_mirrored_with_links(node, tmp_path):
    node.converge(declare("file", tmp_path / "mirror", target=f"{tmp_path}/module/files", recurse=True))
    assert os.readlink(tmp_path / "mirror/tree/a b") == f"{tmp_path}/module/files/tree/a b"


def test_an_unknown_owner_is_a_change_under_noop_and_a_failure_otherwise(node, path):
    resource = declare("file", path, content="new", owner="no-such-user")
    assert failures(node.apply(resource, noop=True)) == []
    assert failures(node.apply(resource)) == ["there is no user 'no-such-user'"]
    assert path.read_text() == "old\n"


def test_a_new_version_of_a_source_is_intended_and_tampering_is_drift(node, path, tmp_path):
    resource = declare(
        "file", path, source=["puppet:///modules/site/none", "puppet:///modules/site/tree/a b"]
    )
    node.converge(resource)
    path.write_text("tampered")
    assert node.apply(resource).resources[0].corrective
    (tmp_path / "module/files/tree/a b").write_text("version 2")
    assert not node.apply(resource).resources[0].corrective
    assert path.read_text() == "version 2"


def test_metadata_in_the_catalog_saves_asking_the_server(node, path, tmp_path, monkeypatch):
    server, url = node.services.file_server, "puppet:///modules/site/tree"
    catalog = catalog_of(
        declare("file", path, source=f"{url}/a b"),
        declare("file", tmp_path / "copy", source=url, recurse=True),
    )
    catalog.metadata[str(path)] = server.metadata(f"{url}/a b", FileQuery())._replace(source=f"{url}/a b")
    listing = server.listing(url, FileQuery(recurse=True))
    catalog.recursive_metadata[f"{tmp_path}/copy"] = {url: listing}
    monkeypatch.setattr(server, "metadata", None)
    monkeypatch.setattr(server, "listing", None)
    node.apply_catalog(catalog)
    assert path.read_text() == (tmp_path / "copy/a b").read_text() == "served\n"

    listing[1] = listing[1]._replace(relative_path="../outside")
    assert "outside its own tree" in failures(node.apply_catalog(catalog))[0]


def test_nothing_is_purged_when_a_source_folder_cannot_be_listed(node, tmp_path, monkeypatch):
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/a b").touch()
    monkeypatch.setattr(node.services.file_server, "listing", lambda *_: None)
    tree = declare("file", tmp_path / "copy", source="puppet:///modules/site/tree", recurse=True, purge=True)
    assert failures(node.apply(tree)) == ["its source is a directory that could not be listed"]
    assert os.listdir(tmp_path / "copy") == ["a b"]


def test_labels_come_from_the_resource_or_else_from_the_policy(node, path, monkeypatch):
    monkeypatch.setattr(selinux, "is_enabled", lambda: True)
    monkeypatch.setattr(selinux, "LABEL_ATTRIBUTE", "user.label")
    monkeypatch.setattr(selinux.Labels, "default_label", lambda *_: b"system_u:object_r:etc_t:s0")
    os.setxattr(path, "user.label", b"user_u:object_r:tmp_t:s0:c1\0")
    node.converge(declare("file", path, seltype="httpd_t", selinux_ignore_defaults=True))
    assert os.getxattr(path, "user.label") == b"user_u:object_r:httpd_t:s0:c1\0"
    node.converge(declare("file", path, seltype="httpd_t", content="new"))
    assert os.getxattr(path, "user.label") == b"system_u:object_r:httpd_t:s0\0"


class Site(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.headers["Authorization"]))
        headers = {
            "/checksum": {"X-Checksum-Md5": hashlib.md5(b"web").hexdigest()},
            "/dated": {"Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"},
            "/bare%20one": {},
            "/cut": {"Content-Length": "99"},
        }.get(self.path)
        self.send_response(404 if headers is None else 200)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"web")

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.requests, server.url = [], f"http://me:p%40ss@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("page", "downloads"), [("checksum", 1), ("dated", 1), ("bare one", 2)])
def test_a_web_source_is_fetched_only_as_often_as_its_headers_demand(node, tmp_path, web, page, downloads):
    node.converge(declare("file", tmp_path / "new", source=[f"{web.url}/none", f"{web.url}/{page}"]))
    assert (tmp_path / "new").read_text() == "web"
    assert web.requests.count(("GET", "Basic bWU6cEBzcw==")) == downloads


def test_a_pinned_checksum_needs_no_request_once_it_holds(node, path, web):
    checksum = hashlib.sha256(b"web").hexdigest()
    node.converge(declare("file", path, source=f"{web.url}/dated", checksum_value=checksum))
    assert [method for method, _ in web.requests] == ["GET"]


@pytest.mark.parametrize(("page", "reason"), [("cut", "ended 96 bytes early"), ("none", "no source exists")])
def test_a_failed_download_changes_nothing_and_shows_no_password(node, path, web, page, reason):
    (failure,) = failures(node.apply(declare("file", path, source=f"{web.url}/{page}")))
    assert (reason in failure, "p%40ss" in failure, path.read_text()) == (True, False, "old\n")


def test_a_secret_or_deferred_fragment_reaches_its_file_unseen(node, path):
    node.services = node.services._replace(call_function=lambda name, arguments: Sensitive("hunter2"))
    report = node.converge(
        declare("concat_file", path),
        declare("concat_fragment", "a", target=str(path), content="password="),
        declare("concat_fragment", "b", target=str(path), content=Deferred("vault", [])),
        diff=True,
    )
    assert path.read_text() == "password=hunter2"
    assert messages(report) == [f"File[{path}]: content changed [redacted] to [redacted]"]


def test_fragments_that_disagree_or_have_no_file_are_reported(node, path):
    report = node.apply(
        declare("concat_file", path, format="json"),
        declare("concat_fragment", "a", target=str(path), content='{"port": 1}'),
        declare("concat_fragment", "b", target=str(path), content='{"port": 2}'),
        declare("concat_fragment", "c", target="/nowhere", content=""),
    )
    assert "different values for 'port'" in failures(report)[0]
    assert report.logs[-1].message == "no concat_file in the catalog is '/nowhere'"


def test_a_secret_of_several_lines_stays_out_of_another_resource_s_diff(node, path):
    key = "first half\nsecond half\n"
    path.write_text(key)
    report = node.apply(
        declare("class", "tls", settings=Sensitive({"comment": key})),
        declare("file", path, content=f"{key}# comment\n"),
        diff=True,
    )
    assert events(report)[0].diff.splitlines()[3:] == [" [redacted]", "+# comment"]
