import json

import pytest

from tests.git_repositories import Repository
from trueup.cli.main import main

SITE = """
node /^web/ {
  file { '/etc/motd': content => "${trusted['certname']} ${facts['place']} %s\\n" }
  @@host { $trusted['certname']: ip => '%s' }
}
node 'proxy' { Host <<| |>> }
node default { notify { String($trusted['extensions']['pp_role']): } }
"""


@pytest.fixture
def control(tmp_path, monkeypatch):
    (tmp_path / "none.toml").touch()
    monkeypatch.setenv("TRUEUP_CONFIG", str(tmp_path / "none.toml"))
    (facts := tmp_path / "facts").mkdir()
    (facts / "web1.json").write_bytes('\ufeff{"place":\r\n"Zürich"}\r\n'.encode())
    (facts / "Web2.yaml").write_text("place: Zürich")
    (facts / "._Web2.yaml").write_bytes(b"\0\5\26\7")  # as a Mac leaves them
    (facts / "proxy.json").write_text("{}")
    (facts / "db.json").write_text('{"trusted": {"extensions": {"pp_role": "db"}}}')
    repository = Repository(tmp_path / "control")
    repository.commit({"manifests/site.pp": SITE % ("old", "192.0.2.1")})
    monkeypatch.chdir(repository.folder)
    return repository


def plan(capsys, *arguments):
    status = main(["plan", *arguments, "--facts", "../facts"])
    return status, "".join(capsys.readouterr())


def test_commits_are_compared_and_the_work_tree_is_left_alone(control, capsys):
    control.git("checkout", "--quiet", "--detach")
    control.commit({"manifests/site.pp": SITE % ("new", "192.0.2.2")})
    (control.folder / "manifests/site.pp").write_text("not yet committed {")
    state = control.git("status", "--porcelain=v2", "--branch"), control.git("for-each-ref")
    status, printed = plan(capsys, "main", "HEAD", "--json", "--detailed-exitcodes")
    found = json.loads(printed)
    assert (status, found["nodes"]["unaffected"]) == (2, ["db"])
    assert [
        (group["nodes"], [change["subject"] for change in group["changes"]]) for group in found["groups"]
    ] == [
        (["web1", "web2"], ["File[/etc/motd]", "exported Host[<certname>]"]),
        (["proxy"], ["Host[web1]", "Host[web2]"]),
    ]
    assert "+<certname> Zürich new" in found["groups"][0]["changes"][0]["details"][0]["diff"]
    assert (control.git("status", "--porcelain=v2", "--branch"), control.git("for-each-ref")) == state


def test_a_folder_that_does_not_compile_fails_the_check(control, capsys):
    (control.folder / "manifests/site.pp").write_text("\nfail($trusted['extensions']['pp_role'])")
    status, printed = plan(capsys, "HEAD", ".", "--on", "d*", "--markdown")
    assert status == 1
    assert printed.startswith("### Plan: 1 node would fail\n")
    assert "manifests/site.pp:2:1: db" in printed


def test_shared_modules_and_global_data_are_seen(control, capsys, tmp_path):
    shared = Repository(tmp_path / "shared")
    shared.commit({"etc/hiera.yaml": "version: 5", "etc/data/common.yaml": "m::word: global"})
    shared.commit({"modules/m/manifests/init.pp": "class m ($word) { notify { $word: } }"})
    control.commit({"manifests/site.pp": "include m"})
    flags = ["--basemodulepath", "../shared/modules", "--hiera-config", "../shared/etc/hiera.yaml"]
    status, printed = plan(capsys, "HEAD~", "HEAD", "--on", "db", *flags)
    assert status == 0
    assert "Notify[global] is added" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["main", "nowhere"], "has no branch, tag or commit nowhere"),
        (["main", "./nowhere"], "there is no environment at"),
        (["main", "main", "--repository", "../facts"], "is not a git repository"),
        (["main", "main", "--on", "x"], "the facts of no node"),
        (["main", "main", "--live", "all"], "--live needs a server"),
        (["main"], "give either FROM and TO"),
    ],
)
def test_mistakes_are_named(control, capsys, arguments, message):
    status, printed = plan(capsys, *arguments)
    assert status == 1
    assert message in printed
