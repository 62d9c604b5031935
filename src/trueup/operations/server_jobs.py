"""Follows the work that a server carries out."""

import time
from collections import Counter
from collections.abc import Callable

from trueup.model.diagnostics import TrueupError
from trueup.model.jobs import StepResult, Taken
from trueup.model.values import Json
from trueup.push.batches import Tally
from trueup.server.client import ApiClient
from trueup.server.errors import UnavailableError

_POLL_SECONDS = 0.25
_SERVER_WAIT_SECONDS = 120.0


def follow_job(api: ApiClient, job_id: str, tell: Callable[[Taken], None]) -> Tally:
    """Until it ends. It waits for a server that is being restarted."""
    endings: dict[str, str] = {}
    told: Counter[str] = Counter()
    job = api.call("GET", "jobs", job_id)
    while True:
        for turn in job["turns"]:
            node = turn["node"]
            for step, result in list(zip(job["steps"], turn["results"], strict=False))[told[node] :]:
                tell(Taken(node, step["phase"], step["host"], StepResult.from_wire(result)))
            endings[node], told[node] = turn["state"], len(turn["results"])
        if job["ended_at"]:
            return Tally(endings, job["stopped"])
        job = ask_again(api, "jobs", job_id, f"trueup jobs show {job_id}", since_revision=job["revision"])


def follow_plan(api: ApiClient, plan_id: str, on_progress: Callable[[int, int], None]) -> Json:
    """The plan, once it is made. `on_progress` gets how many nodes are done, and of how many."""
    while (state := api.call("GET", "plans", plan_id))["state"] == "running":
        on_progress(state["done"], state["total"])
        time.sleep(_POLL_SECONDS)
    if state["error"]:
        raise TrueupError(f"the plan failed: {state['error']}")
    return state["result"]


def ask_again(api: ApiClient, kind: str, name: str, command: str, **fields: Json) -> Json:
    """After a moment. `command` is how to follow the work, should the server stay away."""
    deadline = time.monotonic() + _SERVER_WAIT_SECONDS
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            return api.call("GET", kind, name, **fields)
        except UnavailableError as error:
            if time.monotonic() > deadline:
                hint = f"it goes on when the server is back; `{command}` follows it"
                raise TrueupError(error.message, hint=hint) from error
