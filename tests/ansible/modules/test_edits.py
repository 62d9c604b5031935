"""Modules that edit one kind of file, and that are in collections which the test hosts lack."""

import base64
import os
import zipfile

import pytest

from trueup.ansible.modules.packages import apt_sources
from trueup.host.accounts import user_name
from trueup.host.openpgp import ARMOUR, keys_in

INI = "top=1\n[s]\n;a=0\nb=2\nb=3\n\n# tail\n[t]\nc  =  1\n"
LIMITS = {"domain": "*", "limit_type": "hard", "limit_item": "core"}
RULE = {"name": "f", "type": "auth", "control": "required", "module_path": "a.so"}
SWAP = {"path": "none", "fstype": "swap", "opts": "sw"}
ME = {"user": user_name(os.geteuid()), "manage_dir": False}
FILE_ARGUMENTS = {
    "sysctl": "sysctl_file",
    "pam_limits": "dest",
    "mount": "fstab",
    "kernel_blacklist": "blacklist_file",
    "git_config": "file",
}


@pytest.mark.parametrize(
    ("module", "arguments", "before", "after"),
    [
        ("ini_file", {"section": "s", "option": "a", "value": 1}, INI, INI.replace(";a=0", "a = 1")),
        ("ini_file", {"section": "s", "option": "b", "value": 4}, INI, INI.replace("b=2\nb=3", "b = 4")),
        (
            "ini_file",
            {"section": "s", "option": "m", "values": "1,2"},
            INI,
            INI.replace("3\n", "3\nm = 1\nm = 2\n"),
        ),
        ("ini_file", {"section": "t", "option": "c", "value": 1, "ignore_spaces": True}, INI, INI),
        ("ini_file", {"section": "u", "option": "x", "allow_no_value": True}, INI, INI + "[u]\nx\n"),
        ("ini_file", {"section": "s", "state": "absent"}, INI, "top=1\n[t]\nc  =  1\n"),
        (
            "ini_file",
            {"section": "s", "option": "a", "value": "é"},
            "\ufeff[s]\r\na = é\r\n",
            "\ufeff[s]\r\na = é\r\n",
        ),
        (
            "sysctl",
            {"name": "a.b", "value": True, "reload": False},
            "# c\nx = 2\na.b = 0",
            "# c\nx=2\na.b=1\n",
        ),
        ("sysctl", {"name": "a.b", "state": "absent", "reload": False}, "a.b=1\nx=2\n", "x=2\n"),
        ("pam_limits", {**LIMITS, "value": 0}, "* hard core 9 #why\n", "*\thard\tcore\t0\t#why\n"),
        (
            "pam_limits",
            {**LIMITS, "value": 5, "use_max": True},
            "* hard core unlimited\n",
            "* hard core unlimited\n",
        ),
        (
            "mount",
            {**SWAP, "src": "/b", "state": "present"},
            "/a none swap sw\n",
            "/a none swap sw\n/b none swap sw 0 0\n",
        ),
        ("mount", {"path": "/m x", "state": "absent_from_fstab"}, "/a /m\\040x ext4 ro 0 0\n# c\n", "# c\n"),
        (
            "authorized_key",
            {**ME, "key": "ssh-rsa AAAA new", "key_options": 'from="a,b"'},
            "ssh-rsa AAAA old\n# c",
            '# c\nfrom="a,b" ssh-rsa AAAA new\n',
        ),
        (
            "authorized_key",
            {**ME, "key": "ssh-rsa BBBB b", "exclusive": True},
            "ssh-rsa AAAA a\n",
            "ssh-rsa BBBB b\n",
        ),
        ("kernel_blacklist", {"name": "a"}, "# blacklist a\n", "# blacklist a\nblacklist a\n"),
        (
            "kernel_blacklist",
            {"name": "a", "state": "absent"},
            "blacklist  a\nblacklist b\n",
            "blacklist b\n",
        ),
        (
            "replace",
            {"after": "(?m)^<V>", "before": "^</V>", "regexp": "a", "replace": "b"},
            "a\n<V>\na\n</V>\na\n",
            "a\n<V>\nb\n</V>\na\n",
        ),
        ("mount", {"path": "/m", "state": "absent_from_fstab"}, "sshfs#a@b: /m fuse ro 0 0 # c\n", ""),
        ("git_config", {"name": "a.b", "value": 2, "scope": "file"}, "[a]\n\tb = 1\n", "[a]\n\tb = 2\n"),
        ("authorized_key", {**ME, "key": "ssh-rsa AAAA", "state": "absent"}, "no-pty ssh-rsa AAAA a\n", ""),
    ],
)
def test_an_edit_is_foreseen_made_and_not_repeated(call, tmp_path, module, arguments, before, after):
    path = tmp_path / "f"
    path.write_bytes(before.encode())
    arguments = {**arguments, FILE_ARGUMENTS.get(module, "path"): path}
    for check, changed, text in (
        (True, before != after, before),
        (False, before != after, after),
        (False, False, after),
    ):
        result = call(module, arguments, check=check).result
        assert (result.get("failed"), result["changed"], path.read_bytes().decode()) == (None, changed, text)


@pytest.mark.parametrize(
    ("arguments", "rules"),
    [
        ({"state": "absent"}, []),
        ({"new_control": "[default=die]"}, ["auth       [default=die] a.so x=1 y"]),
        ({"state": "args_present", "module_arguments": "x=2 z"}, ["auth       required a.so x=2 y z"]),
        ({"state": "args_absent", "module_arguments": ["y"]}, ["auth       required a.so x=1"]),
        (
            {"state": "before", "new_type": "auth", "new_control": "optional", "new_module_path": "b.so"},
            ["auth       optional b.so", "auth       required a.so x=1 y"],
        ),
    ],
)
def test_pam_rules(call, tmp_path, arguments, rules):
    (tmp_path / "f").write_text("#%PAM-1.0\nauth required a.so x=1 y\n@include rest\n")
    counts = [call("pamd", {**RULE, **arguments, "path": tmp_path}).result["change_count"] for _ in range(2)]
    assert (counts, (tmp_path / "f").read_text().splitlines()[2:]) == ([1, 0], [*rules, "@include rest"])


def test_a_failed_mount_takes_its_line_back(call, tmp_path):
    (tmp_path / "mount").write_text("#!/bin/sh\necho no such device; exit 32\n")
    (tmp_path / "mount").chmod(0o755)
    (tmp_path / "fstab").write_text("# none\n")
    arguments = {
        "path": tmp_path / "m",
        "src": "x",
        "fstype": "y",
        "state": "mounted",
        "fstab": tmp_path / "fstab",
    }
    assert "no such device" in call("mount", arguments, environment={"PATH": str(tmp_path)}).result["msg"]
    assert (tmp_path / "fstab").read_text() == "# none\n"


def test_apt_sources(call, tmp_path, monkeypatch):
    monkeypatch.setattr(apt_sources, "_APT", str(tmp_path))
    (tmp_path / "sources.list").write_text("# deb http://a.test b c\n")

    def changes(repo, **more):
        return call("apt_repository", {"repo": repo, "update_cache": False, **more}).result["changed"]

    assert [changes("deb  http://a.test b c"), changes("deb http://a.test b c # again")] == [True, False]
    assert (tmp_path / "sources.list").read_text() == "deb http://a.test b c\n"
    assert changes("deb [arch=amd64] https://me:secret@b.test/x y z")
    assert os.listdir(tmp_path / "sources.list.d") == ["b_test_x.list"]
    assert changes("deb [arch=amd64] https://me:secret@b.test/x y z", state="absent")
    assert os.listdir(tmp_path / "sources.list.d") == []

    call(
        "deb822_repository",
        {"name": "My_Repo", "uris": "http://c.test", "suites": ["a", "b"], "enabled": "no"},
    )
    assert (tmp_path / "sources.list.d/my-repo.sources").read_text() == (
        "Enabled: no\nX-Repolib-Name: My_Repo\nSuites: a b\nTypes: deb\nURIs: http://c.test\n"
    )


def test_apt_keys_are_added_and_removed_one_by_one(call, tmp_path):
    old_form, new_form = b"\x98\x02\x04a" + b"\xb4\x01A", b"\xc6\xc0\x08\x04" + b"b" * 199
    lines = [ARMOUR.decode(), "Comment: x", "", base64.b64encode(new_form).decode(), "=abcd", ""]
    armoured = "\r\n".join(lines)
    keyring = tmp_path / "ring.gpg"
    keyring.write_bytes(old_form)
    arguments = {"keyring": keyring, "data": armoured + "-----END PGP PUBLIC KEY BLOCK-----"}
    assert call("apt_key", {**arguments, "id": "0xDEADBEEF"}).result["failed"]
    assert [call("apt_key", arguments).result["changed"] for _ in range(2)] == [True, False]
    assert keyring.read_bytes() == old_form + new_form
    call("apt_key", {"keyring": keyring, "id": next(iter(keys_in(old_form)))[-16:], "state": "absent"})
    assert keyring.read_bytes() == new_form


def zip_of(path, **members):
    with zipfile.ZipFile(path, "w") as bundle:
        for name, (mode, content) in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            bundle.writestr(member, content)
    return path.read_bytes()


def test_a_zip_file_spares_the_folders_that_are_there(call, tmp_path):
    (tmp_path / "usr").mkdir(0o750)
    (tmp_path / "bin").symlink_to("usr")
    data = zip_of(tmp_path / "a.zip", **{"bin/": (0o40777, ""), "bin/tool": (0, "x"), "usr/": (0o40777, "")})
    assert [call("unarchive", {"dest": tmp_path}, data=data).result["changed"] for _ in range(2)] == [
        True,
        False,
    ]
    assert (tmp_path / "bin").is_symlink()
    assert ((tmp_path / "usr/tool").read_text(), (tmp_path / "usr").stat().st_mode) == ("x", 0o40750)


def test_a_zip_file_is_unpacked_once(call, tmp_path):
    data = zip_of(
        tmp_path / "a.zip", **{"d/run": (0o100750, "x"), "d/link": (0o120777, "run"), "skip": (0, "")}
    )
    arguments = {"dest": tmp_path, "exclude": "sk*"}
    assert [call("unarchive", arguments, data=data).result["changed"] for _ in range(2)] == [True, False]
    assert ((tmp_path / "d/link").read_text(), (tmp_path / "d/run").stat().st_mode) == ("x", 0o100750)
    assert not (tmp_path / "skip").exists()


@pytest.mark.parametrize(
    "members", [{"../stray": (0, "x")}, {"up": (0o120777, ".."), "up/new/stray": (0, "x")}]
)
def test_a_zip_file_stays_in_its_folder(call, tmp_path, members):
    (tmp_path / "dest").mkdir()
    assert call("unarchive", {"dest": tmp_path / "dest"}, data=zip_of(tmp_path / "a.zip", **members)).result[
        "failed"
    ]
    assert sorted(os.listdir(tmp_path)) == ["a.zip", "dest"]
