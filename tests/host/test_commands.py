import os
import signal

import pytest

from trueup.host import processes
from trueup.host.commands import Command, CommandError, CommandNotFound, CommandTimeout, run, which


def shell(script, **options):
    return run(Command(["sh", "-c", script], **options))


def test_streams_status_and_surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("GONE", "here")
    script = 'cat; echo "$PWD $LC_ALL $NEW ${GONE-unset} $(umask)"; printf "\\377" >&2; exit 3'
    result = shell(script, stdin=b"in ", cwd=str(tmp_path), env={"NEW": "1", "GONE": None}, umask=0o027)
    assert (result.stdout, result.stderr_bytes, result.status) == (
        f"in {tmp_path} C 1 unset 0027\n",
        b"\xff",
        3,
    )


def test_large_input_and_output_do_not_block_and_output_is_bounded(monkeypatch):
    monkeypatch.setattr(processes, "OUTPUT_LIMIT", 200_000)
    result = shell("tee /dev/stderr; printf end", stdin=b"x" * 1_000_000)
    assert (len(result.stdout), len(result.stderr), result.stdout[-4:]) == (200_000, 200_000, "xend")


def test_a_failure_says_what_ran_and_what_it_said():
    with pytest.raises(CommandError, match=r"^`sh -c 'echo no >&2; exit 2'` exited with 2: no$"):
        shell("echo no >&2; exit 2").check()
    assert shell("kill -9 $$").complaint.endswith("was ended by signal 9")


def test_a_background_child_that_holds_stdout_does_not_hang_the_run_and_lives_on():
    pid = int(shell("sleep 600 & echo $!", timeout=30).stdout)
    os.kill(pid, signal.SIGKILL)  # raises if it is gone


@pytest.mark.parametrize("closing", ["", "exec >&- 2>&-;"])
def test_a_timeout_ends_the_whole_process_group(tmp_path, closing):
    with pytest.raises(CommandTimeout, match=r"within 0\.3 s"):
        shell(f"{closing} (trap '' TERM; flock lock sleep 600) & wait", timeout=0.3, cwd=str(tmp_path))
    assert shell("flock --timeout 60 lock true", cwd=str(tmp_path)).ok


@pytest.mark.parametrize(
    "argv",
    [
        ["sh", "-c", "echo hunter2; false"],
        ["hunter2"],
        ["sh", "-c", "sleep 9 # hunter2"],
        ["echo", "hunter2\0"],
    ],
)
def test_a_secret_command_is_in_no_error(argv):
    with pytest.raises(CommandError, match="redacted") as caught:
        run(Command(argv, secret=True, timeout=0.2)).check()
    assert "hunter2" not in str(caught.value)


def test_a_missing_program_user_or_directory_is_named():
    with pytest.raises(CommandNotFound, match="'no-such-program' was not found"):
        run(Command(["no-such-program"]))
    with pytest.raises(CommandError, match="working directory /no/such does not exist"):
        shell("true", cwd="/no/such")
    with pytest.raises(Exception, match="no user 'no-such-user'"):
        shell("true", user="no-such-user")


def test_system_programs_are_found_under_cron_s_short_path(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert which("sh").endswith("/bin/sh")
    assert shell("true").ok
