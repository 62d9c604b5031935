"""What holds for all modules: names, arguments, uploads, diffs, backups, secrets and triggers."""

import os

import pytest

from tools import ansible_reference
from trueup.ansible.modules import table
from trueup.host.backups import Backups


def test_the_reference_is_current():
    assert ansible_reference.PAGE.read_text() == ansible_reference.render(), (
        "python -m tools.ansible_reference"
    )


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("apt", "apt"),
        ("ansible.builtin.systemd_service", "systemd"),
        ("ansible.legacy.yum", "dnf"),
        ("community.general.ini_file", "ini_file"),
        ("community.mysql.mysql_db", "mysql_db"),
        ("community.general.not_yet", "community.general.not_yet"),
        ("ansible.builtin.aptt", None),
        ("someone.theirs.copy", None),
    ],
)
def test_names_resolve(spelling, name):
    assert table.resolve(spelling) == name


def test_another_systems_module_fails_only_when_it_runs(call):
    assert table.unknown_arguments("zypper", ["anything"]) == []
    assert "zypper is not supported" in call("zypper", {"name": "vim"}).result["msg"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"path": "f", "colour": "red"}, "unknown argument: colour"),
        ({"state": "touch"}, "'path' is required"),
        ({"path": "f", "state": "gone"}, "'state' must be one of absent"),
        ({"path": "f", "force": "perhaps"}, "'force' must be a boolean"),
        ({"path": "f", "mode": 0o17777}, "'mode' must be a mode"),
        ({"path": "f", "attr": "+i"}, "'attributes' is not supported"),
        ({"path": "", "state": "absent"}, "'path' is empty"),
    ],
)
def test_a_bad_argument_fails_by_name(call, arguments, complaint):
    result = call("file", arguments, check=True).result
    assert result["failed"]
    assert complaint in result["msg"]


def test_a_replaced_file_is_shown_kept_and_watched(call, tmp_path):
    path = tmp_path / "sent"
    assert "+old" in call("copy", {"dest": tmp_path}, data=b"old\n", diff=True).events[0].diff

    held = call("copy", {"dest": path}, data=b"new\n", diff=True, check=True)
    assert (held.result["changed"], held.events[0].status, path.read_text()) == (True, "noop", "old\n")
    assert "-old\n+new\n" in held.events[0].diff

    assert call("copy", {"dest": path}, data=b"new\n", watch=True).triggers == [
        ["PathChanged", str(path), True, False]
    ]
    backups = Backups(call.state)
    assert backups.content(backups.find(str(path))) == b"old\n"


def test_a_large_file_is_asked_for_only_when_it_differs(call, tmp_path):
    path = tmp_path / "large"
    path.write_text("same")
    assert call("copy", {"dest": path}, withheld=b"other").needs_upload
    assert call("copy", {"dest": path}, withheld=b"other", check=True).result["changed"]
    assert call("copy", {"dest": path, "mode": "0600"}, withheld=b"same").result["mode"] == "0600"


def test_refused_content_leaves_the_old_file(call, tmp_path):
    path = tmp_path / "a file"
    path.write_text("good")
    assert call("copy", {"dest": path, "validate": "grep -q good %s"}, data=b"bad").result["failed"]
    assert (os.listdir(tmp_path), path.read_text()) == (["a file"], "good")
    assert call("copy", {"dest": path, "validate": "grep -q good %s"}, data=b"very good").result["changed"]


def test_a_new_file_follows_the_umask(call, tmp_path):
    os.umask(0o077)
    assert call("copy", {"dest": tmp_path / "new/"}, data=b"x").result["mode"] == "0600"


def test_the_environment_reaches_only_the_program(call):
    result = call("command", {"_raw_params": "echo $WORD '$WORD;' *"}, environment={"WORD": "a b"}).result
    assert result["stdout"] == "a b a b; *"
    assert call("shell", {"cmd": "echo $WORD"}, environment={"WORD": "c"}).result["stdout"] == "c"
    assert "WORD" not in os.environ


def test_a_script_runs_with_its_arguments(call, tmp_path):
    arguments = {"_raw_params": "'a b' c", "chdir": tmp_path, "creates": "made"}
    script = b'#!/bin/sh\necho "$1"; touch made\n'
    assert call("script", arguments, data=script).result["stdout"] == "a b\n"
    assert call("script", arguments, data=script).result["skipped"]


def test_facts_are_filtered_and_local_ones_read(call, tmp_path):
    (tmp_path / "site.fact").write_text("\ufeff[rack]\r\nrow = 7\r\n")
    arguments = {
        "gather_subset": "!all",
        "fact_path": tmp_path,
        "filter": ["local", "ansible_system", "*memtotal*"],
    }
    facts = call("setup", arguments).result["ansible_facts"]
    assert facts == {"ansible_system": "Linux", "ansible_local": {"site": {"rack": {"row": "7"}}}}
    assert call("setup", {}).result["ansible_facts"]["ansible_memtotal_mb"] > 0


OWN_MODULE = """
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils._text import to_native

module = AnsibleModule(
    argument_spec={
        "words": {"type": "list", "elements": "str", "required": True, "aliases": ["word"]},
        "count": {"type": "int", "default": "1", "choices": [1, 2]},
        "token": {"no_log": True},
    },
    required_if=[("count", 2, ["token"])],
)
print("chatter")
rc, out, err = module.run_command(["echo", *module.params["words"] * module.params["count"]])
module.exit_json(changed=True, said=to_native(out))
"""


@pytest.mark.parametrize(
    ("arguments", "check", "expected"),
    [
        ({"word": "a,b"}, False, {"changed": True, "said": "a b\n"}),
        ({"word": "hush!", "count": "2", "token": "hush!"}, False, {"said": "[redacted] [redacted]\n"}),
        ({"word": "a"}, True, {"skipped": True}),
        (
            {"word": "a", "count": 2},
            False,
            {"failed": True, "msg": "each of these arguments is required: token"},
        ),
    ],
)
def test_a_roles_own_module_runs(call, arguments, check, expected):
    assert call("own", arguments, source=OWN_MODULE, check=check).result.items() >= expected.items()


def test_a_roles_own_module_that_needs_more_says_what(call):
    message = call("own", {}, source="\nfrom ansible.module_utils.urls import fetch_url").result["msg"]
    assert message.startswith("library/own.py:2: it needs more of Ansible")
    assert "ansible.module_utils.urls" in message


def test_a_roles_own_module_can_place_a_file(call, tmp_path):
    source = """
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"path": {}}, add_file_common_args=True)
path, new = module.params["path"], module.tmpdir + "/new"
with open(new, "w") as file:
    file.write("new")
if changed := module.sha1(new) != module.sha1(path):
    module.backup_local(path)
    module.atomic_move(new, path)
wanted = module.load_file_common_arguments(module.params)
module.exit_json(changed=module.set_fs_attributes_if_different(wanted, changed))
"""
    (path := tmp_path / "f").write_text("old")
    results = [
        call("own", {"path": path, "mode": mode}, source=source).result for mode in ("600", "600", "640")
    ]
    assert [result["changed"] for result in results] == [True, False, True], results
    assert [each.read_text() for each in sorted(tmp_path.iterdir())] == ["new", "old"]
    assert path.stat().st_mode & 0o777 == 0o640
