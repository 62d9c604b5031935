"""What a user installs holds all that it needs."""

import subprocess
import sys
import zipfile

from tools.testbed import PROJECT


def test_the_demo_runs_from_an_installed_wheel(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", PROJECT)
    console = [file for file in (PROJECT / "src/trueup/server/console").rglob("*.*") if file.suffix != ".pyc"]
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        assert {str(file.relative_to(PROJECT / "src")) for file in console} < {*wheel.namelist()}
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    install = [sys.executable, "-m", "pip", "--python", "venv", "install", "--no-compile"]
    run(*install, "--constraint", PROJECT / "constraints.txt", *tmp_path.glob("*.whl"))
    units = {file.name for file in (tmp_path / "venv/lib/systemd/system").iterdir()}
    assert units == {"trueup-agent.service", "trueup-server.service"}
    assert [*tmp_path.glob("venv/lib/*/site-packages/trueup/operations/trueup-agent.service")]
    assert "corrected 2 of" in run("venv/bin/trueup", "demo")
