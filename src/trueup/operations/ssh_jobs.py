"""Carries out a plan over SSH, and tells of each step as it ends."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing

from trueup.ansible.connection import Connection
from trueup.model.diagnostics import TrueupError
from trueup.model.jobs import Plan, Step, StepResult, Taken
from trueup.model.target import Unreachable
from trueup.push.batches import Tally, in_batches
from trueup.push.session import Session
from trueup.push.ssh import Sessions


def run_over_ssh(
    plan: Plan,
    hosts: Sequence[str],
    connections: Mapping[str, Connection],
    forks: int,
    tell: Callable[[Taken], None],
) -> Tally:
    """`connections` also has the plan's helpers. Each of those takes one step at a time."""
    opener = Sessions()
    sessions = {name: opener.open(connection) for name, connection in connections.items()}
    turns = {name: threading.Lock() for name in connections}

    def take_turn(node: str) -> str:
        results: list[StepResult] = []
        while (ending := plan.ending(results)) is None:
            step = plan.steps[len(results)]
            runner = step.host or node
            with turns[runner]:
                results.append(_take(step, node, sessions[runner], connections[runner]))
            tell(Taken(node, step.phase, step.host, results[-1]))
        with turns[node]:
            sessions[node].close()
        return ending

    with ExitStack() as stack:
        for session in sessions.values():
            stack.enter_context(closing(session))
        return in_batches(hosts, plan.batching, forks, take_turn)


def _take(step: Step, node: str, session: Session, connection: Connection) -> StepResult:
    payload, begun = {"action": step.action.to_wire(), "target": node}, False
    try:
        session.connect()
        begun = True
        answer = session.call("trueup.host.actions:perform_sent", payload, connection.become)
        return StepResult.from_wire(answer)
    except Unreachable as error:
        return StepResult("unknown" if begun else "unreachable", error.diagnostic.render())
    except TrueupError as error:
        return StepResult("failed", error.diagnostic.render())
