"""Reads a playbook, and those that it imports, into plays."""

import os
from dataclasses import replace

from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.invocations import check_defaults, short_name
from trueup.ansible.playbook.model import Context, Play, declared_variables
from trueup.ansible.playbook.project import Project
from trueup.ansible.playbook.steps import Steps
from trueup.ansible.templating.templar import Templar
from trueup.ansible.values import Variables, as_mapping, place_of
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError

# Going in step is one of the orders that `free` and `host_pinned` allow.
_STRATEGIES = ("linear", "free", "host_pinned")


def load_playbook(path: str, project: Project, outer: Context, trail: tuple[str, ...] = ()) -> list[Play]:
    path = os.path.abspath(path)
    if path in trail:
        raise TrueupError("this playbook imports itself", Location(path))
    entries = project.loader.load(path)
    if not entries or not isinstance(entries, list):
        raise TrueupError("a playbook should be a list of plays", place_of(entries) or Location(path))
    plays = []
    for entry in entries:
        try:
            written = as_mapping(entry, "a play")
            imported = next(
                (key for key in written if short_name(str(key)) in ("import_playbook", "include")), None
            )
            if imported:
                plays += _imported(written, imported, project, outer, (*trail, path))
            else:
                plays.append(build_play(written, os.path.dirname(path), project, outer))
        except TrueupError as error:
            error.location = error.location or place_of(entry) or Location(path)
            project.on_error(error)
    return plays


def _imported(
    written: Variables, key: str, project: Project, outer: Context, trail: tuple[str, ...]
) -> list[Play]:
    keywords.check(written, (key, "name", "tags", "vars", "when"), "import_playbook")
    context, folder = outer.within(written), os.path.dirname(trail[-1])
    layers = [{"playbook_dir": folder}, project.extra_variables, context.variables]
    name = Templar(project.templates, layers, [folder]).render(written[key])
    return load_playbook(os.path.join(folder, str(name)), project, context, trail)


def build_play(written: Variables, folder: str, project: Project, outer: Context) -> Play:
    keywords.check(written, keywords.PLAY, "a play")
    project.check_reach(written)
    if not written.get("hosts"):
        raise TrueupError("a play needs 'hosts'")
    if short_name(str(strategy := written.get("strategy", "linear"))) not in _STRATEGIES:
        raise UnsupportedError(f"the strategy '{strategy}' is not supported", place_of(strategy))
    renamed = {"remote_user": written["user"]} if "user" in written else {}
    context = replace(outer.within({**written, **renamed}), variables={})
    play = Play(
        written, place_of(written), folder, context, {**declared_variables(written), **outer.variables}
    )
    steps = Steps(project, play)
    roles = steps.of_roles(written.get("roles"), context)
    before, tasks, after = (
        steps.of_list(written.get(part), context) for part in ("pre_tasks", "tasks", "post_tasks")
    )
    check_defaults(written, context, project, folder)  # once the roles' own modules are known
    play.sections = [before, [*roles, *tasks], after]
    steps.add_handlers(steps.of_list(written.get("handlers"), replace(context, of_handlers=True)))
    return play
