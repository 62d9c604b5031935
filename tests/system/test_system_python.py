"""The distribution's own Python: on Debian 12, an early 3.11 with faults in its regular expressions."""

import json
import subprocess

from tools.testbed import PROJECT

MANIFEST = r"""$a = 'it\'s' notify { "x${a}/$ y$a": }  # a comment"""


def test_strings_are_read_alike(tmp_path):
    (tmp_path / "site.pp").write_text(MANIFEST)
    (tmp_path / "facts.json").write_text("{}")
    command = ["/usr/bin/python3", "-m", "trueup", "compile", "a", "--manifest", "site.pp"]
    variables = {"PYTHONPATH": PROJECT / "src", "HOME": tmp_path}
    output = subprocess.check_output([*command, "--facts", "facts.json"], cwd=tmp_path, env=variables)
    assert json.loads(output)["resources"][-1]["title"] == "xit's/$ yit's"
