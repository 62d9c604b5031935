"""Builds a play's tasks, blocks and roles. Imports are followed at once, includes when they run."""

import os
from collections.abc import Iterator
from dataclasses import replace

from trueup.ansible import search
from trueup.ansible.loader import VARIABLE_SUFFIXES
from trueup.ansible.modules import table as modules
from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.invocations import (
    FREE_FORM,
    IMPORTS,
    INCLUDES,
    check_defaults,
    invocation_of,
    is_plain_module,
)
from trueup.ansible.playbook.model import (
    Block,
    Context,
    Invocation,
    Play,
    Role,
    RoleTasks,
    Step,
    Task,
    declared_variables,
    tasks_of,
)
from trueup.ansible.playbook.project import Project
from trueup.ansible.templating import lookups
from trueup.ansible.templating.templar import Templar
from trueup.ansible.values import (
    Variables,
    as_flag,
    as_list,
    as_mapping,
    check_variable_name,
    is_template,
    place_of,
)
from trueup.model.diagnostics import LimitError, Location, TrueupError, UnsupportedError
from trueup.model.values import Value

MAX_NESTING = 50
_ROLE_OPTIONS = (
    *("name", "role", "apply", "public", "allow_duplicates", "rolespec_validate"),
    *(f"{part}_from" for part in ("tasks", "vars", "defaults", "handlers")),
)


class Steps:
    def __init__(self, project: Project, play: Play) -> None:
        self._project = project
        self._loader = project.loader
        self._play = play
        project.templates.plugins.add_owner(play.folder)
        project.templates.plugins.add_folders(*project.config.plugin_paths)

    def of_list(self, written: Value, context: Context) -> list[Step]:
        if written is not None and not isinstance(written, list):
            raise TrueupError("tasks should be a list", place_of(written))
        steps: list[Step] = []
        for entry in written or ():
            try:
                steps += self._step(as_mapping(entry, "a task", place_of(written)), context)
            except TrueupError as error:
                error.location = error.location or place_of(entry) or place_of(written)
                self._project.on_error(error)
        return steps

    def of_file(self, path: str, context: Context) -> list[Step]:
        return self.of_list(self._loader.load(path), _entering(context, os.path.dirname(path)))

    def of_roles(self, entries: Value, context: Context, *, public: bool = True) -> list[RoleTasks]:
        """From a play's `roles` or a role's `dependencies`."""
        roles = []
        for entry in as_list(entries):
            written = entry if isinstance(entry, dict) else {"role": entry}
            parameters = {name: value for name, value in written.items() if name not in keywords.ROLE}
            options = {"name": written.get("role", written.get("name")), "public": public}
            options["needed"] = bool(context.roles)
            try:
                self._project.check_reach(written)
                inner = context.within(written).given(parameters)
                identity = repr((parameters, *(written.get(key) for key in ("vars", "when", "tags"))))
                roles.append(self._role(self._static(options, inner), inner, identity))
                check_defaults(written, inner, self._project, self._play.folder)
            except TrueupError as error:
                error.location = error.location or place_of(entry)
                self._project.on_error(error)
        return roles

    def included(self, action: str, arguments: Variables, context: Context) -> list[Step]:
        """What an include or import stands for, given its rendered arguments."""
        applied = as_mapping(arguments.get("apply"), "'apply'")
        keywords.check(applied, keywords.APPLY, "'apply'")
        self._project.check_reach(applied)
        context = context.within(applied)
        if action.endswith("_role"):
            keywords.check(arguments, _ROLE_OPTIONS, action, "argument")
            options = {"public": action == "import_role", "allow_duplicates": True, **arguments}
            identity = repr((context.parameters, context.variables))
            return [self._role({"name": arguments.get("role"), **options}, context, identity)]
        keywords.check(arguments, (FREE_FORM, "file", "apply"), action, "argument")
        if not (name := arguments.get(FREE_FORM) or arguments.get("file")):
            raise TrueupError(f"{action} needs a file")
        folders = [*context.folders, *(role.path for role in context.roles), self._play.folder]
        name = str(name).strip()
        path = search.find(folders, "handlers", name) if context.of_handlers else None
        return self.of_file(path or search.require(folders, "tasks", name), context)

    def add_handlers(self, steps: list[Step]) -> None:
        self._play.handlers.update({(task.location, str(task.name)): task for task in tasks_of(steps)})

    def _step(self, written: Variables, context: Context) -> list[Step]:
        self._project.check_reach(written)
        parts = ("block", "rescue", "always")
        if written.keys() & parts:
            keywords.check(written, keywords.BLOCK, "a block")
            inner = context.within(written)
            steps: list[Step] = [Block(*(self.of_list(written.get(part), inner) for part in parts))]
        else:
            steps = self._task(written, context)
        if "module_defaults" in written:
            check_defaults(written, context.within(written), self._project, self._play.folder)
        return steps

    def _task(self, written: Variables, context: Context) -> list[Step]:
        invocation = invocation_of(written, context, self._project, self._play.folder)
        own, lookup = _own_keywords(written)
        inner = context.within(
            {**written, "delegate_to": "localhost"} if "local_action" in written else written
        )
        action, arguments = invocation.action, dict(invocation.arguments)
        if invocation.more_arguments and (action in IMPORTS or action == "include"):
            raise UnsupportedError(f"the arguments of {action} cannot be one template")
        if action == "include":  # as before Ansible 2.16: an import if it can be, with parameters on its line
            name = arguments.pop(FREE_FORM, None) or arguments.pop("file", None)
            inner, arguments = inner.given({**arguments, **declared_variables(written)}), {FREE_FORM: name}
            if "loop" in own or is_template(name):
                invocation = Invocation("include_tasks", arguments)
                return [Task(written.get("name"), invocation, inner, place_of(written), own, lookup, inner)]
        if action in IMPORTS or action == "include":
            if "loop" in own:
                raise TrueupError(f"{action} cannot loop", hint=f"use {action.replace('import', 'include')}")
            self._project.templates.warn_of_idle(own, (), action)
            return self.included(action, self._static(arguments, inner), inner)
        task = Task(written.get("name"), invocation, inner, place_of(written), own, lookup)
        if action in INCLUDES:
            keywords.check(written.keys() & keywords.TASK, keywords.INCLUDE, action)
            quiet = {"no_log": written["no_log"]} if "no_log" in written else {}
            return [replace(task, inner=context.within(quiet).given(declared_variables(written)))]
        return [replace(task, refusal=_refusal(task))]

    def _static(self, value: Value, context: Context) -> Value:
        """Rendered with the variables that are known before any host is."""
        roles = (*context.roles, *self._play.public_roles)
        places = {"playbook_dir": self._play.folder} | ({"role_path": roles[0].path} if context.roles else {})
        layers = [places, self._project.extra_variables, context.parameters, context.variables]
        layers += [
            *(role.variables for role in roles),
            self._play.variables,
            *(role.defaults for role in roles),
        ]
        return Templar(self._project.templates, layers, [self._play.folder]).render(value)

    def _role(self, options: Variables, context: Context, identity: str) -> RoleTasks:
        if not isinstance(options["name"], str):
            raise TrueupError("a role needs a name")
        name, path = self._project.find_role(options["name"], context, self._play.folder)
        self._project.role_paths[path] = None
        (self._play.dependency_names if options.get("needed") else self._play.role_names)[name] = None
        self._project.templates.plugins.add_owner(path)
        meta = as_mapping(self._part(path, "meta", "main"), "meta/main.yml")
        keywords.check(meta, keywords.META | keywords.IDLE_IN_META, "meta/main.yml")
        self._project.templates.warn_of_idle(meta, keywords.META, "a role in meta/main.yml")
        collections = [*[name.rpartition(".")[0]] * (name.count(".") == 2), *as_list(meta.get("collections"))]
        context = _entering(context, path).within({"collections": collections})
        bare = Role(name, path, *(self._variables(path, part, options) for part in ("defaults", "vars")))
        public = as_flag(options["public"], "'public'")
        needed = self.of_roles(
            meta.get("dependencies"), replace(context, roles=(bare, *context.roles)), public=public
        )
        roles = [*(each.role for each in needed), bare]
        defaults = {key: value for role in roles for key, value in role.defaults.items()}
        role = Role(
            name, path, defaults, {key: value for role in roles for key, value in role.variables.items()}
        )
        if public:
            self._play.public_roles.insert(0, role)
        context = replace(context, roles=(role, *context.roles))
        self.add_handlers(self._role_tasks(path, "handlers", options, _for_handlers(context, self._play)))
        own = [
            *self._argument_check(meta, options, context),
            *self._role_tasks(path, "tasks", options, context),
        ]
        repeatable = as_flag(
            options.get("allow_duplicates", meta.get("allow_duplicates")), "'allow_duplicates'"
        )
        tasks = RoleTasks(role, own, f"{path} {options.get('tasks_from')} {identity}", repeatable)
        return RoleTasks(role, [*needed, tasks], "", repeatable=True) if needed else tasks

    def _variables(self, path: str, part: str, options: Variables) -> Variables:
        name = str(options.get(f"{part}_from") or "")
        if name and not any(
            os.path.exists(os.path.join(path, part, name + each)) for each in VARIABLE_SUFFIXES
        ):
            raise TrueupError(f"the role has no {part}/{name}")
        return self._loader.variables_named(os.path.join(path, part), name or "main")

    def _role_tasks(self, path: str, part: str, options: Variables, context: Context) -> list[Step]:
        name = str(options.get(f"{part}_from") or "")
        file = _role_file(path, part, name or "main")
        if name and file is None:
            raise TrueupError(f"the role has no {part}/{name}")
        return self.of_file(file, context) if file else []

    def _part(self, path: str, part: str, name: str) -> Value:
        file = _role_file(path, part, name)
        return self._loader.load(file) if file else None

    def _argument_check(self, meta: Variables, options: Variables, context: Context) -> Iterator[Task]:
        path, entry = context.roles[0].path, str(options.get("tasks_from") or "main")
        specs = as_mapping(self._part(path, "meta", "argument_specs") or meta, "argument_specs").get(
            "argument_specs"
        )
        spec = as_mapping(as_mapping(specs, "argument_specs").get(entry), "an argument spec")
        if spec and as_flag(options.get("rolespec_validate", True), "'rolespec_validate'"):
            name = f"Validating arguments against arg spec '{entry}'"
            name += f" - {summary}" if (summary := spec.get("short_description")) else ""
            invocation = Invocation("validate_argument_spec", {"argument_spec": spec.get("options") or {}})
            yield Task(name, invocation, context.within({"tags": "always"}), place_of(spec) or Location(path))


def _role_file(path: str, part: str, name: str) -> str | None:
    return next(
        filter(os.path.isfile, (os.path.join(path, part, name + each) for each in VARIABLE_SUFFIXES)), None
    )


def _entering(context: Context, folder: str) -> Context:
    if len(context.folders) >= MAX_NESTING:
        raise LimitError(f"roles and task files are nested more than {MAX_NESTING} deep")
    return replace(context, folders=(folder, *context.folders))


def _for_handlers(context: Context, play: Play) -> Context:
    """A handler runs long after its role was entered, when the role's conditions may no longer hold."""
    inherited = {name: value for name, value in context.keywords.items() if name != "notify"}
    return replace(context, keywords=inherited, when=play.context.when, of_handlers=True)


def _own_keywords(written: Variables) -> tuple[dict[str, Value], str | None]:
    own = {name: value for name, value in written.items() if name in keywords.OWN and value is not None}
    keywords.check(
        as_mapping(own.get("loop_control"), "'loop_control'"), keywords.LOOP_CONTROL, "loop_control"
    )
    if "register" in own:
        check_variable_name(own["register"])
    lookup = None
    for key in written:
        if str(key).startswith("with_"):
            if "loop" in own:
                raise TrueupError("a task can have only one loop", place_of(key))
            lookup, own["loop"] = key.removeprefix("with_"), written[key]
            lookups.named(lookup, place_of(key))
    return own, lookup


def _refusal(task: Task) -> str | None:
    if task.context.keywords.get("debugger", "never") != "never":
        return "the keyword 'debugger' is not supported"
    return modules.refusal(task.action) if is_plain_module(task.invocation) else None
