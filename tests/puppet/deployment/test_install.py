import hashlib
import io
import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.git_repositories import Repository
from trueup.model.diagnostics import TrueupError
from trueup.puppet.deployment.install import InstallOptions, install_modules


class MockForge:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def publish(self, slug, version, files):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for name, text in files.items():
                member = tarfile.TarInfo(f"{slug}-{version}/{name}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
        release = {"version": version, "file_sha256": hashlib.sha256(archive.getvalue()).hexdigest()}
        for route, content in {
            f"files/{slug}-{version}.tar.gz": archive.getvalue(),
            f"releases/{slug}-{version}": json.dumps(release).encode(),
            f"modules/{slug}": json.dumps({"current_release": release}).encode(),
        }.items():
            (self.folder / "v3" / route).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "v3" / route).write_bytes(content)


@pytest.fixture
def forge(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "forge")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield MockForge(tmp_path / "forge", f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.fixture
def control(tmp_path):
    (tmp_path / "control").mkdir()
    return tmp_path / "control"


@pytest.fixture
def install(tmp_path, control, forge):
    def run(text, **options):
        (control / "Puppetfile").write_bytes(text.encode())
        outcomes = []
        chosen = InstallOptions(tmp_path / "cache", forge.url, **options)
        install_modules(control / "Puppetfile", chosen, outcomes.append)
        return {outcome.path: outcome.action for outcome in outcomes}

    return run


@pytest.fixture
def library(tmp_path):
    return Repository(tmp_path / "library")


def test_forge_modules_are_locked_until_updated(forge, install, control):
    forge.publish("acme-a", "1.0.0", {"v": "a1"})
    forge.publish("acme-b", "1.0.0", {"v": "b1"})
    text = "\ufeff# modules\r\nmod 'acme/a', '1.0.0'\r\n\r\nmod 'acme-b', :latest\r\n"
    assert install(text) == {"modules/a": "installed", "modules/b": "installed"}
    forge.publish("acme-a", "2.0.0", {"v": "a2"})
    forge.publish("acme-b", "2.0.0", {"v": "b2"})
    assert install(text) == {"modules/a": "unchanged", "modules/b": "unchanged"}
    assert install(text, update=True) == {"modules/a": "unchanged", "modules/b": "installed"}
    assert [(control / f"modules/{name}/v").read_text() for name in "ab"] == ["a1", "b2"]


def test_git_modules_by_tag_commit_branch_and_default(install, control, library):
    first = library.commit({"v": "first", ".gitattributes": "v export-ignore\n"})
    library.git("tag", "v1")
    library.commit({"v": "main"})
    library.git("branch", "topic", first)
    install(
        f"""
        url = '{library.folder}'
        moduledir 'vendor'
        mod 'a', git: url, tag: 'v1'
        mod 'b', :git => url, :commit => '{first[:10]}'
        mod 'c', git: url
        mod 'd', git: url, branch: :control_branch, default_branch: 'main'
        """,
        branch="topic",
    )
    assert [(control / f"vendor/{name}/v").read_text() for name in "abcd"] == [
        "first",
        "first",
        "main",
        "first",
    ]


def test_another_default_branch_is_not_held_back_by_the_lock(install, control, library):
    library.git("branch", "old", library.commit({"v": "old"}))
    library.commit({"v": "main"})
    for fallback in ("old", "main"):
        install(f"mod 'a', git: '{library.folder}', branch: 'gone', default_branch: '{fallback}'")
        assert (control / "modules/a/v").read_text() == fallback


def test_a_submodule_is_named_as_left_empty(control, library, tmp_path):
    first = library.commit({"v": "first"})
    library.git("update-index", "--add", "--cacheinfo", f"160000,{first},files/app")
    library.git("commit", "--message", "a submodule")
    (control / "Puppetfile").write_text(f"mod 'a', git: '{library.folder}'")
    outcomes = []
    install_modules(control / "Puppetfile", InstallOptions(tmp_path / "cache"), outcomes.append)
    assert outcomes[0].warnings() == ["modules/a/files/app is a git submodule, and is left empty"]


def test_only_what_was_installed_is_removed_or_replaced(forge, install, control):
    forge.publish("acme-a", "1.0.0", {})
    forge.publish("acme-mine", "1.0.0", {})
    (control / "modules/mine").mkdir(parents=True)
    install("mod 'acme-a'")
    assert install("") == {"modules/a": "removed"}
    assert (control / "modules/mine").exists()
    with pytest.raises(TrueupError, match="did not install it"):
        install("mod 'acme-mine'")


def test_a_failure_changes_nothing(forge, install, control):
    forge.publish("acme-a", "1.0.0", {"v": "old"})
    install("mod 'acme-a', '1.0.0'")
    forge.publish("acme-a", "2.0.0", {"v": "new"})
    with pytest.raises(TrueupError, match=r"Puppetfile:2: .* answered 404"):
        install("mod 'acme-a', '2.0.0'\nmod 'acme-gone', '1.0.0'")
    assert (control / "modules/a/v").read_text() == "old"


def test_a_release_that_changed_after_it_was_locked_is_refused(forge, install, tmp_path):
    forge.publish("acme-a", "1.0.0", {"v": "reviewed"})
    install("mod 'acme-a', '1.0.0'")
    forge.publish("acme-a", "1.0.0", {"v": "swapped"})
    (tmp_path / "cache/forge/acme-a-1.0.0.tar.gz").unlink()
    forge.url = forge.url.replace("//", "//ada:hunter2@")
    with pytest.raises(TrueupError, match="SHA-256") as refusal:
        install("mod 'acme-a', '1.0.0'", force=True)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mod 'a', svn: 'x'", r":1: the option :svn"),
        ("\nmod 'acme-a', '>= 1.0'", r":2: .*ranges are not supported"),
        ("mod 'a'", "owner-a"),
        ("""instance_eval("\\nmod 'a'", 'Puppetfile.base')""", r"Puppetfile\.base:2: .*owner-a"),
        ("mod 'acme-a', [1] => 2", "the option"),
        ("list = []; mod 'acme-a', list << list", "wrong kind"),
        ("mod 'acme-a'\nmod 'other-a'", "listed twice"),
        ("mod 'acme-a', install_path: '../out'", "leads out"),
        ("mod 'acme-escape'", "leads out of the module"),
        ("mod 'a', git: '/srv/private.git'", "server's own disk"),
        ("mod File.read('/etc/passwd')", "may not look at the machine"),
        ("`true`", "may not"),
    ],
)
def test_what_a_server_refuses(forge, install, text, message):
    forge.publish("acme-a", "1.0.0", {})
    forge.publish("acme-escape", "1.0.0", {"../../outside": ""})
    with pytest.raises(TrueupError, match=message):
        install(text, trusted=False, local_repositories=False)


@pytest.mark.parametrize("inner", ["modules/a/out", "alias", "modules/b/../a/out"])
def test_a_link_in_one_module_cannot_carry_another_outside(install, control, library, tmp_path, inner):
    (tmp_path / "outside").mkdir()
    (library.folder / "out").symlink_to(tmp_path / "outside")
    library.commit({})
    (control / "alias").symlink_to("modules/a/out")
    source = f"git: '{library.folder}'"
    with pytest.raises(TrueupError, match=r"Puppetfile:2: .*(inside the module|is a link)"):
        install(f"mod 'a', {source}\nmod 'b', {source}, install_path: '{inner}'")
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_local_module_inside_a_fetched_one_is_not_replaced_with_it(forge, install, control):
    forge.publish("acme-a", "1.0.0", {})
    forge.publish("acme-a", "2.0.0", {})
    install("mod 'acme-a', '1.0.0'")
    (control / "modules/a/mine").mkdir()
    with pytest.raises(TrueupError, match="inside the module"):
        install("mod 'acme-a', '2.0.0'\nmod 'mine', local: true, install_path: 'modules/a'")
    assert (control / "modules/a/mine").exists()


def test_a_dropped_module_does_not_take_a_listed_one_with_it(forge, install, control):
    forge.publish("acme-a", "1.0.0", {})
    install("mod 'acme-a'")
    (control / "modules/a/mine").mkdir()
    install("mod 'mine', local: true, install_path: 'modules/a'")
    assert (control / "modules/a/mine").exists()


def test_a_tag_does_not_stand_in_for_the_branch_of_its_name(install, control, library):
    library.commit({"v": "tag"})
    library.git("tag", "main")
    library.commit({"v": "branch"})
    install(f"mod 'a', git: '{library.folder}', branch: 'main'")
    assert (control / "modules/a/v").read_text() == "branch"
