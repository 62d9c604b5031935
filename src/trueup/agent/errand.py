"""Enrolment and upkeep, in a process of their own.

They need an X.509 library, which would take a fifth of a daemon's memory for the rest of its life.
"""

import pickle
import sys
from collections.abc import Callable

from trueup.agent.settings import AgentSettings
from trueup.agent.state import AgentState
from trueup.host.commands import Command, run
from trueup.host.locks import locked
from trueup.model.diagnostics import Diagnostic, TrueupError, explain

_LOCK_SECONDS = 120


def see_to_certificate(settings: AgentSettings, say: Callable[[Diagnostic], None], name: str | None) -> None:
    """Enrols under the name. Without one, keeps up the certificate that the node has."""
    command = Command([sys.executable, "-P", "-m", __name__], stdin=pickle.dumps((settings, name)))
    messages, failure = pickle.loads(run(command._replace(timeout=None)).check().stdout_bytes)
    for message in messages:
        say(message)
    if failure:
        raise failure


def _serve() -> None:
    from trueup.agent.enrolment import Enrolment

    settings, name = pickle.load(sys.stdin.buffer)
    messages: list[Diagnostic] = []
    failure = None
    try:
        state = AgentState(settings.state_dir)
        enrolment = Enrolment(settings, state, messages.append)
        # This process outlives an agent that is killed, and two of them would each make a key.
        with locked(state.path("ssl.lock"), wait=_LOCK_SECONDS, what="an earlier enrolment"):
            if name is None:
                enrolment.upkeep()
            else:
                enrolment.enrol(name)
    except TrueupError as error:
        failure = error
    except Exception as error:
        failure = TrueupError(explain(error).message)
    pickle.dump((messages, failure), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
