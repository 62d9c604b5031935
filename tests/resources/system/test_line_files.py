import os
import pwd

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.engine.harness import declare, failures, messages
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.resources.lines import NumberedLines
from trueup.resources.types.mount.parsed import Fstab
from trueup.resources.types.yumrepo.inifile import RepoFiles

ME = pwd.getpwuid(os.geteuid()).pw_name
BOM = b"\xef\xbb\xbf"
KEY = {"user": ME, "type": "rsa", "key": "NEW"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file"


# fmt: off
EDITS = [
    ("host", "a", {"ip": "::2"}, b"# caf\xe9\n1.1.1.1  b", b"# caf\xe9\n1.1.1.1  b\n::2\ta\n"),
    ("host", "a", {"ip": "::2"}, BOM + b"::1 a x # c\r\n\r\n", BOM + b"::2\ta\tx\t# c\r\n\r\n"),
    ("host", "a", {"ip": "127.0.0.1"}, b"127.0.0.1  a\n::1 a\n", b"127.0.0.1  a\n::1 a\n"),
    ("host", "a", {"ensure": "absent"}, b"::1 a\n#::1 a\n::2 b a\n::3 a", b"#::1 a\n::2 b a\n"),
    ("host", "a", {}, b"", b""),
    ("sshkey", "a@rsa", {"key": "K"}, b"@revoked a ssh-rsa J\n", b"@revoked a ssh-rsa J\na ssh-rsa K\n"),
    ("sshkey", "a@rsa", {"key": "K"}, b"a,b ssh-rsa J\na ssh-dss J\n", b"a,b ssh-rsa K\na ssh-dss J\n"),
    ("ssh_authorized_key", "a b", KEY, b'from="x ssh-rsa y" ssh-dss OLD a b\n', b"ssh-rsa NEW a b\n"),
    ("ssh_authorized_key", "ssh-rsa b", KEY, b"ssh-rsa NEW  ssh-rsa b\n", b"ssh-rsa NEW  ssh-rsa b\n"),
    ("ssh_authorized_key", "a", {**KEY, "options": ['command="\\",x"', "pty"]},
     b"junk\n", b'junk\ncommand="\\",x",pty ssh-rsa NEW a\n'),
    ("mount", "/no/a b", {"options": "ro"},
     b"x /no/a\\040b/ nfs rw 0 2\n", b"x\t/no/a\\040b\tnfs\tro\t0\t0\n"),
    ("mount", "/no/a", {"ensure": "defined", "fstype": "nfs"}, b"x  /no/a nfs\n", b"x  /no/a nfs\n"),
    ("mount", "none", {"ensure": "absent", "device": "x"}, b"x none swap\ny none swap\n", b"y none swap\n"),
]
# fmt: on


@pytest.mark.parametrize(("kind", "title", "attributes", "before", "after"), EDITS)
def test_edits(node, file, kind, title, attributes, before, after):
    file.write_bytes(before)
    node.converge(declare(kind, title, target=str(file), **attributes))
    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("kind", "title", "attributes"),
    [
        ("host", "a", {"ensure": "present"}),
        ("sshkey", "a@rsa", {"key": "K\nother ssh-rsa J"}),
        ("ssh_authorized_key", "a\nssh-rsa EXTRA b", KEY),
        ("ssh_authorized_key", "a", {**KEY, "options": ['from="a",command="b"']}),
        ("mount", "/no/a", {"ensure": "defined", "device": "#x", "fstype": "nfs"}),
    ],
)
def test_what_does_not_fit_one_line_fails_alone(node, file, kind, title, attributes):
    good = declare("host", "good", ip="::1", target=str(file))
    assert len(failures(node.apply(declare(kind, title, target=str(file), **attributes), good))) == 1
    assert file.read_text() == "::1\tgood\n"


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([b"\n", b"\r\n", b"\r", b" ", b"#", b"::1 b", b"\xff", b"\x0c", BOM])))
def test_other_bytes_survive(node, file, pieces):
    before = b"".join(pieces)
    assert bytes(NumberedLines(before)) == before
    file.write_bytes(before)
    node.apply(declare("host", "a", ip="::2", target=str(file)))
    assert file.read_bytes().startswith(before)
    assert file.read_bytes().rstrip().endswith(b"::2\ta")


def test_a_changed_mount_is_remounted_and_a_new_one_only_mounted(node, tmp_path, monkeypatch, fake_programs):
    (tmp_path / "mounts").touch()
    monkeypatch.setattr(Fstab, "mount_table", str(tmp_path / "mounts"))
    calls = fake_programs({"mount": "echo 'x /no/a nfs rw 0 0' >mounts", "umount": ": >mounts"})
    line = {"device": "x", "fstype": "nfs", "target": str(tmp_path / "fstab"), "ensure": "mounted"}
    for more in ({}, {"options": "ro"}, {"options": "rw", "remounts": False}, {"ensure": "absent"}):
        node.converge(declare("mount", "/no/a", **{**line, **more}))
    assert [call.replace(f" --fstab {tmp_path}/fstab", "") for call in calls()] == [
        f"{command} /no/a" for command in ("mount", "mount -o remount", "umount", "mount", "umount")
    ]


def test_defining_what_is_mounted_by_hand_leaves_it_mounted(node, tmp_path, monkeypatch, fake_programs):
    (tmp_path / "mounts").write_text("x /no/a tmpfs rw 0 0\n")
    monkeypatch.setattr(Fstab, "mount_table", str(tmp_path / "mounts"))
    calls = fake_programs({"mount": "", "umount": ""})
    line = {"device": "x", "fstype": "tmpfs", "target": str(tmp_path / "fstab")}
    node.converge(declare("mount", "/no/a", ensure="defined", remounts=False, **line))
    assert calls() == []


@pytest.fixture
def repos(tmp_path, monkeypatch):
    folder = tmp_path / "repos"
    folder.mkdir()
    (tmp_path / "yum.conf").write_text(f"[main]\nreposdir=/no/such, {folder}\n")
    monkeypatch.setattr(RepoFiles, "main_files", [str(tmp_path / "yum.conf")])
    (folder / "all.repo").write_text(
        "# top\n[a]\nname = A\ngpgkey=file:///1\n\tfile:///2\nodd=1\n\n# b\n[b]\n"
    )
    return folder


def test_yumrepo_changes_only_the_settings_that_differ(node, repos):
    node.converge(declare("yumrepo", "a", descr="A", gpgkey="absent", enabled=False, exclude="x\n[evil]"))
    expected = "# top\n[a]\nname = A\nodd=1\nenabled=False\nexclude=x\n       [evil]\n\n# b\n[b]\n"
    assert (repos / "all.repo").read_text() == expected


def test_yumrepo_moves_and_purges(node, repos):
    node.converge(
        declare("yumrepo", "a", ensure="present", target="own"), declare("resources", "yumrepo", purge=True)
    )
    assert os.listdir(repos) == ["own.repo"]
    assert (repos / "own.repo").read_text() == "[a]\nname=A\ngpgkey=file:///1\n       file:///2\nodd=1\n"


def test_yumrepo_hides_passwords_and_stays_in_its_folder(node, repos):
    assert "hunter2" not in str(messages(node.apply(declare("yumrepo", "a", password="hunter2"))))
    assert "cannot be the id" in failures(node.apply(declare("yumrepo", "../x", descr="X")))[0]


# Keeps the table in a file, and refuses one that holds "refused".
CRONTAB = """case $1 in
-l) test -e locked && { echo denied >&2; exit 1; }; cat table 2>/dev/null ||
    { echo no crontab for x >&2; exit 1; };;
-) cat >new; ! grep refused new && mv new table;;
esac"""
NAMED = "# Puppet Name: job\n"


@pytest.fixture
def table(tmp_path, fake_programs):
    fake_programs({"crontab": CRONTAB})
    return tmp_path / "table"


@pytest.mark.parametrize(
    ("attributes", "before", "after"),
    [
        ({"command": "x", "month": ["Jan", 3], "hour": "*"}, None, NAMED + "* * * 1,3 * x\n"),
        (
            {"hour": 2},
            f"A=1\n{NAMED}B=2\n5 1 * * *  x  y\n# end",
            f"A=1\n{NAMED}B=2\n5 2 * * * x  y\n# end\n",
        ),
        ({"special": "daily"}, NAMED + "5 1 * * * x\n", NAMED + "@daily x\n"),
        ({"minute": 5}, NAMED + "@daily x\n", NAMED + "5 * * * * x\n"),
        ({"command": "x", "minute": 5}, "5  1 * * * x\n", "5  1 * * * x\n"),
        ({"command": "x", "environment": "A=1"}, "5 1 * * * x\n", NAMED + "A=1\n5 1 * * * x\n"),
        (
            {"hour": 2},
            NAMED + "# 2 of these run each day\n5 1 * * * x\n",
            f"# 2 of these run each day\n{NAMED}5 2 * * * x\n",
        ),
        (
            {"command": "x"},
            NAMED + "#5 1 * * * x\n@daily theirs\n",
            NAMED + "#5 1 * * * x\n@daily theirs\n" + NAMED + "* * * * * x\n",
        ),
        ({"ensure": "absent"}, f"A=1\n{NAMED}B=2\n@daily x\n@daily y\n", "A=1\n@daily y\n"),
    ],
)
def test_cron(node, table, attributes, before, after):
    if before:
        table.write_text(before)
    node.converge(declare("cron", "job", **attributes))
    assert table.read_text() == after


def test_bad_jobs_fail_alone_and_keep_their_secrets(node, table):
    commands = {"a": Sensitive("refused hunter2"), "job": "x", "c": "x\n@reboot y"}
    report = node.apply(*(declare("cron", name, command=command) for name, command in commands.items()))
    assert (len(failures(report)), table.read_text()) == (2, NAMED + "* * * * * x\n")
    assert "hunter2" not in repr(report)


def test_a_table_that_cannot_be_read_is_not_taken_for_empty(node, table):
    table.write_text("@daily theirs\n")
    table.with_name("locked").touch()
    assert "denied" in failures(node.apply(declare("cron", "job", command="x")))[0]
    assert table.read_text() == "@daily theirs\n"


@pytest.mark.parametrize(
    ("kind", "attributes", "complaint"),
    [
        ("cron", {"minute": 60}, "from 0 to 59"),
        ("cron", {"special": "daily", "hour": 1}, "not both"),
        ("host", {"ip": "1.2.3"}, "IPv4 or IPv6"),
        ("ssh_authorized_key", {"key": "K"}, "'user' or a 'target'"),
        ("package", {"ensure": "absent", "mark": "hold"}, "cannot have a 'mark'"),
        ("user", {"groups": ["a,b"]}, "group's name"),
        ("user", {"password": "x\nroot:y"}, r"not \[redacted\]"),
        ("augeas", {"lens": "Hosts.lns"}, "both or neither"),
    ],
)
def test_invalid_attributes(node, kind, attributes, complaint):
    with pytest.raises(TrueupError, match=complaint):
        node.apply(declare(kind, "a", **attributes), noop=True)
