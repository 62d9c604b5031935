"""Waits until nodes have applied what the current code gives them."""

import time

from trueup.server.client import ApiClient

_ASKED_AT_ONCE = 100
_POLL_SECONDS = 0.2


def await_convergence(client: ApiClient, only: str | None, seconds: float) -> dict[str, str]:
    """The nodes that are still behind at the end, each with the reason."""
    deadline = time.monotonic() + seconds
    everyone = [only] if only else [node["name"] for node in client.items("nodes")]
    asked = everyone
    while True:
        behind: dict[str, str] = {}
        for start in range(0, len(asked), _ASKED_AT_ONCE):
            lags = client.call("POST", "convergence", nodes=asked[start : start + _ASKED_AT_ONCE])
            behind |= {lag["node"]: lag["reason"] for lag in lags["items"] if not lag["converged"]}
        if (not behind and asked is everyone) or (behind and time.monotonic() >= deadline):
            return behind
        time.sleep(_POLL_SECONDS if behind else 0)
        # The last to catch up may have exported something that the others now lack.
        asked = list(behind) or everyone
