"""The node runtime on a real Python 3.9, which is the oldest that push supports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools.testbed import HOME, PROJECT
from trueup.ansible.connection import Connection
from trueup.push.archives import NODE_RUNTIME, PACKAGE, files_under
from trueup.push.ssh import Sessions

SUITES = ("model", "host", "facts", "resources", "engine", "ansible/modules")
COMMAND_LINE_TESTS = "tests/resources/test_manual_and_commands.py"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def find_python():
    versions = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser() / "versions"
    if found := next(versions.glob("3.9.*/bin/python3.9"), None) or shutil.which("python3.9"):
        return found
    prefix = HOME / "conda-python39"
    run("micromamba", "create", "--yes", "--channel", "conda-forge", "--prefix", prefix, "python=3.9")
    return prefix / "bin/python3.9"


@pytest.fixture(scope="module")
def python():
    folder = HOME / "python39"
    if not (folder / "bin/pytest").exists():
        run(find_python(), "-m", "venv", "--clear", folder)
        run(folder / "bin/pip", "install", "--requirement", Path(__file__).with_name("python39.txt"))
    run(folder / "bin/python", "-c", "import sys; assert sys.version_info[:2] == (3, 9)")
    return folder / "bin/python"


def test_all_that_travels_can_be_imported_from_the_zip_alone(python, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    bare = os.path.realpath(python)  # outside the environment that has the tests' libraries
    session = Sessions().open(Connection("old", "old", python=bare, local=True))
    names = [name for name, _ in files_under(PACKAGE, NODE_RUNTIME) if name.endswith(".py")]
    for name in names:
        module = f"trueup/{name}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        session.call("builtins:exec", f"import {module}")
    session.close()
    assert len(names) > 100


def test_a_manifest_is_pushed_to_it(python, tmp_path):
    (tmp_path / "site.pp").write_text(f"file {{ '{tmp_path}/made': content => $facts['kernel'] }}")
    (tmp_path / "hosts").write_text(f"old ansible_connection=local ansible_python_interpreter={python}")
    variables = {"HOME": tmp_path, "PATH": "/usr/bin:/bin", "TRUEUP_STATE_DIR": tmp_path / "state"}
    run(sys.executable, "-m", "trueup", "push", "site.pp", "-i", "hosts", cwd=tmp_path, env=variables)
    assert (tmp_path / "made").read_text() == "Linux"


def test_its_own_tests_pass(python):
    suites = [f"tests/{name}" for name in SUITES]
    options = ["--quiet", "-p", "no:cacheprovider", "--ignore", COMMAND_LINE_TESTS]
    run(python, "-m", "pytest", *options, *suites, cwd=PROJECT, env={**os.environ, "PYTHONPATH": "src"})
