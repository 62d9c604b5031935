"""What real Puppet makes of the cases. One process answers them all."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path

from tools.cases.answers import FACTS, GLOBAL_HIERA, NODE, catalog_answer, refusal_answer
from tools.cases.files import MANIFEST, Case, lay_out
from tools.catalogs.outcome import Json, location
from tools.catalogs.sandbox import run, sandbox

HERE = Path(__file__).resolve().parent

# Puppet spends most of a small compile on starting its loaders. A case shares them with the others of its
# site, unless it may define something that they would remember.
_DEFINITION = re.compile(r"\b(class|define|function|type|node)\s")


def ask_puppet(cases: list[Case]) -> list[tuple[str, str]]:
    """For each case the answer, and the message if it is a refusal."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        roots = lay_out(cases, folder)
        jobs = [_job(case, roots[case.site]) for case in cases]
        (folder / "jobs.json").write_text(json.dumps({"node": NODE, "facts": FACTS, "jobs": jobs}))
        output = run(sandbox(["ruby", "-W0", HERE / "driver.rb", folder / "jobs.json"], [HERE, folder]))
    replies = map(json.loads, output.split("\n")[:-1])
    return [
        (refusal_answer(case, location(reply["error"]), roots[case.site]), reply["error"])
        if "error" in reply
        else (catalog_answer(case, json.loads(reply["catalog"]), roots[case.site]), "")
        for case, reply in zip(cases, replies, strict=True)
    ]


def _job(case: Case, root: Path) -> Json:
    settings = {
        "strict": case.site.strict,
        "strict_variables": case.site.strict == "error",
        "hiera_config": str(root / GLOBAL_HIERA),
    }
    return {
        "root": str(root),
        "settings": settings,
        "manifest": str(root / MANIFEST),
        "code": case.manifest,
        "shares_loaders": case.is_inline and not _DEFINITION.search(case.manifest),
    }
