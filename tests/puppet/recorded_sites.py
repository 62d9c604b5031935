"""Small sites, each with cases whose answers were recorded from real Puppet.

A file in `sites` holds the site's files, each under a line `--- PATH`, and then `--- cases`. A case is Puppet
code up to a line that holds ` #=>`. That line is an expression, followed by its value in JSON (and then any
resources that were declared), or by `refused`. If the expression is the word `catalog`, the answer outlines
the whole catalog, and a refusal says which line of the case Puppet blames. To fill in the answers, as root:

    python -m tests.puppet.recorded_sites tests/puppet/sites/NAME.txt
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools.catalogs.outcome import location

HERE = Path(__file__).parent
SITES = sorted((HERE / "sites").glob("*.txt"))
NODE = "web1.example.com"
FACTS = {
    "os": {"family": "Debian", "release": {"major": "13"}},
    "role": "web",
    "app-tier": "front",
    "services": ["mail", "dns"],
    "dotted.name": {"x": 1},
    "processors": {"count": 4},
}
REFUSED = "refused"
_MARK = " #=>"
_SHOWN = ("parameters", "sensitive_parameters")


class Case(NamedTuple):
    line: int
    manifest: str
    answer: str


def write_site(site, folder):
    """The global layer is in `folder/global`, and all else in `folder/production`."""
    _, *parts = re.split(r"^--- (\S+)\n", site.read_text().partition("--- cases\n")[0], flags=re.MULTILINE)
    (folder / "production").mkdir(exist_ok=True)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        path = folder / name if name.startswith("global/") else folder / "production" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("@SITE@", str(folder)))


def cases(site):
    lines = site.read_text().split("\n")
    start = lines.index("--- cases") + 1
    pending = []
    for number, line in enumerate(lines[start:], start=start + 1):
        expression, is_last, answer = line.partition(_MARK)
        if is_last:
            report = f"$the_result = ({expression})\nnotify {{ result: message => [$the_result] }}\n"
            yield Case(
                number, "\n".join([*pending, "" if expression == "catalog" else report]), answer.strip()
            )
        pending = [] if is_last else [*pending, line]


def outline(catalog):
    """Each resource in order, with its parameters, its tags and what contains it; then the classes."""
    containers = {}
    for edge in catalog["edges"]:
        containers.setdefault(edge["target"], set()).add(edge["source"])
    parts = []
    for each in catalog["resources"][3:]:
        ref = f"{each['type']}[{each['title']}]"
        words = ["@@" * each["exported"] + ref]
        words += [json.dumps(each[key], sort_keys=True) for key in _SHOWN if each.get(key)]
        words += ["#" + ",".join(sorted(each["tags"])), *(f"in {c}" for c in sorted(containers.get(ref, ())))]
        parts.append(" ".join(words))
    return "; ".join([*parts, "classes " + ",".join(sorted(set(catalog["classes"])))])


def refusal_in(case, message):
    place = location(message)
    is_placed = place and place[0].endswith("/case.pp") and "$the_result" not in case.manifest
    return f"{REFUSED} at line {place[1]}" if is_placed else REFUSED


def answer_in(catalog):
    if not any(each["title"] == "result" for each in catalog["resources"]):
        return outline(catalog)
    declared = {
        f"{each['type']}[{each['title']}]": each.get("parameters", {})
        for each in catalog["resources"]
        if each["type"] not in ("Class", "Stage", "Node")
    }
    value = json.dumps(declared.pop("Notify[result]")["message"][0], ensure_ascii=False)
    return f"{value} {json.dumps(declared, sort_keys=True)}" if declared else value


def ask_puppet(site):
    """Real Puppet's answer to each case, with its message if it refused."""
    from tools.catalogs.sandbox import sandbox

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_site(site, folder)
        job = {"node": NODE, "facts": FACTS, "manifests": [case.manifest for case in cases(site)]}
        command = sandbox(["ruby", "-W0", HERE / "recorded_sites.rb", folder], share=[HERE, folder])
        done = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return [
        (refusal_in(case, each), each) if isinstance(each, str) else (answer_in(each), "")
        for case, each in zip(cases(site), json.loads(done.stdout), strict=True)
    ]


def record(site):
    lines = site.read_text().split("\n")
    for case, (answer, message) in zip(cases(site), ask_puppet(site), strict=True):
        lines[case.line - 1] = f"{lines[case.line - 1].partition(_MARK)[0]}{_MARK} {answer}"
        if message and case.answer != answer:
            print(f"{site.name}:{case.line}: {' '.join(message.split())[:230]}")
    site.write_text("\n".join(lines))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(Path(argument))
