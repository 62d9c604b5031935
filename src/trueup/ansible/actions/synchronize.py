"""The action `synchronize`, which works out where rsync runs and how it reaches the host."""

import os
import shlex

from trueup.ansible import search
from trueup.ansible.actions.job import Job
from trueup.ansible.connection import Connection
from trueup.ansible.modules.arguments import Strings
from trueup.ansible.modules.call import Outcome
from trueup.ansible.values import as_json
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

_OF_THE_ACTION = ("mode", "dest_port", "private_key", "set_remote_user", "use_ssh_args", "verify_host")


def synchronize(job: Job) -> Outcome:
    if (mode := job.arguments.get("mode", "push")) not in ("push", "pull"):
        raise TrueupError(f"'mode' should be push or pull, not {mode!r}")
    host, arguments = job.reach(None), job.but(*_OF_THE_ACTION)
    if job.delegate == host.name and not host.local:
        return job.run("synchronize", arguments)
    if job.delegate and not job.reach(job.delegate).local:
        raise UnsupportedError("synchronize can be delegated only to its own host or to the controller")
    near, far = ("src", "dest") if mode == "push" else ("dest", "src")
    arguments[near] = _on_controller(job, str(job.required(near)))
    if host.local:
        return job.run("synchronize", arguments)
    from trueup.ansible.modules.entry import outcome_of  # it brings the engine with it

    arguments |= _over_ssh(job, host, far)
    return outcome_of(job.timed(job.call("synchronize", as_json(arguments))))


def _on_controller(job: Job, path: str) -> str:
    """To rsync, a final slash means a folder's content."""
    folders = job.templar.folders
    if ":" in path or path.startswith("/"):
        return path
    found = search.find(folders, "files", path) or os.path.join(folders[-1], os.path.expanduser(path))
    return found.rstrip("/") + "/" * path.endswith("/")


def _over_ssh(job: Job, host: Connection, far: str) -> dict[str, Value]:
    if host.password or (host.become and host.become.password):
        raise UnsupportedError("synchronize cannot give a password to ssh or sudo", hint="use copy")
    key = job.arguments.get("private_key") or host.key_file
    route = host._replace(
        port=int(job.number("dest_port", 0)) or host.port,
        key_file=key and os.path.expanduser(key),
        user=host.user if job.flag("set_remote_user", default=True) else None,
    )
    shell = shlex.join(["ssh", *route.ssh_options, "-o", "BatchMode=yes"])
    address = f"[{host.address}]" if ":" in host.address else host.address
    program = host.become and shlex.join(["sudo", "-n", "-u", host.become.user, "rsync"])
    return {
        far: f"{address}:{job.required(far)}",
        "rsync_opts": [f"--rsh={shell}", *Strings.parse(as_json(job.arguments.get("rsync_opts") or []))],
        "rsync_path": job.arguments.get("rsync_path") or program,
    }
