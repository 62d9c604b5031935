"""The module `synchronize`. Its action has already said where `src` and `dest` are."""

from __future__ import annotations

from trueup.ansible.modules.arguments import Bool, Int, Path, Str, Strings, default, flag, optional, required
from trueup.ansible.modules.module import Module

_CHANGE = "<changed>"


class Synchronize(Module):
    """Runs rsync on the controller, or on the host itself if the task is delegated to it.

    It also takes `mode`, `dest_port`, `private_key` and `set_remote_user`. Unlike in Ansible, SSH always
    checks the host's key and gets the inventory's arguments, whatever `verify_host` and `use_ssh_args` say.
    """

    src = required(Path)
    dest = required(Path)
    archive = default(Bool, True)
    recursive = optional(Bool)
    links = optional(Bool)
    perms = optional(Bool)
    times = optional(Bool)
    owner = optional(Bool)
    group = optional(Bool)
    checksum = flag()
    compress = default(Bool, True)
    copy_links = flag()
    delay_updates = default(Bool, True)
    delete = flag()
    dirs = flag()
    existing_only = flag()
    partial = flag()
    rsync_opts = default(Strings, [])
    rsync_path = optional(Str)
    rsync_timeout = default(Int, 0)

    def run(self) -> None:
        done = self.task.run(
            "rsync", *self._options(), f"--out-format={_CHANGE}%i %n%L", "--", self.src, self.dest
        )
        self.result["rc"] = done.status
        lines = done.check().stdout.splitlines()
        self.result.update(changed=any(line.startswith(_CHANGE) for line in lines))
        self.result["stdout_lines"] = [line.removeprefix(_CHANGE) for line in lines]
        self.result["msg"] = "".join(f"{line}\n" for line in self.result["stdout_lines"])

    def _options(self) -> list[str]:
        options = ["-F", *["--dry-run"] * self.task.check, *["--delete-after"] * self.delete]
        options += ["--existing"] * self.existing_only
        for name in ("archive", "checksum", "compress", "copy_links", "delay_updates", "dirs", "partial"):
            options += [f"--{name.replace('_', '-')}"] * self.values[name]
        for name in ("recursive", "links", "perms", "times", "owner", "group"):
            if self.values[name] is not None:
                options.append(f"--{name}" if self.values[name] else f"--no-{name}")
        options += [f"--timeout={self.rsync_timeout}"] if self.rsync_timeout else []
        options += [f"--rsync-path={self.rsync_path}"] if self.rsync_path else []
        return options + self.rsync_opts
