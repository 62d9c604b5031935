import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml


@pytest.fixture
def external(tmp_path, facts_of):
    def build(files, **options):
        folder = tmp_path / "facts.d"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o755 if content.startswith(b"#!") else 0o644)
        return facts_of(
            external_dirs=[str(folder), "/no/such/folder"],
            parse_yaml=lambda text, _: yaml.safe_load(text),
            **options,
        )

    return build


@pytest.mark.parametrize(
    ("name", "content", "value"),
    [
        ("a.txt", b"# note\n\nRole=caf\xc3\xa9=1\n", "café=1"),
        ("a.txt", b"\xef\xbb\xbfrole=web\r\n\r\n", "web"),
        ("a.txt", b"other=1\rrole=web\r", "web"),
        ("a.json", b'\xef\xbb\xbf{"role": {"a": [1]}}', {"a": [1]}),
        ("a.yaml", b"role: [true]\r\n", [True]),
        ("a b", b"#!/bin/sh\necho role=7", "7"),
        ("a.sh", b"#!/bin/sh\necho 'role=a: b'", "a: b"),
        ("a.sh", b"#!/bin/sh\necho 'role: 7'", 7),
        ("a.sh", b"#!/bin/sh\necho '{\"role\": 7}'", 7),
        ("a.txt.bak", b"role=old", None),
        (".a.txt", b"role=hidden", None),
        ("README", b"role=prose", None),
        ("a.yaml", b"", None),
    ],
)
def test_external_facts(external, warnings, name, content, value):
    assert external({name: content}).get("role") == value
    assert not warnings


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.json", b"{", "Expecting"),
        ("a.json", b"[1]", "should hold a mapping"),
        ("a.txt", b"role=caf\xe9", "not UTF-8"),
        ("a.sh", b"#!/bin/sh\necho role=half; exit 3", "3"),
        ("a.sh", b"#!/bin/sh\necho role=half; sleep 60", "did not finish"),
    ],
)
def test_a_bad_external_fact_costs_only_itself(external, warnings, name, content, complaint):
    facts = external({name: content, "z.txt": b"other=1"}, time_limit=2)
    assert (facts.get("role"), facts["other"]) == (None, "1")
    [warning] = warnings
    assert complaint in warning.message
    assert warning.location.file.endswith(name)


def test_variables_beat_external_facts_which_beat_core_facts(external):
    facts = external({"a.txt": b"kernel=Mine\nrole=file"}, environ={"FACTER_Role": "variable"})
    assert (facts["kernel"], facts["role"]) == ("Mine", "variable")


def module_with(tmp_path, code):
    file = tmp_path / "modules/site/lib/trueup/facts/site.py"
    file.parent.mkdir(parents=True)
    file.write_text(code)
    return str(tmp_path / "modules/site/lib")


def test_the_documented_python_fact(tmp_path, facts_of):
    [example] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/facts.md").read_text(), re.S
    )
    assert facts_of(lib_dirs=[module_with(tmp_path, example)])["site"] == {"label": "WEB1"}


def test_python_facts_are_confined_and_checked(tmp_path, facts_of, warnings):
    code = """from trueup.api import fact
a = fact("a", confine={"kernel": ["windows", "Darwin"]})(lambda facts: 1)
b = fact("b")(lambda facts: object())
c = fact("kernel", confine={"is_virtual": False})(lambda facts: "Mine")
"""
    facts = facts_of(lib_dirs=[module_with(tmp_path, code)])
    assert (facts.get("b"), facts["kernel"], facts.get("a")) == (None, "Mine", None)
    assert [(warning.location.line, "not a object" in warning.message) for warning in warnings] == [(3, True)]


def test_a_python_file_that_cannot_load_is_a_warning(tmp_path, facts_of, warnings):
    assert facts_of(lib_dirs=[module_with(tmp_path, "def (")])["kernel"] == "Linux"
    assert "SyntaxError" in warnings[0].message


@pytest.fixture
def metadata_service():
    pages, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            asked.append(self.path)
            token = pages.get("/latest/api/token")
            allowed = self.command == "PUT" or self.headers["X-aws-ec2-metadata-token"] == token
            self.send_response(200 if allowed and self.path in pages else 404)
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        do_GET = do_PUT = answer  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", pages, asked
        server.shutdown()


def test_aws_metadata_is_read_with_a_token_and_without_credentials(facts_of, metadata_service):
    url, pages, asked = metadata_service
    tree = {"": "ami-id\niam/\nkeys/", "ami-id": "ami-1", "iam/": "security-credentials/", "keys/": "0=me"}
    pages.update({f"/latest/meta-data/{path}": text for path, text in tree.items()})
    pages.update({"/latest/api/token": "T", "/latest/user-data/": "hello\n"})
    assert "ec2_metadata" not in facts_of()
    facts = facts_of(cloud_metadata=url)
    assert facts["ec2_metadata"] == {"ami-id": "ami-1", "iam": {}, "keys": {"0": {}}}
    assert (facts["ec2_userdata"], facts["cloud"]) == ("hello", {"provider": "aws"})
    assert not any("credentials" in path for path in asked)


def test_google_metadata_is_shortened(facts_of, metadata_service):
    url, pages, _ = metadata_service
    instance = {"zone": "projects/1/zones/z", "attributes": {"ssh-keys": "a\nb\n"}}
    pages["/computeMetadata/v1/?recursive=true&alt=json"] = json.dumps({"instance": instance})
    facts = facts_of(cloud_metadata=url)
    assert facts["gce"] == {"instance": {"zone": "z", "attributes": {"ssh-keys": ["a", "b"]}}}
    assert facts["cloud"] == {"provider": "gce"}
