"""Which variables a task sees on a host, in Ansible's order of precedence."""

import os
from collections.abc import Iterator, Sequence

from trueup.ansible import search
from trueup.ansible.playbook.model import Context, Play
from trueup.ansible.playbook.project import Project
from trueup.ansible.running.hosts import Fleet, Host
from trueup.ansible.running.settings import PlaybookRun
from trueup.ansible.templating.templar import Templar
from trueup.ansible.templating.undefined import UndefinedVariable
from trueup.ansible.values import Variables, as_list, place_of
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value


class Scopes:
    """For one play."""

    def __init__(self, play: Play, project: Project, fleet: Fleet, run: PlaybookRun) -> None:
        self._play = play
        self._project = project
        self._fleet = fleet
        self._run = run
        self._shared: Variables = fleet.magic(play.folder)
        self._found: dict[tuple[str, ...], str] = {}
        self.prompted: dict[str, Value] = {}

    def refresh(self, title: str, everyone: Sequence[Host], batch: Sequence[Host]) -> None:
        """Before each task, since hosts fail and groups grow."""
        remaining, in_batch = ([host.name for host in hosts if not host.lost] for hosts in (everyone, batch))
        roles, needed = list(self._play.role_names), list(self._play.dependency_names)
        self._shared = self._fleet.magic(self._play.folder) | {
            "ansible_play_name": title,
            "ansible_play_hosts_all": [host.name for host in everyone],
            "ansible_play_hosts": remaining,
            "ansible_play_batch": in_batch,
            "play_hosts": in_batch,
            "ansible_play_role_names": roles,
            "ansible_dependent_role_names": needed,
            "ansible_role_names": list(dict.fromkeys([*roles, *needed])),
            "role_names": roles,
        }

    def templar(self, context: Context, host: Host | None) -> Templar:
        """Without a host, for the play's own keywords."""
        play, roles = self._play, [*context.roles, *self._play.public_roles]
        role_paths = [role.path for role in context.roles]
        folders = list(dict.fromkeys([*role_paths, *context.folders[:1], play.folder]))
        above_files = [
            {**_about_role(context), "ansible_search_path": folders},
            self._shared,
            self._run.extra_variables,
            context.parameters,
            *([host.assigned, host.included] if host else []),
            context.variables,
            *(role.variables for role in roles),
        ]
        below_files = [
            self.prompted,
            play.variables,
            *([host.facts, self._run.inventory.variables(host.name, play.folder)] if host else []),
            *(role.defaults for role in roles),
            _about_connection(context, host),
        ]
        files: list[Variables] = []
        for entry in as_list(play.written.get("vars_files")):
            so_far = Templar(self._project.templates, [*above_files, *files, *below_files], folders)
            files[:0] = self._variables_file(entry, so_far, host)
        return Templar(self._project.templates, [*above_files, *files, *below_files], folders)

    def _variables_file(self, entry: Value, templar: Templar, host: Host | None) -> Iterator[Variables]:
        try:
            names = tuple(map(str, as_list(templar.render(entry))))
        except UndefinedVariable as error:
            message = f"this file of variables cannot be named: {error.message}"
            if host and host.facts.get("module_setup"):
                raise TrueupError(message, place_of(entry)) from None
            if host:  # its name may need facts that are yet to be gathered
                templar.shared.warn(f"{message}; it is left out until it can", place_of(entry))
            return
        if names not in self._found:
            found = next(
                filter(None, (search.find([self._play.folder], "vars", name) for name in names)), None
            )
            if found is None:
                raise TrueupError(f"there is no file of variables {' or '.join(names)}", place_of(entry))
            self._found[names] = found
        yield self._project.loader.variables(self._found[names])


def _about_connection(context: Context, host: Host | None) -> Variables:
    """Roles read these even where the inventory does not set them."""
    about = {"ansible_connection": context.keywords.get("connection", "ssh")}
    about |= {"ansible_host": host.name} if host else {}
    return about | ({"ansible_user": user} if (user := context.keywords.get("remote_user")) else {})


def _about_role(context: Context) -> Variables:
    if not context.roles:
        return {}
    role, *parents = context.roles
    name = os.path.basename(role.path)
    about: dict[str, Value] = {"role_name": name, "role_path": role.path, "ansible_role_name": role.name}
    if role.name.count(".") == 2:
        about["ansible_collection_name"] = role.name.rpartition(".")[0]
    if parents:
        about["ansible_parent_role_names"] = [parent.name for parent in parents]
        about["ansible_parent_role_paths"] = [parent.path for parent in parents]
    return about
