"""Plays a list of module calls, with trueup's modules or with Ansible's own, and gives comparable results.

On a host with Ansible, `python3 scenarios.py ansible|trueup FILE.yml` prints them as JSON. That is how
files.json is recorded. Each call is made in check mode, for real, and for real again; `shell` only once.
"""

import importlib
import json
import os
import runpy
import sys
import tempfile
from pathlib import Path

import yaml

# Words for people, what differs from run to run or from host to host, and Ansible's own plumbing.
UNCOMPARED = {
    *("msg", "diff", "invocation", "exception", "warnings", "deprecations", "stderr", "cmd", "md5sum", "src"),
    *("start", "end", "delta", "elapsed", "atime", "ctime", "mtime", "inode", "dev", "cache_update_time"),
    *("blocks", "block_size", "version", "attributes", "attr_flags", "mimetype", "charset", "status"),
    *("uid", "gid", "owner", "group", "pw_name", "gr_name", "size", "nlink", "backup", "backup_file"),
    "extract_results",
}
STATUS = ("changed", "failed", "skipped")


def with_trueup(name, arguments, check):
    from trueup.ansible.modules.call import ModuleCall
    from trueup.ansible.modules.entry import run_module
    from trueup.ansible.modules.table import resolve

    with tempfile.TemporaryDirectory() as state:
        call = ModuleCall(resolve(name), arguments, check, state_dir=state)
        return json.loads(json.dumps(run_module(call.to_wire())))["result"]


def with_ansible(name, arguments, check):
    """Forks for each call, which is many times quicker than a playbook."""
    from ansible.module_utils import basic

    if name == "shell":
        name, arguments = "command", {**arguments, "_uses_shell": True}
    collection, _, short = name.rpartition(".")
    module = (
        f"ansible_collections.{collection}.plugins.modules.{short}"
        if collection
        else f"ansible.modules.{name}"
    )
    request = {**arguments, "_ansible_check_mode": check, "_ansible_remote_tmp": "/tmp/ansible"}
    with tempfile.TemporaryFile("w+") as output:
        if os.fork() == 0:
            try:
                sys.stdout = output
                basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": request}).encode()
                basic._ANSIBLE_PROFILE = "legacy"
                runpy.run_module(module, run_name="__main__")
            except Exception as error:
                print(json.dumps({"failed": True, "msg": repr(error)}))
            finally:
                output.flush()
                os._exit(0)
        os.wait()
        output.seek(0)
        return json.loads(output.read().strip().rpartition("\n")[2])


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if key not in UNCOMPARED}
    if isinstance(value, list):
        return sorted(map(comparable, value), key=lambda item: json.dumps(item, sort_keys=True))
    return value


def summary(name, result):
    status = {key: bool(result.get(key)) for key in STATUS}
    if status["failed"]:
        return {"failed": True, **({"rc": result["rc"]} if name in ("command", "shell") else {})}
    said = {} if name == "shell" else {"stdout": None}
    return {
        key: value for key, value in {**comparable(result), **status, **said}.items() if value is not None
    }


def play(steps, call, folder):
    """`@` stands for the folder, at the start of a path."""
    results = []
    for step in json.loads(json.dumps(steps).replace("@/", f"{folder}/")):
        ((name, arguments),) = step.items()
        if isinstance(arguments, str):
            results.append([summary(name, call(name, {"cmd": arguments, "chdir": str(folder)}, False))])
        else:
            results.append([summary(name, call(name, arguments, check)) for check in (True, False, False)])
    return json.loads(json.dumps(results).replace(f"{folder}/", "@/"))


def disagreements(steps, theirs, ours):
    """trueup may say more than Ansible, but nothing else."""
    return [
        f"{step} (call {number}): {key} is {mine.get(key)!r}, not {value!r}"
        for step, expected, actual in zip(steps, theirs, ours)
        for number, (real, mine) in enumerate(zip(expected, actual))
        for key, value in real.items()
        if mine.get(key) != value
    ]


def load(path):
    return yaml.safe_load(Path(path).read_text())


def main(tool, path):
    os.umask(0o022)
    if tool == "ansible":
        importlib.import_module("ansible.module_utils.urls")  # once, rather than in each child
    results = {}
    for title, steps in load(path).items():
        with tempfile.TemporaryDirectory() as folder:
            results[title] = play(steps, with_ansible if tool == "ansible" else with_trueup, folder)
    lines = [
        f"{json.dumps(title)}: [\n" + ",\n".join(json.dumps(step, sort_keys=True) for step in steps) + "\n]"
        for title, steps in results.items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main(*sys.argv[1:])
