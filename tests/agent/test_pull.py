import os

import pytest

MOTD = 'file { "${root}/motd": content => "%s" }'


def test_a_node_converges_and_repairs_drift(site):
    site.write("manifests/site.pp", MOTD % "hello")
    motd = site.folder("a.auto") / "motd"
    assert "corrected 1 of 1 resources" in site.pull("a.auto", status=2)
    assert "corrected 0 of 1 resources" in site.pull("a.auto", status=0)
    motd.write_text("tampered")
    assert "(drift)" in site.pull("a.auto", status=2)
    assert motd.read_text() == "hello"
    assert [report["status"] for report in site.reports("a.auto")] == ["changed", "unchanged", "changed"]


def test_with_the_server_down_sources_are_repaired_and_reports_wait(site, nobody_home):
    site.write("modules/m/files/é b.txt", "served")
    site.write("manifests/site.pp", 'file { "${root}/copy": source => "puppet:///modules/m/é b.txt" }')
    copy = site.folder("b.auto") / "copy"
    site.pull("b.auto", status=2)
    copy.unlink()
    output = site.pull("b.auto", status=2, server=nobody_home)
    assert "from the cached catalog" in output
    assert "the report waits" in output
    assert copy.read_text() == "served"
    site.pull("b.auto", status=0)
    assert len(site.reports("b.auto")) == 3


def test_a_tree_is_copied_whole_when_its_source_ends_in_a_slash(site):
    names = sorted(["50%25", "a#b?c+d", "kept", os.fsdecode(b"caf\xe9")])
    for name in names:
        site.write(f"modules/m/files/tree/{name}", "served")
    sources = "['puppet:///modules/m/none/', 'puppet:///modules/m/tree/']"
    site.write(
        "manifests/site.pp",
        f'file {{ "${{root}}/copy": source => {sources}, recurse => true, purge => true }}',
    )
    copy = site.folder("tree.auto") / "copy"
    copy.mkdir()
    for name in ("kept", "stray"):
        (copy / name).write_text("served")
    site.pull("tree.auto", status=2)
    assert sorted(os.listdir(copy)) == names


@pytest.mark.parametrize(
    ("node", "broken"),
    [
        ("syntax.auto", "file {"),
        ("cycle.auto", "notify { ['a', 'b']: } Notify[a] -> Notify[b] -> Notify[a]"),
    ],
)
def test_broken_code_leaves_the_last_good_catalog_in_force(site, node, broken):
    site.write("manifests/site.pp", MOTD % "good")
    site.pull(node, status=2)
    site.write("manifests/site.pp", broken)
    (site.folder(node) / "motd").unlink()
    assert "last good catalog" in site.pull(node, status=2)
    assert (site.folder(node) / "motd").read_text() == "good"


def test_a_previewed_catalog_is_never_enforced(site, nobody_home):
    site.write("manifests/site.pp", MOTD % "approved")
    site.pull("c.auto", status=2)
    site.write("manifests/site.pp", MOTD % "previewed")
    assert "+previewed" in site.pull("c.auto", "--noop", "--diff", status=2)
    site.pull("c.auto", status=0, server=nobody_home)
    assert (site.folder("c.auto") / "motd").read_text() == "approved"


def test_with_no_catalog_at_all_the_run_fails_and_is_reported(site):
    site.write("manifests/site.pp", "fail('not today')")
    assert "not today" in site.pull("d.auto", status=1)
    assert [report["status"] for report in site.reports("d.auto")] == ["failed"]


def test_a_damaged_cache_is_replaced(site):
    site.write("manifests/site.pp", MOTD % "hello")
    site.pull("e.auto", status=2)
    (site.fleet.state_dir("e.auto") / "agent/catalog.json").write_text('{"catalog": {"na')
    assert "damaged" in site.pull("e.auto", status=0)
    assert "damaged" not in site.pull("e.auto", status=0)


def test_the_agent_fails_over(site, nobody_home):
    site.write("manifests/site.pp", MOTD % "hello")
    site.pull("f.auto", status=2, server=f"{nobody_home},{site.address}")


def test_plugins_come_and_go_with_the_code(site):
    fact = site.write("modules/m/facts.d/colour.sh", "#!/bin/sh\necho colour=blue\n")
    fact.chmod(0o755)
    site.write("manifests/site.pp", MOTD % "${facts['colour']}.")
    site.pull("g.auto", status=2)
    assert (site.folder("g.auto") / "motd").read_text() == "blue."
    fact.unlink()
    site.pull("g.auto", status=2)
    assert (site.folder("g.auto") / "motd").read_text() == "."


def test_a_deferred_value_is_made_on_the_node(site):
    site.write("manifests/site.pp", 'file { "${root}/b": content => Deferred("file", ["${root}/a"]) }')
    (site.folder("h.auto") / "a").write_text("local")
    site.pull("h.auto", status=2)
    assert (site.folder("h.auto") / "b").read_text() == "local"


def test_a_trial_of_another_environment_does_not_stick(site):
    site.write("manifests/site.pp", MOTD % "usual")
    site.write("manifests/site.pp", MOTD % "trial", environment="trial")
    site.operate("groups", "set", "testers", "--pin", "i.auto", "--agent-environment")
    site.pull("i.auto", "--environment", "trial", status=2)
    assert (site.folder("i.auto") / "motd").read_text() == "trial"
    site.pull("i.auto", status=2)
    assert (site.folder("i.auto") / "motd").read_text() == "usual"


def test_a_catalog_that_cannot_be_kept_is_reported_and_not_undone(site, nobody_home):
    site.write("manifests/site.pp", MOTD % "old")
    site.pull("j.auto", status=2)
    (site.fleet.state_dir("j.auto") / "agent/.catalog.json.trueup-new").mkdir()  # fails as a full disk does
    site.write("manifests/site.pp", MOTD % "new")
    assert "could not be kept" in site.pull("j.auto", status=2)
    assert len(site.reports("j.auto")) == 2
    site.pull("j.auto", status=1, server=nobody_home)
    assert (site.folder("j.auto") / "motd").read_text() == "new"
