import asyncio
import hashlib
import os
import time

import pytest

from trueup.model.files import FileQuery
from trueup.puppet.mounts import Mounts
from trueup.server import stamps
from trueup.server.errors import ForbiddenError
from trueup.server.files.descriptions import Descriptions, Subject
from trueup.server.files.reach import Reach


@pytest.mark.parametrize("name", ["plain", "a b+c%20é", "latin\udce9", "new\nline"])
def test_a_file_is_served_byte_for_byte(site, name):
    content, node = bytes(range(256)) * 2000, site.node()
    site.write(f"modules/m/files/{name}", content)
    assert node.file("file_content", f"modules/m/{name}", site.name).body == content
    described = node.file("file_metadata", f"modules/m/{name}", site.name).json()
    assert described["checksum"]["value"] == f"{{sha256}}{hashlib.sha256(content).hexdigest()}"


def test_what_is_missing_is_reported_as_puppet_does(site):
    node = site.node()
    for route in ("file_content", "file_metadata", "file_metadatas"):
        for path in ("modules/m/absent", "nomount/file", ""):
            reply = node.file(route, path, site.name)
            assert (reply.status, reply.json()["issue_kind"]) == (404, "RESOURCE_NOT_FOUND")


def test_plugins_are_merged_and_sent_again_only_when_they_change(site):
    site.write("modules/a/lib/facter/a.rb", "a")
    site.write("modules/b/lib/facter/b.rb", "b")
    site.write("modules/b/lib/.git/config", "")
    node = site.node()
    route = f"/puppet/v3/file_metadatas/plugins?environment={site.name}&recurse=true&ignore=CVS&ignore=.git"
    first = node.request("GET", route)
    assert [entry["relative_path"] for entry in first.json()] == [".", "facter", "facter/a.rb", "facter/b.rb"]
    known = {"If-None-Match": first.headers["ETag"]}
    assert node.request("GET", route, headers=known).status == 304
    site.write("modules/b/lib/facter/b.rb", "B")
    assert node.request("GET", route, headers=known).status == 200
    assert node.file("file_content", "plugins/facter/b.rb", "production").body == b"B"


def test_a_named_mount_serves_those_whom_it_allows(site):
    plain, by_name, by_role = site.node(), site.node("vault"), site.node("other", role="keeper")
    assert plain.file("file_content", "apps/file").body == b"apps"
    for path in ("keys/file", "/keys/file", "./keys/file", "apps/../keys/file"):
        assert {plain.file(route, path).status for route in ("file_content", "file_metadata")} == {403}
    assert [node.file("file_content", "keys/file").body for node in (by_name, by_role)] == [b"keys", b"keys"]


def test_no_link_or_modulepath_leads_to_the_servers_own_files(site):
    node, private = site.node(), site.server.state_dir / "server"
    files = site.write("modules/m/files/keep", "").parent
    (files / "key").symlink_to(private / "storage.key")
    (files.parent.parent / "linked").symlink_to(site.server.state_dir)
    if not (site.server.state_dir / "files").exists():
        (site.server.state_dir / "files").symlink_to(private)
    paths = [
        "modules/m/key",
        "modules/linked/storage.key",
        f"modules/m/{os.path.relpath(private, files)}/storage.key",
    ]
    for path in paths:
        for route in ("file_content", "file_metadata", "file_metadatas"):
            assert node.file(route, path, site.name, links="follow").status == 403, (route, path)
    site.write("environment.conf", f"modulepath = {site.server.state_dir.parent}")
    assert node.file("file_content", "modules/server/storage.key", site.name).status == 403
    config = site.write("environment.conf", "")
    config.unlink()
    config.symlink_to(private / "storage.key")
    assert "lies outside the code" in node.catalog().json()["message"]


def test_outside_the_code_only_what_anyone_may_read_is_in_reach(tmp_path):
    (tmp_path / "closed").mkdir(mode=0o700)
    (tmp_path / "closed/secret").write_text("")
    reach = Reach([], tmp_path / "state")
    reach.check(["/etc/passwd"])
    with pytest.raises(ForbiddenError):
        reach.check([str(tmp_path / "closed/secret")])


def test_a_path_too_long_to_resolve_is_out_of_reach(tmp_path, monkeypatch):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/key").write_text("secret")
    (tmp_path / "code").mkdir()
    monkeypatch.chdir(tmp_path / "code")
    deep = "/".join(["d" * 254] * 16)
    os.makedirs(deep)
    os.symlink(deep, "short")
    os.symlink(tmp_path / "state", "short/out")
    path = tmp_path / "code/short/out/key"
    assert path.read_text() == "secret"
    with pytest.raises(ForbiddenError):
        Reach([str(tmp_path / "code")], tmp_path / "state").check([str(path)])


def test_a_linked_module_does_not_lead_past_an_allow_list(site, plugged):
    (plugged / "keys/files").mkdir(mode=0o700)
    (plugged / "keys/files/key").write_text("secret")
    (site.write("modules/keep", "").parent / "linked").symlink_to(plugged / "keys")
    node = site.node()
    for route in ("file_content", "file_metadata"):
        assert node.file(route, "modules/linked/key", site.name).status == 403


def test_a_kept_listing_notices_a_change_in_a_folder_that_another_module_shadows(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 20_000_000)
    for module in "ab":
        (tmp_path / module / "lib/facter").mkdir(parents=True)
    mounts = Mounts({module: str(tmp_path / module) for module in "ab"})
    descriptions = Descriptions(lambda _: Reach([str(tmp_path)], tmp_path / "state"))

    def describe():
        return asyncio.run(descriptions.describe(mounts, Subject("plugins", FileQuery(recurse=True), True)))

    time.sleep(0.03)
    assert describe() is describe()
    (tmp_path / "b/lib/facter/new.rb").touch()
    assert describe().entries[-1].relative_path == "facter/new.rb"


def test_the_bucket_keeps_each_nodes_files_to_itself(site):
    node, other, content = site.node(), site.node("other"), b"old \xff"
    route = f"/puppet/v3/file_bucket_file/sha256/{hashlib.sha256(content).hexdigest()}"
    assert node.request("HEAD", f"{route}/etc/motd").status == 404
    assert node.request("PUT", f"{route}/etc/motd", b"another").status == 400
    assert node.request("PUT", f"{route}/etc/motd", content).status == 200
    assert (node.request("GET", route).body, other.request("GET", route).status) == (content, 404)
