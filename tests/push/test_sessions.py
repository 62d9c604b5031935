import os
import signal
import sys
import threading
from contextlib import closing

import pytest

from trueup import __version__
from trueup.ansible.connection import Connection
from trueup.model.diagnostics import FormatError, LimitError, TrueupError
from trueup.model.target import Unreachable
from trueup.push.node.channel import Channel, frame
from trueup.push.session import Session
from trueup.push.ssh import Sessions, ssh_command


def test_one_process_serves_every_call_and_outlives_a_failure(session):
    pid = session.call("os:readlink", "/proc/self")
    with pytest.raises(TrueupError, match="/nowhere: No such file"):
        session.call("os:readlink", "/nowhere")
    assert session.call("os:readlink", "/proc/self") == pid != str(os.getpid())


def test_text_of_any_size_and_kind_goes_both_ways(session):
    text = "é\0\udcff\r\n" * 300_000
    assert session.call("builtins:str", text) == text


def test_what_a_call_prints_or_reads_does_not_disturb_the_session(session):
    assert session.call("os:system", "head -c 300000 /dev/zero; cat") == 0
    assert session.call("builtins:abs", -1) == 1


def test_a_lost_host_is_unreachable_and_the_next_call_reconnects(session):
    with pytest.raises(Unreachable, match="connection was lost"):
        session.call("os:_exit", 3)
    assert session.call("builtins:abs", -1) == 1


def test_the_runtime_is_kept_privately_with_its_bytecode(session, home):
    session.connect()
    session.close()
    [runtime] = (home / ".cache/trueup/push").iterdir()
    assert runtime.stat().st_mode & 0o077 == 0
    assert list(runtime.glob("trueup/push/node/__pycache__/serving.*.pyc"))
    (runtime / "kept.py").write_text("def answer(payload): return 42")
    assert session.call("kept:answer", None) == 42


def test_a_cache_that_others_can_write_to_is_not_used(session, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".cache").mkdir()
    (tmp_path / ".cache").chmod(0o777)
    folder = session.call("builtins:eval", "__import__('sys').path[0]")
    session.close()
    assert not folder.startswith(str(tmp_path))
    assert not os.path.exists(folder)


def test_a_missing_interpreter_is_named(home):
    with pytest.raises(TrueupError, match="/no/python could not start"):
        Sessions().open(Connection("here", "here", python="/no/python", local=True)).connect()


def answering(data, version=__version__):
    """A session with a program that greets like a host, and then sends `data`."""
    greeting = f"Welcome!\ntrueup-ready {version}\n".encode()

    def connect():
        channel = Channel(
            [sys.executable, "-c", f"import os; os.write(1, {greeting + data!r}); os.read(0, 9)"]
        )
        try:
            channel.start(None)
        except TrueupError:
            channel.close()
            raise
        return channel

    return Session(connect)


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (b"\x7f\0\0\0", LimitError, "over the limit of 64 MiB"),
        (b"\0\0\0\2{,", FormatError, "not a JSON object"),
        (frame([1]), FormatError, "not a JSON object"),
        ((20_000).to_bytes(4, "big") + b"[" * 20_000, FormatError, "not a JSON object"),
        (frame({"error": 1}), FormatError, "should be a string"),
        (frame({"ask": "content", "data": {}}), FormatError, "out of turn"),
    ],
    ids=["large", "broken", "list", "deep", "mistyped", "question"],
)
def test_a_malformed_answer_is_refused(data, error, message):
    with pytest.raises(error, match=message):
        answering(data).call("builtins:abs", 1)


def test_another_release_is_refused():
    with pytest.raises(TrueupError, match=r"it has trueup 99\.0"):
        answering(b"", "99.0").connect()


def test_a_host_name_cannot_become_an_option_of_ssh():
    command = ssh_command(Connection("a", "-oProxyCommand=x", port=2222, ssh_arguments=("-J", "gate")))
    assert command[:5] == ["ssh", "-p", "2222", "-J", "gate"]
    assert command[-3:-1] == ["--", "-oProxyCommand=x"]


def test_what_vanishes_from_the_cache_while_it_is_tidied_does_no_harm(session, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (cache := tmp_path / ".cache/trueup/push").mkdir(parents=True)
    (cache / "listed").symlink_to("gone")
    assert session.call("builtins:eval", "__import__('sys').path[0]").startswith(str(cache))


def test_a_connection_that_ended_between_calls_is_opened_again(session):
    pid = int(session.call("os:readlink", "/proc/self"))
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert session.call("builtins:abs", -1) == 1


def test_a_local_interpreter_may_be_several_words(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    here = Connection("here", "here", python=f"/usr/bin/env WORD=given {sys.executable}", local=True)
    with closing(Sessions().open(here)) as session:
        assert session.call("os:getenv", "WORD") == "given"


def test_a_host_with_no_room_for_the_runtime_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nulimit -f 1\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    with pytest.raises(TrueupError, match=r"host: trueup's runtime cannot be unpacked: File too large$"):
        Sessions().open(Connection("here", "here", python=str(python), local=True)).connect()


@pytest.mark.parametrize(
    ("arguments", "cleared"),
    [
        ("-C -o ForwardAgent=yes -oLogLevel=ERROR -l Rob", True),
        ("-R 3128:proxy:3128", False),
        ("-CL8080:db:80", False),
        ("-o RemoteForward=3128", False),
        ("-odynamicforward=1080", False),
    ],
)
def test_ports_are_forwarded_only_if_the_arguments_ask(arguments, cleared):
    command = ssh_command(Connection("a", "a", ssh_arguments=tuple(arguments.split())))
    assert ("ClearAllForwardings=yes" in command) == cleared


def test_a_far_end_that_stays_is_killed_even_if_no_thread_can_start(monkeypatch):
    monkeypatch.setattr("trueup.push.node.channel._END_SECONDS", 0.01)
    monkeypatch.delattr(threading.Thread, "start")
    assert Channel(["sleep", "600"]).close() == -signal.SIGKILL
