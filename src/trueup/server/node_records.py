"""Records that nodes make, as both the API and a node's own `--json` show them."""

from __future__ import annotations

from trueup.model.drift import Drift
from trueup.model.presence import Pause
from trueup.model.values import Json
from trueup.server.documents import iso_time


def describe_drift(drift: Drift) -> Json:
    described = drift.to_wire()
    return {"at": iso_time(described.pop("time")), **described}


def describe_pause(pause: Pause) -> Json:
    return {
        "subject": pause.subject,
        "ends_at": iso_time(pause.until),
        "reason": pause.reason,
        "by": pause.by,
    }
