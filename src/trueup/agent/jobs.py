"""Takes the steps of jobs that a server has for this node, each at most once.

A step is noted on disk before it begins, and its result is kept there until a server has it.
"""

import hashlib
import json
import os
import random
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from trueup.agent.connection import Connection
from trueup.agent.state import AgentState
from trueup.model.diagnostics import Diagnostic, TrueupError, explain
from trueup.model.jobs import Assignment, StepResult
from trueup.model.values import Json

_FOLDER = "jobs"
_REMEMBER_SECONDS = 30 * 86400
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 30.0
_INTERRUPTED = StepResult("unknown", "the agent was stopped while it took this step")


class Jobs:
    def __init__(
        self,
        certname: str,
        state: AgentState,
        connect: Callable[[], Connection],
        perform: Callable[[Assignment], StepResult],
        say: Callable[[Diagnostic], None],
    ) -> None:
        self._certname = certname
        self._state = state
        self._connect = connect
        self._perform = perform
        self._say = say
        self._claim = secrets.token_hex(16)
        for name in (f"{_FOLDER}/{name}" for name in state.names(_FOLDER)):
            if waiting := state.read_json(name):
                threading.Thread(target=self._deliver, args=[name, waiting], daemon=True).start()

    def fetch(self) -> None:
        """After a failure it must be called again: the server may have given the steps out all the same."""
        self._forget_old()
        for assignment in map(Assignment.from_wire, self._post("steps", {"claim": self._claim})):
            key = json.dumps(assignment[:3]).encode()
            name = f"{_FOLDER}/{hashlib.sha256(key).hexdigest()[:32]}"
            if not self._state.has(name):  # a database that was restored may offer a step again
                self._state.write_json(name, _outcome(assignment, _INTERRUPTED))
                threading.Thread(target=self._take, args=[name, assignment], daemon=True).start()
        self._claim = secrets.token_hex(16)

    def _take(self, name: str, assignment: Assignment) -> None:
        message = f"job {assignment.job}, for {assignment.node}: {assignment.action}"
        self._say(Diagnostic(message, severity="notice"))
        try:
            result = self._perform(assignment)
        except Exception as error:
            result = StepResult("unknown", explain(error).message)
        with suppress(OSError):  # the step may well have filled the disk
            self._state.write_json(name, _outcome(assignment, result))
        self._deliver(name, _outcome(assignment, result))

    def _deliver(self, name: str, outcome: Json) -> None:
        patience = _FIRST_RETRY
        while True:
            try:
                self._post("results", outcome)
                self._state.write_json(name, {})
                return
            except (TrueupError, OSError):
                time.sleep(random.uniform(patience / 2, patience))
                patience = min(2 * patience, _LONGEST_RETRY)

    def _post(self, route: str, data: Json) -> Json:
        target, body = f"/internal/v1/{route}/{self._certname}", json.dumps(data).encode()
        with closing(self._connect()) as connection:
            reply = connection.request("POST", target, {"Content-Type": "application/json"}, body)
        if reply.status != 200:
            raise reply.refusal(f"a job's {route}")
        return reply.json()

    def _forget_old(self) -> None:
        for name in (f"{_FOLDER}/{name}" for name in self._state.names(_FOLDER) if name.isalnum()):
            if os.stat(self._state.path(name)).st_mtime < time.time() - _REMEMBER_SECONDS:
                self._state.remove(name)


def _outcome(assignment: Assignment, result: StepResult) -> Json:
    job, node, step, _ = assignment
    return {"job": job, "node": node, "step": step, "result": result.to_wire()}
