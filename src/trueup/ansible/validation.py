"""Lists all that trueup cannot run in playbooks and roles, without running anything."""

import glob
import os
from collections.abc import Iterator, Sequence

from jinja2 import TemplateError, nodes

from trueup.ansible.config import Config
from trueup.ansible.loader import Loader
from trueup.ansible.modules import table as modules
from trueup.ansible.playbook.invocations import is_plain_module
from trueup.ansible.playbook.model import Context, Play, Step, Task, tasks_of
from trueup.ansible.playbook.plays import build_play, load_playbook
from trueup.ansible.playbook.project import Project
from trueup.ansible.playbook.steps import Steps
from trueup.ansible.templating import lookups
from trueup.ansible.templating.environment import LOOKUP_FUNCTIONS
from trueup.ansible.templating.templar import Templates, template_error
from trueup.ansible.values import Source, as_list, is_template
from trueup.ansible.vault import LockedVault
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.model.values import walk

_CONDITIONS = ("changed_when", "failed_when", "until")


def validate(paths: Sequence[str], config: Config) -> tuple[int, list[Diagnostic]]:
    """Each path is a playbook, a role or a folder of roles. Gives the number of files, and their problems."""
    checker = _Checker(config)
    for path in map(os.path.abspath, paths):
        checker.check(path)
    checker.check_templates()
    return checker.files, sorted(
        checker.problems, key=lambda each: (each.location or Location(""), each.message)
    )


class _Checker:
    def __init__(self, config: Config) -> None:
        self.problems: set[Diagnostic] = set(config.warnings)
        self._templates = Templates(Loader(), self.problems.add, inert=True)
        self._project = Project(self._templates, config, on_error=self._note)
        self._followed: set[tuple[object, ...]] = set()
        self._template_files: set[str] = set()

    @property
    def files(self) -> int:
        return len(self._project.loader.paths) + len(self._template_files)

    def check(self, path: str) -> None:
        try:
            for play in self._plays(path):
                self._play(play)
        except TrueupError as error:
            self._note(error)

    def check_templates(self) -> None:
        for path in self._project.loader.paths:
            for text in filter(is_template, walk(self._project.loader.load(path))):
                self._inline(text)
        for folder in self._project.role_paths:
            self._template_files.update(_files(folder, "templates", "*.j2"))
        for path in self._template_files:
            try:
                environment, text = self._templates.files.prepared(path, (), {})
                self._names(environment.parse(text, path, path), Location(path, 1))
            except (TemplateError, TrueupError) as error:
                self._note(template_error(error, Location(path)))

    def _plays(self, path: str) -> list[Play]:
        if os.path.isfile(path):
            self._template_files.update(_files(os.path.dirname(path), "templates", "*.j2"))
            return load_playbook(path, self._project, Context())
        roles = [path] if os.path.isdir(os.path.join(path, "tasks")) else glob.glob(f"{glob.escape(path)}/*/")
        return [
            build_play(
                {"hosts": "all", "roles": sorted(roles)}, os.path.dirname(path), self._project, Context()
            )
        ]

    def _play(self, play: Play) -> None:
        steps = Steps(self._project, play)
        self._steps(
            [*(step for section in play.sections for step in section), *play.handlers.values()], steps
        )
        # Which file an include takes may depend on the host, so every file of a role is read.
        for role in list(play.public_roles):
            for path in _files(role.path, "tasks", "*.y*ml"):
                if path not in self._project.loader.paths:
                    self._steps(steps.of_file(path, Context(roles=(role,))), steps)
            for path in _files(role.path, "vars", "*.y*ml"):
                try:
                    self._project.loader.variables(path)
                except TrueupError as error:
                    self._note(error)

    def _steps(self, found: list[Step], steps: Steps) -> None:
        for task in tasks_of(found):
            self._task(task)
            arguments = {name: value for name, value in task.invocation.arguments.items() if name != "apply"}
            key = task.location, task.action
            if task.inner and key not in self._followed and not any(map(is_template, walk(arguments))):
                self._followed.add(key)
                try:
                    self._steps(steps.included(task.action, arguments, task.inner), steps)
                except TrueupError as error:
                    error.location = error.location or task.location
                    if task.context.when:  # roles include optional ones in this way
                        self._warn_of(error.message, error.location)
                    else:
                        self._note(error)

    def _task(self, task: Task) -> None:
        if task.refusal:
            self._warn_of(task.refusal, task.location)
        elif is_plain_module(task.invocation):
            for name in modules.unknown_arguments(task.action, task.invocation.arguments):
                self.problems.add(Diagnostic(f"{task.action} has no argument '{name}'", task.location))
        conditions = [
            *task.context.when,
            *(each for name in _CONDITIONS for each in as_list(task.own.get(name))),
        ]
        if task.action == "assert":
            conditions += as_list(task.invocation.arguments.get("that"))
        for condition in conditions:
            if isinstance(condition, Source) and condition and not is_template(condition):
                self._inline(condition, bare=True)

    def _inline(self, text: Source, *, bare: bool = False) -> None:
        try:
            self._names(self._templates.environment.syntax(text, bare=bare), text.location)
        except TemplateError as error:
            self._note(template_error(error, text.location))

    def _names(self, tree: nodes.Template, start: Location) -> None:
        for node, message in self._unknown(tree):
            self.problems.add(Diagnostic(message, Location(start.file, start.line + node.lineno - 1)))

    def _unknown(self, tree: nodes.Template) -> Iterator[tuple[nodes.Node, str]]:
        environment = self._templates.environment
        for node in tree.find_all((nodes.Filter, nodes.Test, nodes.Call)):
            if isinstance(node, nodes.Filter) and environment.filters.get(node.name) is None:
                yield node, f"the filter '{node.name}' is not supported"
            elif isinstance(node, nodes.Test) and environment.tests.get(node.name) is None:
                yield node, f"the test '{node.name}' is not supported"
            elif isinstance(node, nodes.Call) and (name := _lookup_in(node)):
                try:
                    lookups.named(name)
                except TrueupError as error:
                    yield node, error.message

    def _warn_of(self, fault: str, place: Location | None) -> None:
        self.problems.add(Diagnostic(f"{fault}, so this task fails if it runs", place, "warning"))

    def _note(self, error: TrueupError) -> None:
        if isinstance(error, LockedVault):
            self.problems.add(
                Diagnostic("this is encrypted, so it was not checked", error.location, "warning")
            )
        else:
            self.problems.add(error.diagnostic)


def _lookup_in(call: nodes.Call) -> str | None:
    is_lookup = isinstance(call.node, nodes.Name) and call.node.name in LOOKUP_FUNCTIONS
    return (
        str(call.args[0].value) if is_lookup and call.args and isinstance(call.args[0], nodes.Const) else None
    )


def _files(folder: str, part: str, pattern: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), part, "**", pattern), recursive=True))
