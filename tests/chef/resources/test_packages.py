"""package, with programs and a database of the test's own."""

import pytest

from trueup.resources.types.package.dpkg import Dpkg

STATUS = "Package: tool\nStatus: install ok installed\nArchitecture: all\nVersion: 1\n"


@pytest.fixture
def calls(kitchen, tmp_path, monkeypatch, fake_programs):
    (tmp_path / "status").write_text(STATUS)
    monkeypatch.setattr(Dpkg, "admin_dir", str(tmp_path))
    kitchen.add("files/tool.seed", "tool tool/colour string red\n")
    return fake_programs(
        {
            "apt-get": "sed -i 's/Version: 1/Version: 2/' status",
            "apt-cache": "exit 1",
            "dpkg": "exit 1",
            "debconf-set-selections": "",
            "dpkg-reconfigure": 'echo "$COLOUR" >dir/colour',
        }
    )


@pytest.mark.parametrize(("version", "programs"), [("1", []), ("2", ["debconf-set-selections", "apt-get"])])
def test_answers_are_loaded_before_a_change_of_version(kitchen, calls, version, programs):
    report = kitchen.run(f"apt_package('tool') {{ version '{version}'; response_file 'tool.seed' }}")
    assert report.status == ("changed" if programs else "unchanged")
    assert [call.split()[0] for call in calls()] == programs


def test_reconfiguring_gets_the_environment(kitchen, calls):
    kitchen.run("apt_package('tool') { response_file 'tool.seed'; environment COLOUR: 1; action :reconfig }")
    assert kitchen.read("colour") == "1\n"
