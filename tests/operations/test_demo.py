import os
import subprocess
import sys


def test_the_demo_shows_a_repair_and_cleans_up():
    done = subprocess.run(
        [sys.executable, "-m", "trueup", "demo"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "-port    = 6666" in done.stdout
    assert "+port    = 8080" in done.stdout
    assert "corrected 2 at once" in done.stdout
    assert ("-m trueup demo" in done.stdout) == (os.geteuid() == 0)
    folder = done.stdout.split("with everything under ")[1].splitlines()[0]
    assert not os.path.exists(folder)
