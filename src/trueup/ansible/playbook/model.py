"""Plays, roles, blocks and tasks. Their values are not yet rendered."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from trueup.ansible.playbook import keywords
from trueup.ansible.values import OMIT, Variables, as_list, as_mapping, check_variable_name, is_template
from trueup.model.diagnostics import Location
from trueup.model.values import Value


@dataclass(frozen=True, eq=False)
class Role:
    name: str  # with its collection's, if it is in one
    path: str
    defaults: Variables  # with those of the roles that it depends on
    variables: Variables  # likewise


@dataclass(frozen=True, slots=True)
class Context:
    """What a task inherits from the play, roles, imports and blocks around it."""

    keywords: Variables = field(default_factory=dict)
    overruled: tuple[tuple[str, Value], ...] = ()  # the outer values of keywords, innermost first
    when: tuple[Value, ...] = ()
    tags: tuple[Value, ...] = ()
    environment: tuple[Value, ...] = ()
    module_defaults: tuple[Value, ...] = ()
    variables: Variables = field(default_factory=dict)
    parameters: Variables = field(default_factory=dict)  # of roles and includes
    roles: tuple[Role, ...] = ()  # innermost first
    folders: tuple[str, ...] = ()  # of the task files on the way here, innermost first
    of_handlers: bool = False

    def within(self, written: Variables) -> "Context":
        tags = written.get("tags")
        if isinstance(tags, str) and not is_template(tags):
            tags = [tag.strip() for tag in tags.split(",")]
        given = {name: value for name, value in written.items() if name in keywords.INHERITED}
        return replace(
            self,
            keywords={**self.keywords, **given},
            overruled=(*(pair for pair in self.keywords.items() if pair[0] in given), *self.overruled),
            when=(*self.when, *as_list(written.get("when"))),
            tags=(*self.tags, *as_list(tags)),
            environment=(*self.environment, *as_list(written.get("environment"))),
            module_defaults=(*self.module_defaults, *as_list(written.get("module_defaults"))),
            variables={**self.variables, **declared_variables(written)},
        )

    def keyword(self, name: str, render: Callable[[Value], Value]) -> Value:
        """One that is omitted has the value that it would have inherited."""
        written = (self.keywords.get(name), *(value for key, value in self.overruled if key == name))
        return next((value for value in map(render, written) if value is not OMIT), None)

    def given(self, parameters: Variables) -> "Context":
        return replace(self, parameters={**self.parameters, **parameters})


def declared_variables(written: Variables) -> dict[str, Value]:
    parts = (as_mapping(part, "'vars'") for part in as_list(written.get("vars")))
    return {check_variable_name(name): value for part in parts for name, value in part.items()}


class Invocation(NamedTuple):
    action: str  # a module's or an action's short name
    arguments: Variables
    more_arguments: Value = None  # a template that gives a mapping, over which `arguments` win
    library: str | None = None  # the file of a role's own module


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    name: Value
    invocation: Invocation
    context: Context
    location: Location | None
    own: Variables = field(default_factory=dict)  # the keywords that nothing inherits
    lookup: str | None = None  # from `with_NAME`, whose terms are then under `loop`
    inner: Context | None = None  # for an include: what the included tasks inherit
    refusal: str | None = None  # why it cannot run, which is an error only if it is reached

    @property
    def action(self) -> str:
        return self.invocation.action


class Block(NamedTuple):
    tasks: "list[Step]"
    rescue: "list[Step]"
    always: "list[Step]"


class RoleTasks(NamedTuple):
    role: Role
    tasks: "list[Step]"
    identity: str  # a role runs once for each identity, unless it is repeatable
    repeatable: bool


Step = Task | Block | RoleTasks


@dataclass(eq=False)
class Play:
    written: Variables
    location: Location | None
    folder: str
    context: Context
    variables: Variables
    sections: list[list[Step]] = field(default_factory=list)  # handlers run after each
    # These grow while the play runs, as roles are included.
    handlers: dict[object, Task] = field(default_factory=dict)
    public_roles: list[Role] = field(default_factory=list)
    role_names: dict[str, None] = field(default_factory=dict)
    dependency_names: dict[str, None] = field(default_factory=dict)


def tasks_of(steps: list[Step]) -> list[Task]:
    tasks = []
    for step in steps:
        if isinstance(step, Task):
            tasks.append(step)
        else:
            tasks += tasks_of(
                [*step.tasks, *step.rescue, *step.always] if isinstance(step, Block) else step.tasks
            )
    return tasks
