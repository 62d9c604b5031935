"""The route by which a git host says that there was a push.

Only the signature counts. What to deploy is learnt from the repository, so a replayed call does no harm.
"""

from __future__ import annotations

import hmac

from aiohttp import web

from trueup.server.code.git_source import GitSource
from trueup.server.errors import ForbiddenError
from trueup.server.web.messages import json_reply, stream_body

PATH = "/hooks/git"
MAX_BODY_BYTES = 25 * 1024 * 1024  # the most that GitHub sends


async def pushed(git: GitSource, secret: str, request: web.Request) -> web.Response:
    key = secret.encode()
    signer = hmac.new(key, digestmod="sha256")
    await stream_body(request, MAX_BODY_BYTES, signer.update)  # anyone can send one, so it is not held
    signature = f"sha256={signer.hexdigest()}"
    proofs = {
        "X-Hub-Signature-256": signature.encode(),  # GitHub, Gitea, Forgejo
        "X-Hub-Signature": signature.encode(),  # Bitbucket
        "X-Gitlab-Token": key,
    }
    given = {name: request.headers.get(name, "").encode(errors="replace") for name in proofs}
    if not any(hmac.compare_digest(given[name], proof) for name, proof in proofs.items()):
        raise ForbiddenError("the webhook's signature is missing or wrong")
    git.deploy_soon()
    return json_reply({}, 202)
