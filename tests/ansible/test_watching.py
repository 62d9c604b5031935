import subprocess
import sys

from tools.testbed import wait_until


def test_apply_with_watch_repairs_a_file_and_runs_its_handler(project):
    project.write(
        "site.yml",
        """
        - hosts: localhost
          gather_facts: false
          tasks:
            - {copy: "content=right dest={{ playbook_dir }}/out", notify: Count}
            - shell: echo ran >> commanded
          handlers:
            - {name: Count, shell: echo ran >> handled}
        """,
    )
    command = [sys.executable, "-m", "trueup", "apply", "site.yml", "--watch", "--state-dir", "state"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "RECAP\n" in iter(process.stdout.readline, "")
            project.write("out", "wrong")
            wait_until(lambda: (project.root / "handled").read_text() == "ran\nran\n", "the handler")
        finally:
            process.terminate()
            process.communicate()
    assert [(project.root / name).read_text() for name in ("out", "commanded")] == ["right", "ran\n"]
