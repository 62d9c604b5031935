"""Real modules, as Debian packages them, compile to the catalogs that real Puppet makes."""

import subprocess
import sys

import pytest

from tools.testbed import PROJECT


@pytest.mark.timeout(1200)
def test_every_catalog_is_equal_and_every_refusal_matches():
    check = [sys.executable, "-m", "tools.catalogs", "check", "--command", f"{sys.executable} -m trueup"]
    done = subprocess.run(check, cwd=PROJECT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
