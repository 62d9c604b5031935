import os
import re
import subprocess
import sys


def test_the_demo_shows_a_repair_and_two_rollouts_and_cleans_up():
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
    bad, good = done.stdout.split("Committing")[1:]
    assert "Halted: web1.demo failed: Exec[reload the web server]" in bad
    assert re.search(r"returned +web1.demo\n.*untouched +db1.demo, web2.demo", bad)
    assert "Done: 2 applied, 1 unchanged" in good
    assert re.search(r"Log in: +https://127.0.0.1:\d+/login#\S+", good)
    folder = done.stdout.split("with everything under ")[1].splitlines()[0]
    assert not os.path.exists(folder)
