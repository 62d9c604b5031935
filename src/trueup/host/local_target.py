"""This machine as a target."""

from __future__ import annotations

import json
import os
import sys
import threading

from trueup.host import accounts
from trueup.host.commands import Command, run
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.target import Become, dispatch
from trueup.model.values import Json

_SERVE = "from trueup.host.local_target import answer_one_call; answer_one_call()"


class LocalTarget:
    """Calls run in this process, one at a time as they share its environment; another user's in a child."""

    def __init__(self) -> None:
        self._turn = threading.Lock()

    def call(self, entry: str, payload: Json, become: Become | None = None) -> Json:
        if become is not None and accounts.uid_of(become.user) != os.geteuid():
            return _call_as(become, entry, payload)
        with self._turn:
            try:
                return dispatch(entry, payload)
            except Exception as error:
                raise TrueupError(explain(error).message) from error

    def close(self) -> None:
        pass

    def log_out(self) -> None:
        pass


def _call_as(become: Become, entry: str, payload: Json) -> Json:
    python = [sys.executable, "-I", "-c", _SERVE]
    request = b"\n" + json.dumps([entry, payload]).encode()
    if os.geteuid() == 0:
        command = Command(python, user=become.user, cwd="/", env=_identity(become.user))
    elif become.password is None:
        command = Command(["sudo", "-n", "-H", "-u", become.user, "--", *python])
    else:
        command = Command(["sudo", "-S", "-p", "", "-H", "-u", become.user, "--", *python])
        request = str(become.password.unwrap()).encode() + request
    done = run(command._replace(stdin=request, timeout=None, keep_locale=True))
    if not done.ok:
        raise TrueupError(f"could not become {become.user}: {done.stderr.strip()}")
    answer = json.loads(done.stdout_bytes)
    if "error" in answer:
        raise TrueupError(answer["error"])
    return answer["value"]


def _identity(user: str) -> dict[str, str]:
    import pwd

    account = pwd.getpwuid(accounts.uid_of(user))
    return {"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name}


def answer_one_call() -> None:
    # The request is the last line: sudo leaves the password unread when it needs none.
    entry, payload = json.loads(sys.stdin.buffer.read().rpartition(b"\n")[2])
    try:
        answer = {"value": dispatch(entry, payload)}
    except Exception as error:
        answer = {"error": explain(error).message}
    json.dump(answer, sys.stdout)
