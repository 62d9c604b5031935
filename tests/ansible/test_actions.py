"""Tasks that go on in the background, and those that need a way to the host of their own."""

import pytest

from trueup.ansible.actions import reboot
from trueup.ansible.actions.job import Job
from trueup.ansible.actions.synchronize import synchronize
from trueup.ansible.connection import Connection
from trueup.ansible.loader import Loader
from trueup.ansible.modules.call import Outcome
from trueup.ansible.templating.passwords import Passwords
from trueup.ansible.templating.templar import Templar, Templates
from trueup.model.diagnostics import TrueupError
from trueup.model.target import Become, Unreachable

WEB = Connection("web", "fd00::1", port=2222, user="ann", become=Become())


def job_for(action, arguments, send=None, folder="."):
    templar = Templar(Templates(Loader(), print), [], [str(folder)])
    return Job(action, arguments, templar, False, False, send, None, lambda _: WEB, lambda call: call)


def test_a_task_goes_on_in_the_background(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    result = project.play(
        """
        - {shell: "until [ -e go ]; do sleep 0.05; done; echo went", async: 600, poll: 0, register: job}
        - {async_status: "jid={{ job.ansible_job_id }}", register: early}
        - command: touch go
        - async_status: jid={{ job.ansible_job_id }}
          register: late
          until: late is finished
          retries: 6000
          delay: 0.1
        - assert: {that: [early is not finished, late is changed, late.stdout == 'went']}
        """
    )
    assert result.status == 0, result.output


def test_reboot_waits_for_another_boot_and_its_test(monkeypatch):
    monkeypatch.setattr(reboot, "_PAUSE_SECONDS", 0)
    answers, asked = iter(["first", None, "first", None, "second", None, ""]), []

    def send(call):
        asked.append(call.arguments["cmd"])
        if (answer := next(answers)) is None:
            raise Unreachable("down")
        return Outcome({"stdout": answer})

    assert reboot.reboot(job_for("reboot", {"msg": "soon", "test_command": "ready"}, send)).result["rebooted"]
    assert asked[1].endswith("; shutdown -r 0 soon")
    assert asked[5:] == ["ready", "ready"]


def test_a_host_that_never_reboots_fails():
    job = job_for("reboot", {"reboot_timeout": -1}, lambda _: Outcome({"stdout": "first"}))
    with pytest.raises(TrueupError, match="it has not rebooted"):
        reboot.reboot(job)


def test_synchronize_tells_rsync_how_to_reach_the_host(tmp_path, monkeypatch):
    (tmp_path / "files/site").mkdir(parents=True)
    (tmp_path / "rsync").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    (tmp_path / "rsync").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    arguments = {"src": "site/", "dest": "/srv", "owner": False, "rsync_opts": "--exclude=a,--exclude=b"}
    job = job_for("synchronize", arguments, folder=tmp_path)
    words = synchronize(job).result["stdout_lines"]
    assert words[-2:] == [f"{tmp_path}/files/site/", "[fd00::1]:/srv"]
    assert {"--rsh=ssh -p 2222 -l ann -o BatchMode=yes", "--rsync-path=sudo -n -u root rsync"} < set(words)
    assert {"--exclude=a", "--exclude=b"} < set(words)
    assert words.index("--archive") < words.index("--no-owner")


@pytest.mark.parametrize("check", [False, True])
def test_a_password_kept_without_a_salt_gets_one_for_good(tmp_path, check):
    (path := tmp_path / "secret").write_bytes(b"old\r\n")
    passwords = Passwords(check=check)
    first = passwords.get(str(path), encrypt="md5_crypt")
    assert passwords.get(str(path), encrypt="md5_crypt") == first
    assert (path.read_bytes() == b"old\r\n") == check
    passwords.save()
    later = Passwords(check=False)
    assert (later.get(str(path)), later.get(str(path), encrypt="md5_crypt")) == ("old", first)
