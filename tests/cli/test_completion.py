import subprocess
import sys

import pytest

ASK = """
source "$1"; shift
COMP_WORDS=(trueup "$@"); COMP_CWORD=$#
_shtab_trueup
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("completion") / "trueup.bash"
    path.write_bytes(subprocess.check_output([sys.executable, "-m", "trueup", "completion", "bash"]))
    return path


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("boo", ["bootstrap"]),
        ("ca rev", ["revoke"]),
        ("apply --deta", ["--detailed-exitcodes"]),
        ("apply si", ["site.pp", "sites"]),
        ("server --code si", ["sites"]),
    ],
)
def test_bash_completes(script, tmp_path, typed, offered):
    (tmp_path / "site.pp").touch()
    (tmp_path / "sites").mkdir()
    answer = subprocess.check_output(
        ["bash", "-c", ASK, "-", script, *typed.split()], cwd=tmp_path, text=True
    )
    assert sorted(answer.split()) == offered
