import json
import textwrap
from typing import NamedTuple

import pytest

from tests.ansible.comparison import statuses


class Result(NamedTuple):
    status: int
    output: str
    report: str

    @property
    def tasks(self):
        return statuses(json.loads(self.report))["localhost"]


class Project:
    """A folder of playbooks, and the command line run in it."""

    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def command(self, *arguments):
        from trueup.cli.main import main  # not at the top: modules/ is also tested on Python 3.9

        status = main(list(map(str, arguments)))
        return Result(status, "".join(self._capsys.readouterr()), "")

    def apply(self, *arguments):
        report = self.root / "report.json"
        result = self.command("apply", *arguments, "--state-dir", self.root / "state", "--report", report)
        return result._replace(report=report.read_text() if report.exists() else "")

    def play(self, tasks, *arguments):
        """The first task is on line 4."""
        body = textwrap.indent(textwrap.dedent(tasks).lstrip("\n"), "    ")
        self.write("site.yml", f"- hosts: all\n  gather_facts: false\n  tasks:\n{body}")
        return self.apply("site.yml", *arguments)


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)
