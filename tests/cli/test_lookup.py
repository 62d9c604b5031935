import json
import re
from pathlib import Path

import pytest

from tests.puppet.site_builder import Site
from trueup.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs/hiera.md").read_text()
FILES = {
    "hiera.yaml": """
        version: 5
        hierarchy:
          - {name: Role, path: "%{role}.yaml"}
          - {name: Family, path: "%{facts.family}.yaml"}
          - {name: Common, path: common.yaml}
    """,
    "data/web.yaml": "port: 443",
    "data/Debian.yaml": "users: {names: [zoë, --bob]}\nlookup_options: {users: {merge: hash}}",
    "data/common.yaml": "port: 80\nusers: {names: [bob, ann]}",
    "manifests/site.pp": "$role = 'web'",
    "facts.json": '{"family": "Debian"}',
}


@pytest.fixture
def lookup(tmp_path, capsys):
    Site(tmp_path, FILES)

    def run(line):
        node = ["--node", "web1.example.com", "--facts", f"{tmp_path}/facts.json"]
        return main(["lookup", *line.split(), "--code", str(tmp_path), *node]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("port", "--- 80\n"),
        ("port --compile", "--- 443\n"),
        ("absent port --render-as s", "80\n"),
        ("absent --default none --json", '"none"\n'),
        ("users.names", '---\n- zoë\n- "--bob"\n'),
        ("users.names --merge deep --knock-out-prefix=-- --sort-merged-arrays", "---\n- ann\n- zoë\n"),
    ],
)
def test_prints_the_value(lookup, line, printed):
    assert lookup(line)[:2] == (0, printed)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent", "no value for 'absent'"),
        ("port --type String", "String"),
        ("port --sort-merged-arrays", "--merge deep"),
        ("", "give a key"),
    ],
)
def test_failures_say_why(lookup, line, cause):
    status, printed, complaint = lookup(line)
    assert (status, printed) == (1, "")
    assert cause in complaint


def test_a_miss_is_explained_too(lookup, tmp_path):
    status, printed, _ = lookup("absent --explain")
    assert status == 1
    assert f"{tmp_path}/data/Debian.yaml (from %{{facts.family}}.yaml)\n        no such key" in printed


def test_explains_options_as_json(lookup):
    (search,) = json.loads(lookup("--explain-options --json")[1])
    assert search["steps"][-1] == {"text": "result", "value": {"users": {"merge": "hash"}}}


def test_the_manuals_example(lookup, tmp_path):
    config, explanation = (re.search(rf"(?s)```{kind}\n(.*?)```", MANUAL)[1] for kind in ("yaml", "text"))
    data = {"data/secrets.eyaml": "", "data/common.yaml": "ntp::servers: [0.pool.ntp.org]"}
    Site(tmp_path, {"hiera.yaml": config, **data})
    assert lookup("ntp::servers --explain")[1] == explanation.replace("/srv/control-repo", str(tmp_path))
