"""Requests that wait, and signed certificates."""

from __future__ import annotations

from collections.abc import Mapping

from trueup.model.values import Json
from trueup.server.console.visit import Action, Page, Question, Visit
from trueup.server.errors import NotFoundError
from trueup.server.store import certificates
from trueup.server.store.database import Transaction
from trueup.server.web.api.certificates import describe_certificate, describe_request


async def listing(visit: Visit) -> dict[str, object]:
    found = await visit.parts.store.read(_read, visit)
    return found | {"authority": await visit.api("GET /authority")}


def _read(transaction: Transaction, visit: Visit) -> dict[str, object]:
    """Only the page that is shown is parsed."""
    wanted = visit.text("q").lower()
    waiting = [record for record in certificates.requests(transaction) if wanted in record.name]
    latest = {
        record.name: record for record in certificates.certificates(transaction) if wanted in record.name
    }
    state = visit.choice("state", ("requested", "issued"), "requested" if waiting else "issued")
    counts = {"state": state, "counts": {"requested": len(waiting), "issued": len(latest)}}
    if state == "requested":
        requests = visit.excerpt(waiting)
        rows = [describe_request(each) | {"requested_at": each.requested_at} for each in requests.items]
        return counts | {"excerpt": requests, "rows": rows}
    issued = visit.excerpt(list(latest.values()))
    return counts | {"excerpt": issued, "rows": list(map(describe_certificate, issued.items))}


async def _request(visit: Visit) -> Json:
    waiting = await visit.parts.store.read(certificates.requests, visit.name)
    if not waiting:
        raise NotFoundError(f"no request from {visit.name} is waiting")
    return describe_request(waiting[0])


async def _ask_to_sign(visit: Visit) -> Question:
    request = await _request(visit)
    details = {"Fingerprint": request["fingerprint"], **request["extensions"]}
    consequence = (
        "Whoever holds its key gets this node's catalog, and the secrets in it. "
        "Compare the fingerprint with the one that the node printed."
    )
    fixed = {"fingerprint": request["fingerprint"]}
    if request["alt_names"]:
        details["Also asks to be"] = ", ".join(request["alt_names"])
        consequence += " It also asks for other names: signing lets it pass for each of them."
        fixed["allow_alt_names"] = "yes"
    return Question(f"Sign the request of {visit.name}?", consequence, details, fixed)


def _signing_fields(form: Mapping[str, str]) -> dict[str, Json]:
    """The fingerprint makes sure that what is signed is the request that was shown."""
    return {"fingerprint": form.get("fingerprint"), "allow_alt_names": "allow_alt_names" in form}


async def _ask_to_reject(visit: Visit) -> Question:
    shown = (await _request(visit))["fingerprint"]
    return Question(
        f"Reject the request of {visit.name}?",
        "The request is deleted. The node may ask again.",
        {"Fingerprint": shown},
        {"fingerprint": shown},
    )


async def _ask_to_revoke(visit: Visit) -> Question:
    if not await visit.parts.store.read(certificates.certificates, visit.name):
        raise NotFoundError(f"{visit.name} has no certificate")
    return Question(
        f"Revoke the certificate of {visit.name}?",
        "The node is shut out at once, on every server, and must enrol again with a new key. "
        "This cannot be undone.",
    )


PAGES = [Page("/certificates", "certificates", listing)]
ACTIONS = [
    Action(
        "/certificates/{name}/sign",
        "POST /certificates/{name}/sign",
        "Sign",
        _ask_to_sign,
        "/certificates",
        "The certificate is signed.",
        destructive=False,
        fields=_signing_fields,
    ),
    Action(
        "/certificates/{name}/reject",
        "POST /certificates/{name}/reject",
        "Reject",
        _ask_to_reject,
        "/certificates",
        "The request is rejected.",
    ),
    Action(
        "/certificates/{name}/revoke",
        "POST /certificates/{name}/revoke",
        "Revoke",
        _ask_to_revoke,
        "/certificates",
        "The certificate is revoked.",
    ),
]
