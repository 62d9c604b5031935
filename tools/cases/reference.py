"""What real Puppet makes of the cases. One process answers them all."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

from tools.cases.answers import FACTS, GLOBAL_HIERA, NODE, catalog_answer, refusal_answer
from tools.cases.files import Case
from tools.catalogs.outcome import location
from tools.catalogs.sandbox import run, sandbox

HERE = Path(__file__).resolve().parent


def ask_puppet(cases: list[Case]) -> list[tuple[str, str]]:
    """For each case the answer, and the message if it is a refusal."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        roots = [case.lay_out(folder / str(number)) for number, case in enumerate(cases)]
        jobs = [
            {"environments": str(root.parent), "strict": case.strict, "hiera": str(root / GLOBAL_HIERA)}
            for case, root in zip(cases, roots, strict=True)
        ]
        (folder / "jobs.json").write_text(json.dumps({"node": NODE, "facts": FACTS, "jobs": jobs}))
        output = run(sandbox(["ruby", "-W0", HERE / "driver.rb", folder / "jobs.json"], [HERE, folder]))
    replies = map(json.loads, output.split("\n")[:-1])
    return [
        (refusal_answer(case, location(reply["error"]), root), reply["error"])
        if "error" in reply
        else (catalog_answer(case, json.loads(reply["catalog"]), root), "")
        for case, root, reply in zip(cases, roots, replies, strict=True)
    ]
