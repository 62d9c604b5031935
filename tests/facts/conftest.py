import os

import pytest

from trueup.facts.gather import gather
from trueup.facts.machine import Machine


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def machine_with(tmp_path):
    def build(files, hardware="x86_64", hostname="web1.example.com"):
        for path, text in files.items():
            file = tmp_path / path.lstrip("/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return Machine(str(tmp_path), os.uname_result(("Linux", hostname, "6.1.0-18-amd64", "#1", hardware)))

    return build


@pytest.fixture
def facts_of(machine_with, warnings):
    def build(files=None, hardware="x86_64", **options):
        options.setdefault("environ", {})
        return gather(warnings.append, machine=machine_with(files or {}, hardware), **options)

    return build
