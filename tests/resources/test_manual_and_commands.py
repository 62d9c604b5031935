"""`resource`, `describe` and `filebucket`, the reference page, and the manual's example of a type."""

import io
import json
import re
from contextlib import redirect_stdout

import pytest

from tools import type_reference
from tools.testbed import PROJECT
from trueup.cli.main import main
from trueup.puppet.resource_code import resource_code


@pytest.fixture
def trueup(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("TRUEUP_STATE_DIR", str(tmp_path / "state"))

    def run(*arguments, status=0):
        actual = main([str(argument) for argument in arguments])
        output = "".join(capfd.readouterr())
        assert actual == status, output
        return output

    return run


@pytest.fixture
def type_file(tmp_path):
    path = tmp_path / "modules/site/lib/trueup/types/env_var.py"
    path.parent.mkdir(parents=True)
    path.write_text(re.search(r"```python\n(.*?)```", (PROJECT / "docs/extending.md").read_text(), re.S)[1])
    return path


def test_the_reference_is_current():
    assert type_reference.PAGE.read_text() == type_reference.render(), "python -m tools.type_reference"


def test_describe(trueup):
    assert re.search(r"tidy +Removes files", trueup("describe"))
    assert "Must be a number of seconds. Default: 300." in trueup("describe", "Exec")
    described = json.loads(trueup("describe", "exec", "--json"))
    assert [provider["name"] for provider in described["providers"]] == ["posix", "shell"]
    assert "no resource type nothing" in trueup("describe", "nothing", status=1)


def test_resource_sets_and_shows(trueup, tmp_path):
    path = tmp_path / "file"
    assert "ensure   => 'absent'" in trueup("resource", "file", path, "content= a=b ", "--noop")
    assert "mode     => '0600'" in trueup("resource", "file", path, "content= a=b ", "mode=600")
    assert path.read_text() == " a=b "
    (shown,) = json.loads(trueup("resource", "file", path, "--json"))
    assert (shown["title"], shown["attributes"]["ensure"]) == (str(path), "file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["file"], "cannot be listed"),
        (["gadget", "x"], "no resource type gadget"),
        (["class", "x"], "has no state"),
        (["file", "/no/such/file", "colour=red"], "no attribute 'colour'"),
        (["file", "/no/such/file", "ensure=file"], "/no/such does not exist"),
        (["file", "/no/such/file", "ensure"], "not NAME=VALUE"),
    ],
)
def test_resource_refuses(trueup, arguments, message):
    assert message in trueup("resource", *arguments, status=1)


def test_printed_code_means_what_it_shows(trueup, tmp_path):
    for content in ("it's a \\ $x", 'two\nlines "$x" \\ \x1b'):
        trueup("apply", "-e", resource_code("file", f"{tmp_path}/file", {"content": content}))
        assert (tmp_path / "file").read_text() == content


def test_replaced_content_is_listed_shown_and_restored(trueup, tmp_path):
    path = tmp_path / "file"
    path.write_text("by hand")
    assert "no content is kept" in trueup("filebucket", "restore", path, status=1)
    trueup("resource", "file", path, "content=managed")
    (version,) = json.loads(trueup("filebucket", "list", path, "--json"))
    assert trueup("filebucket", "show", version["id"]) == "by hand"
    trueup("filebucket", "restore", path, "--to", tmp_path / "copy")
    trueup("filebucket", "restore", version["id"])
    assert path.read_text() == (tmp_path / "copy").read_text() == "by hand"


def test_the_manual_s_type_works_everywhere(trueup, tmp_path, type_file):
    path, modules = tmp_path / "environment", ("--modulepath", tmp_path / "modules")
    path.write_text("EDITOR=nano\nPAGER=less\n")
    code = ("apply", "-e", f"env_var {{ 'EDITOR': value => 'vi', path => '{path}' }}", "--detailed-exitcodes")
    assert "+EDITOR=vi" in trueup(*code, *modules, "--diff", status=2)
    trueup(*code, *modules)
    assert path.read_text() == "PAGER=less\nEDITOR=vi\n"
    assert "A variable in a file" in trueup("describe", "env_var", *modules)
    trueup("resource", "env_var", "PAGER", "ensure=absent", f"path={path}", *modules)
    assert path.read_text() == "EDITOR=vi\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("{}['key']", r"env_var.py:\d+: KeyError: 'key'"),
        ("self.context.run(Command('ls -l'))", "not a string"),
    ],
)
def test_a_provider_s_slip_is_explained(trueup, tmp_path, type_file, call, message):
    source = type_file.read_text().replace("self.context.rewrite(", f"{call}; (")
    type_file.write_text(f"from trueup.api import Command\n{source}")
    code = f"env_var {{ 'A': path => '{tmp_path}/environment' }}"
    assert re.search(message, trueup("apply", "-e", code, "--modulepath", tmp_path / "modules", status=1))


def test_a_run_goes_on_when_its_output_cannot_be_written(trueup, tmp_path):
    with open("/dev/full", "wb", buffering=0) as full, redirect_stdout(io.TextIOWrapper(full)):
        trueup("apply", "-e", f"file {{ ['{tmp_path}/a', '{tmp_path}/b']: content => '' }}")
    assert (tmp_path / "b").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n\nx = 1 / 0", "env_var.py:3: .*ZeroDivisionError"),
        ("\ndef", "env_var.py:2: .*SyntaxError"),
        ("", "declares no type"),
        (
            "from trueup.api import *\nclass EnvVar(Resource):\n    values = Property(Text, '')",
            "env_var.py:2: .*declare that attribute as 'values_'",
        ),
    ],
)
def test_a_broken_type_is_reported_with_its_line(trueup, tmp_path, type_file, source, message):
    type_file.write_text(source)
    assert re.search(message, trueup("describe", "env_var", "--modulepath", tmp_path / "modules", status=1))
