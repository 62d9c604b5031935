import subprocess
import sys

import pytest

from tests.engine.harness import declare, failures, messages
from trueup.resources.types.package import apt, dnf, dnfmodule, gem, rpm
from trueup.resources.types.package.apk import Apk
from trueup.resources.types.package.dpkg import Dpkg

STATUS = """\
Package: dpkg
Status: install ok installed
Architecture: amd64
Version: 1.22
Description: a field's further lines are indented
 Version: 9

Package: lib
Status: hold ok triggers-pending
Architecture: amd64
Version: 2

Package: lib
Status: install ok installed
Architecture: i386
Version: 1
Provides: mta, other (= 1)

Package: gone
Status: deinstall ok config-files
Architecture: all
Version: 1

Package: broken
Status: install ok half-configured
Architecture: all
Version: 1
"""
# Installs its operands, unless one of them is "bad".
APT_GET = r"""
while [ "$1" != install ]; do shift; done; shift
case " $* " in *" bad "*) echo "no bad" >&2; exit 100;; esac
printf '\nPackage: %s\nStatus: install ok installed\nVersion: 1\n' "$@" >>status
"""


@pytest.fixture
def calls(tmp_path, monkeypatch, fake_programs):
    (tmp_path / "status").write_text(STATUS)
    monkeypatch.setattr(Dpkg, "admin_dir", str(tmp_path))
    return fake_programs({"apt-get": APT_GET, "apt-cache": "exit 1", "dpkg": "exit 1"})


def package(name, **attributes):
    return declare("package", name, provider="apt", **attributes)


@pytest.mark.parametrize(
    ("name", "attributes", "in_sync"),
    [
        ("dpkg", {"ensure": "1.22"}, True),
        ("lib", {"ensure": "2", "mark": "hold"}, True),
        ("lib", {"mark": "none"}, False),
        ("lib:i386", {"ensure": "<2"}, True),
        ("mta", {"allow_virtual": True}, True),
        ("mta", {"ensure": "absent"}, True),
        ("gone", {"ensure": "absent"}, True),
        ("gone", {"ensure": "purged"}, False),
        ("Unheard-Of", {"ensure": "purged"}, True),
        ("broken", {}, False),
    ],
)
def test_reading_starts_no_program(node, calls, name, attributes, in_sync):
    report = node.apply(package(name, **attributes), noop=True)
    assert (not messages(report), failures(report), calls()) == (in_sync, [], [])


def test_the_journal_of_an_interrupted_dpkg_counts(node, calls, tmp_path):
    (tmp_path / "updates").mkdir()
    (tmp_path / "updates/0001").write_text(
        "Package: dpkg\nStatus: install ok unpacked\nArchitecture: amd64\n"
    )
    assert messages(node.apply(package("dpkg"), noop=True)) == ["Package[dpkg]: created (noop)"]


def test_a_failed_transaction_is_halved_until_the_bad_name_is_alone(node, calls):
    report = node.apply(*map(package, ["a", "b", "bad", "c"]), package("d", install_options=[{"-t": "x"}]))
    assert [call.partition("confold ")[2] for call in calls()] == [
        "install a b bad c",
        "install a b",
        "install bad c",
        "install bad",
        "install c",
        "-t=x install d",
    ]
    assert [result.ref.title for result in report.resources if result.failed] == ["bad"]


def test_a_transaction_that_fails_after_installing_everything_is_not_passed_over(node, calls, fake_programs):
    fake_programs({"apt-get": APT_GET + "echo 'a trigger failed'; exit 100"})
    report = node.apply(package("a"), package("b"))
    assert messages(report) == ["Package[a]: created", "Package[b]: created"]
    (warning,) = (entry.message for entry in report.logs if entry.level == "warning")
    assert warning.endswith("exited with 100: a trigger failed")


def test_success_without_the_wanted_version_is_a_failure(node, calls):
    assert failures(node.apply(package("a", ensure="2"))) == ["it is absent after installing 2"]


def test_success_without_the_removal_is_a_failure(node, calls, fake_programs):
    node.apply(package("a"))
    fake_programs({"apt-get": "exit 0"})
    assert failures(node.apply(package("a", ensure="absent"))) == ["1 is still installed after its removal"]


def test_the_wait_for_dpkgs_lock_is_bounded(node, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(Dpkg, "lock_wait", 0.3)
    script = f"import fcntl; f = open('{tmp_path}/lock', 'w'); fcntl.lockf(f, fcntl.LOCK_EX); input('!')"
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1) as holder:
        holder.stdout.read(1)
        report = node.apply(package("a"), package("b"))
        holder.communicate(b"\n")
    assert failures(report) == [f"process {holder.pid} still holds {tmp_path}/lock after 0.3 s"] * 2
    assert calls() == []


def test_purging_spares_a_package_that_is_managed_under_another_title_or_name(node, calls):
    managed = declare("package", "tool", name="dpkg", provider="dpkg")
    report = node.apply(managed, package("lib:amd64"), declare("resources", "package", purge=True), noop=True)
    assert messages(report) == ["Package[lib:i386]: removed (noop)"]


def test_apk(node, tmp_path, monkeypatch, fake_programs):
    (tmp_path / "installed").write_text("C:x\nP:musl\nV:1.2_rc1-r0\n\nP:old\nV:1-r0\n")
    monkeypatch.setattr(Apk, "database", str(tmp_path / "installed"))
    calls = fake_programs(
        {"apk": r"printf 'musl policy:\n  1.2_rc1-r0:\n    lib/apk\n  1.2-r0:\n    main\n'"}
    )
    wanted = {"musl": "latest", "new": "latest", "old": "absent"}
    node.apply(*(declare("package", name, ensure=ensure, provider="apk") for name, ensure in wanted.items()))
    assert calls() == ["apk policy musl", "apk --wait 300 add --upgrade musl new", "apk --wait 300 del old"]


def test_disabling_a_dnf_module_removes_no_package(node, tmp_path, monkeypatch, fake_programs):
    (tmp_path / "db.module").write_text("[db]\nstream=15\nprofiles=server\nstate=enabled\n")
    monkeypatch.setattr(dnfmodule, "_STATES", str(tmp_path))
    calls = fake_programs({"dnf": "echo state=disabled >db.module"})
    node.converge(declare("package", "db", ensure="disabled", provider="dnfmodule"))
    assert calls() == ["dnf -y module disable db"]


def test_parsers():
    policy = "a:\n  Installed: 1\n  Candidate: 1:2\nv:\n  Installed: (none)\n  Candidate: (none)\n"
    assert apt.parse_policy(policy) == {"a": "1:2"}
    assert apt.parse_madison(" a | 2-1 | http://x amd64 Packages\n a | 3 | http://x Sources\n") == ["2-1"]
    listing = (
        "\nlong.name.noarch\n     1:2-3.el9   base\nb.src 1-1 base\nObsoleting Packages\nc.noarch 1-1 x\n"
    )
    assert dnf.parse_listing(listing) == {"long.name": ["1:2-3.el9"], "long.name.noarch": ["1:2-3.el9"]}
    kernels = rpm.parse_packages("kernel 5.1-1 x86_64\nkernel 5.2-1 x86_64\n")
    assert [len(kernels[key].versions) for key in ("kernel", "kernel.x86_64", "kernel-5.1")] == [2, 2, 1]
    assert gem.parse_list("\njson (2.9 x86_64-linux, default: 2.7)\n")["json"].versions == ["2.9", "2.7"]


@pytest.mark.parametrize(("installed", "installs"), [("1.0", 1), ("2.0", 0)])
def test_the_latest_gem_of_a_file_is_the_one_in_it(node, fake_programs, installed, installs):
    script = f"""case $1 in
        list) echo 'tool ({installed})';;
        specification) printf '%s\\n' '--- !ruby/object:Gem::Version' "version: '2.0'";;
    esac"""
    calls = fake_programs({"gem": script})
    wanted = declare("package", "tool", provider="gem", ensure="latest", source="/srv/tool.gem")
    assert not failures(node.apply(wanted))
    assert calls().count("gem install --no-document /srv/tool.gem") == installs


def test_pip_refuses_the_latest_of_a_source(node, fake_programs):
    calls = fake_programs({"pip": "echo tool==1.0"})
    wanted = declare("package", "tool", provider="pip", ensure="latest", source="git+file:///srv/tool")
    assert "cannot tell the latest version of a 'source'" in str(failures(node.apply(wanted)))
    assert calls() == []
