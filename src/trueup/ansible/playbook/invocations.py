"""The many ways to write which module a task runs, and with which arguments."""

import re

from trueup.ansible.actions.table import ACTIONS
from trueup.ansible.modules import table as modules
from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.model import Context, Invocation
from trueup.ansible.playbook.project import Project
from trueup.ansible.values import Variables, as_list, as_mapping, is_template, piece_of, place_of
from trueup.ansible.words import first_word, split_arguments
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

FREE_FORM = "_raw_params"
INCLUDES = frozenset({"include", "include_role", "include_tasks"})
IMPORTS = frozenset({"import_role", "import_tasks"})
_STEERING = INCLUDES | IMPORTS | {"meta"}
_COMMANDS = ("command", "raw", "script", "shell")
_COMMAND_OPTIONS = (
    "chdir",
    "creates",
    "executable",
    "removes",
    "stdin",
    "stdin_add_newline",
    "strip_empty_ends",
)
_HALF_MODULES = ("assemble", "copy", "synchronize", "unarchive")  # actions that call their namesakes
_TAKE_FREE_FORM = {*_COMMANDS, *_STEERING, "include_vars"}


def short_name(name: str) -> str:
    return re.sub(r"^ansible\.(builtin|legacy)\.", "", name)


def canonical_name(name: str) -> str | None:
    short = short_name(name)
    return short if short in ACTIONS or short in _STEERING else modules.resolve(name)


def is_plain_module(invocation: Invocation) -> bool:
    """Whether its arguments go as they are to one of trueup's modules."""
    action = invocation.action
    return not (invocation.library or action in ACTIONS or action in _STEERING or is_template(action))


def chosen_module(name: Value) -> str:
    """For a name that a template gave. It may be a host's, which must not pick a controller's action."""
    if (module := modules.resolve(str(name))) is None or module in ACTIONS:
        raise UnsupportedError(f"a template can name only a module that runs on the host, not '{name}'")
    return module


def names_module(name: str, action: str, library: str | None) -> bool:
    """Whether a key of `module_defaults` stands for the module."""
    if not library:
        return canonical_name(name) == action
    *collection, short = name.removeprefix("ansible.legacy.").split(".")
    return short == action and (not collection or f"/{'/'.join(collection)}/plugins/modules/" in library)


def check_defaults(written: Variables, context: Context, project: Project, folder: str) -> None:
    for defaults in as_list(written.get("module_defaults")):
        for name in defaults if isinstance(defaults, dict) else ():
            if not (str(name).startswith("group/") or _resolve(str(name), context, project, folder)):
                raise TrueupError(f"there is no module '{name}' to have defaults", place_of(name))


def invocation_of(written: Variables, context: Context, project: Project, folder: str) -> Invocation:
    name, given = _action_and_value(written, context, project, folder)
    project.templates.plugins.refuse("action", name)
    invocation = _resolve(name, context, project, folder)
    if invocation is None:
        raise UnsupportedError(f"there is no module '{name}'", place_of(name))
    if invocation.action in _HALF_MODULES and (own := project.find_library_module(name, folder)):
        raise UnsupportedError(f"{own} cannot take the place of '{name}'", place_of(name))
    more, arguments = written.get("args"), {}
    if not is_template(more):
        more, arguments = None, dict(as_mapping(more, "'args'"))
    if not isinstance(given, str):
        arguments |= as_mapping(given, f"the arguments of {name}", place_of(name))
        return invocation._replace(arguments=arguments, more_arguments=more)
    named, rest = split_arguments(given, _COMMAND_OPTIONS if invocation.action in _COMMANDS else None)
    if rest.strip() and invocation.action in _TAKE_FREE_FORM:
        named[FREE_FORM] = rest
    elif is_template(rest):
        more = rest
    elif rest.strip() and is_template(name):
        named[FREE_FORM] = rest
    elif rest.strip():
        raise TrueupError(f"the arguments of {name} should be written NAME=VALUE", place_of(given))
    return invocation._replace(arguments=arguments | named, more_arguments=more)


def _action_and_value(
    written: Variables, context: Context, project: Project, folder: str
) -> tuple[str, Value]:
    known = keywords.TASK | {"listen"} if context.of_handlers else keywords.TASK
    others = [key for key in written if key not in known and not str(key).startswith("with_")]
    spelled_out = [key for key in ("action", "local_action") if key in written]
    if len(others) + len(spelled_out) > 1:
        actions = [key for key in others if _resolve(str(key), context, project, folder)] or others[:1]
        keywords.check([key for key in others if spelled_out or key not in actions], known, "a task")
        raise TrueupError(
            f"a task runs one module, not {' and '.join(others + spelled_out)}", place_of(others)
        )
    if others:
        return piece_of(others[0], str(others[0])), written[others[0]]
    if not spelled_out:
        raise TrueupError("this task names no module", place_of(written))
    action = written[spelled_out[0]]
    arguments = dict(action) if isinstance(action, dict) else {"module": action}
    line = arguments.pop("module", "")
    name, rest = first_word(str(line))
    arguments |= as_mapping(arguments.pop("args", None), "'args'")
    return piece_of(line, name), arguments or piece_of(line, rest)


def _resolve(name: str, context: Context, project: Project, folder: str) -> Invocation | None:
    if is_template(name):
        return Invocation(name, {})
    canonical = canonical_name(name)
    if canonical in ACTIONS or canonical in _STEERING:
        return Invocation(canonical, {})
    library = project.find_library_module(name, folder)
    if library is None and (canonical is None or modules.refusal(canonical)):
        library = project.find_collection_module(name, context, folder)
    if library:
        return Invocation(name.rpartition(".")[2], {}, library=library)
    return Invocation(canonical, {}) if canonical else None
