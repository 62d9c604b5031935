"""Modules that work through a program. A script stands in for it, and notes how it was called."""

import tarfile

import pytest

from trueup.ansible.modules import programs
from trueup.ansible.modules.network import ufw
from trueup.ansible.modules.system import kernel_modules
from trueup.ansible.modules.task import Task


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a script on the PATH, and gives a function that lists its calls."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:/usr/bin:/bin")

    def install(name, body=""):
        (log := folder / f"{name}.log").touch()
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> {log}\n{body}\n')
        (folder / name).chmod(0o755)
        return lambda: log.read_text().splitlines()

    return install


def changes(call, module, arguments):
    """In check mode, for real, and for real again."""
    results = [call(module, arguments, check=check).result for check in (True, False, False)]
    assert not any(result.get("failed") for result in results), results
    return [result["changed"] for result in results]


def test_an_apache_module_is_enabled_once(call, program, tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "_APACHE", str(tmp_path))
    for name in ("mods-available", "mods-enabled"):
        (tmp_path / name).mkdir()
    program("apache2", "echo mod_logio.c")
    calls = program("a2enmod", f"[ $1 = cgi ] || touch {tmp_path}/mods-enabled/$1.load")
    assert changes(call, "apache2_module", {"name": "rewrite"}) == [True, True, False]
    assert changes(call, "apache2_module", {"name": "logio"}) == [False] * 3
    assert calls() == ["rewrite"]
    assert call("apache2_module", {"name": "cgi"}).result["failed"]


def test_a_kernel_module_is_loaded_and_kept(call, program, tmp_path, monkeypatch):
    for constant in ("_AT_BOOT", "_OPTIONS"):
        (tmp_path / constant).mkdir()
        monkeypatch.setattr(kernel_modules, constant, str(tmp_path / constant))
    (tmp_path / "_OPTIONS/old.conf").write_text("options unreal a=0\n")
    calls = program("modprobe")
    call("modprobe", {"name": "unreal", "params": "a=1", "persistent": "present"})
    assert calls() == ["-- unreal a=1"]
    assert [path.read_text() for path in sorted(tmp_path.glob("_*/*"))] == [
        "unreal\n",
        "#options unreal a=0\n",
        "options unreal a=1\n",
    ]
    gone = {"name": "unreal", "state": "absent", "persistent": "absent"}
    assert changes(call, "modprobe", gone) == [True, True, False]


def test_make_builds_only_what_is_out_of_date(call, program, tmp_path):
    calls = program("make", 'case "$*" in *--question) test -e built;; *) touch built;; esac')
    arguments = {"chdir": tmp_path, "target": "all", "params": {"A": 1}, "jobs": 2}
    assert changes(call, "make", arguments) == [False, True, False]
    assert calls()[1] == "-j 2 all A=1"


def test_an_acl_is_set_if_any_file_lacks_it(call, program, tmp_path):
    program("getfacl", "echo user::rwx")
    calls = program(
        "setfacl", f"[ $1 = --test ] || touch {tmp_path}/set; echo 'a: *,*'; ls {tmp_path}/set >&2 || echo b"
    )
    arguments = {"path": tmp_path, "entry": "default:user:ann:r", "state": "present", "recursive": True}
    assert changes(call, "acl", arguments) == [True, True, False]
    assert calls()[2] == f"--default --recursive --modify=user:ann:r -- {tmp_path}"


def test_a_sudo_rule_is_written_only_if_visudo_takes_it(call, program, tmp_path):
    program("visudo", "grep -q /bin")
    rule = {"name": "r", "group": "adm", "runas": "root", "setenv": True, "sudoers_path": tmp_path}
    assert changes(call, "sudoers", {**rule, "commands": ["/bin/a", "/bin/b"]}) == [True, True, False]
    assert call("sudoers", {**rule, "commands": "relative"}).result["failed"]
    assert (tmp_path / "r").read_text() == "%adm ALL=(root)NOPASSWD:SETENV: /bin/a, /bin/b\n"


def test_a_password_is_hashed_again_only_if_it_is_another(call, tmp_path):
    (path := tmp_path / "users").write_text("ann:$apr1$salt$VEpBc9VHGUKwI9.yg13Iu0\nbob:{SHA}x\n")
    assert changes(call, "htpasswd", {"path": path, "name": "ann", "password": "secret"}) == [False] * 3
    assert changes(call, "htpasswd", {"path": path, "name": "ann", "password": "other"}) == [
        True,
        True,
        False,
    ]
    assert "scheme" in call("htpasswd", {"path": path, "name": "bob", "password": "other"}).result["msg"]
    assert changes(call, "htpasswd", {"path": path, "name": "ann", "state": "absent"}) == [True, True, False]
    assert path.read_text() == "bob:{SHA}x\n"


def test_selinux_is_configured_for_the_next_boot(call, program, tmp_path):
    program("setenforce")
    (path := tmp_path / "config").write_text("# note\nSELINUX=enforcing\nSELINUXTYPE=targeted\n")
    assert call("selinux", {"state": "disabled", "file": path}).result["changed"]
    assert path.read_text() == "# note\nSELINUX=disabled\nSELINUXTYPE=targeted\n"
    assert (
        "no policy" in call("selinux", {"state": "permissive", "policy": "none", "file": path}).result["msg"]
    )


def test_an_iptables_rule_is_added_once(call, program, tmp_path):
    calls = program("iptables", f"[ $4 = --check ] || touch {tmp_path}/rule; [ -e {tmp_path}/rule ]")
    rule = {"chain": "INPUT", "source": "!10.0.0.1", "ctstate": "NEW,RELATED", "reject_with": "tcp-reset"}
    assert changes(call, "iptables", rule) == [True, True, False]
    added = "INPUT ! -s 10.0.0.1 -j REJECT -m conntrack --ctstate NEW,RELATED --reject-with tcp-reset"
    assert [line for line in calls() if "--check" not in line] == [f"--wait --table filter --append {added}"]


@pytest.mark.parametrize("name", ["source", "destination_ports"])
def test_an_empty_value_does_not_widen_an_iptables_rule(call, program, name):
    calls = program("iptables")
    result = call("iptables", {"chain": "INPUT", "jump": "ACCEPT", name: ""}).result
    assert f"'{name}' is empty" in result["msg"]
    assert calls() == []


@pytest.mark.parametrize(
    ("arguments", "ensured"),
    [
        ({"name": "a=1.0", "state": "absent"}, []),
        ({"name": "a=2.*", "state": "absent"}, ["absent"]),
        ({"name": "a>=1", "state": "absent", "purge": True}, ["purged"]),
        ({"name": "a", "state": "absent", "only_upgrade": True}, ["absent"]),
        ({"name": "a", "only_upgrade": True}, ["present"]),
        ({"name": "a", "state": "latest", "only_upgrade": True}, ["latest"]),
        ({"name": "*", "state": "absent"}, None),
        ({"name": "*,a", "state": "latest"}, None),
    ],
)
def test_apt_moves_and_removes_only_what_was_asked(call, monkeypatch, arguments, ensured):
    asked = []
    monkeypatch.setattr(Task, "read", lambda _, package: package.but(ensure="2.0", versions=["2.0"]))
    monkeypatch.setattr(Task, "converge", lambda _, *packages: asked.extend(packages))
    result = call("apt", arguments, check=True).result
    assert (None if result.get("failed") else [package.ensure for package in asked]) == ensured


@pytest.mark.parametrize(
    ("arguments", "asked"),
    [
        ({"name": [], "state": "latest"}, []),
        ({"name": "a*", "state": "absent"}, ["--assumeno remove a*"]),
        ({"name": "a", "state": "latest"}, ["--assumeno upgrade a"]),
    ],
)
def test_dnf_with_update_only_upgrades_only_what_is_named(call, program, arguments, asked):
    calls = program("dnf")
    call("dnf", {**arguments, "update_only": True})
    assert calls() == asked


def test_a_ufw_rule_is_added_once(call, program, tmp_path, monkeypatch):
    monkeypatch.setattr(ufw, "_RULE_FILES", [str(tmp_path / "rules")])
    written = "printf '*filter\\n### tuple ### allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 in\\n'"
    calls = program("ufw", f"case $1 in --dry-run) {written};; allow) {written} > {tmp_path}/rules;; esac")
    rule = {"rule": "allow", "port": 22, "proto": "tcp"}
    assert changes(call, "ufw", rule) == [True, True, False]
    assert not call("ufw", rule, check=True).result["changed"]
    assert "allow from any to any port 22 proto tcp" in calls()


def test_a_capability_joins_those_that_a_program_has(call, program):
    program("getcap", 'echo "$1 cap_chown,cap_kill=ep"')
    calls = program("setcap")
    assert changes(call, "capabilities", {"path": "/p", "capability": "cap_kill+pe"}) == [False] * 3
    call("capabilities", {"path": "/p", "capability": "cap_net_raw=+ep"})
    assert calls() == ["cap_chown=ep cap_kill=ep cap_net_raw=ep /p"]


def test_a_mysql_user_is_left_with_the_privileges_given(call, program, tmp_path):
    calls = program(
        "mariadb",
        f"""case $(tee -a {tmp_path}/sql) in
        SELECT*) printf 'localhost\\t{b"*667F407DE7C6AD07358FA38DAED7828A72014B4E".hex().upper()}\\n';;
        SHOW*) echo 'GRANT SELECT, DROP ON `app`.* TO `ann`@`localhost` WITH GRANT OPTION';;
        esac""",
    )
    login = {"login_password": "hidden", "config_file": tmp_path / "none"}
    call("mysql_user", {"name": "ann", "password": "a", "priv": "app.*:select,INSERT", **login})
    assert [line for line in (tmp_path / "sql").read_text().splitlines() if line[0] != "S"] == [
        "REVOKE DROP ON `app`.* FROM `ann`@`localhost`;",
        "REVOKE GRANT OPTION ON `app`.* FROM `ann`@`localhost`;",
        "GRANT INSERT ON `app`.* TO `ann`@`localhost`;",
    ]
    assert "hidden" not in str(calls())


def test_a_label_alone_reaches_what_tar_unpacks(call, tmp_path, monkeypatch):
    with tarfile.open(archive := tmp_path / "site.tar", "w") as bundle:
        bundle.addfile(tarfile.TarInfo("page"))
    labels = []
    monkeypatch.setattr(Task, "converge", lambda _, *files: labels.extend(each.seltype for each in files))
    call("unarchive", {"src": archive, "dest": tmp_path, "remote_src": True, "setype": "httpd_t"})
    assert labels == ["httpd_t"]
