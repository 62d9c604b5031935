"""Reads scripts, and modules' tasks in Bolt's format, into actions that can be sent to a host."""

import base64
import json
import os
import re
from collections.abc import Mapping, Sequence

from trueup.model.diagnostics import FormatError, Location, TrueupError, UnsupportedError
from trueup.model.documents import Document
from trueup.model.jobs import Action
from trueup.model.values import Json
from trueup.puppet.types.mismatch import describe_mismatch
from trueup.puppet.types.parser import parse_type
from trueup.push.archives import files_under

_NAME = r"[a-z][a-z0-9_]*"
_FEATURES = {"shell"}  # what a host has, of all that an implementation may require
_SHARED_FOLDERS = ("files", "lib", "scripts", "tasks")


def script_action(path: str, arguments: Sequence[str]) -> Action:
    name = os.path.basename(path)
    return Action("script", name, arguments, {name: _encoded(path)})


def task_action(name: str, given: Mapping[str, Json], modules: Mapping[str, str]) -> Action:
    """A value that is text is read as JSON if its parameter's type takes no such text."""
    module, _, task = name.partition("::")
    task = task or "init"
    if not (re.fullmatch(_NAME, module) and re.fullmatch(_NAME, task)):
        raise TrueupError(f"{name!r} is not the name of a task", hint="write MODULE or MODULE::TASK")
    if module not in modules:
        raise TrueupError(f"there is no module {module}", hint="--modulepath or --code says where to look")
    folder = os.path.join(modules[module], "tasks")
    path = os.path.join(folder, f"{task}.json")
    metadata = _read_metadata(path)
    implementation = _implementation(name, metadata, folder, task)
    program = implementation.required("name", str)
    method = implementation.optional("input_method", str) or metadata.optional("input_method", str) or "both"
    if method == "powershell" or metadata.flag("remote"):
        raise UnsupportedError(f"{name} is a PowerShell task or a remote one", Location(path))
    wanted = [f"{module}/tasks/{program}", *metadata.strings("files"), *implementation.strings("files")]
    files = {inner: _encoded(outer) for entry in wanted for inner, outer in _shared_files(entry, modules)}
    parameters = _parameters(name, metadata, given)
    return Action("task", name, (), files, parameters, method)


def _read_metadata(path: str) -> Document:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return Document(json.load(file), path)
    except FileNotFoundError:
        return Document({}, path)
    except ValueError as error:
        raise FormatError(f"this is not valid JSON: {error}", Location(path)) from error


def _implementation(name: str, metadata: Document, folder: str, task: str) -> Document:
    if listed := [Document(entry, "an implementation") for entry in metadata.items("implementations")]:
        for implementation in listed:
            if _FEATURES.issuperset(implementation.strings("requirements")):
                return implementation
        raise UnsupportedError(f"every implementation of {name} needs Puppet's agent or PowerShell")
    present = os.listdir(folder) if os.path.isdir(folder) else []
    programs = [
        file for file in present if file.partition(".")[0] == task and not file.endswith((".json", ".md"))
    ]
    if len(programs) != 1:
        raise TrueupError(f"{name} has several programs" if programs else f"there is no task {name}")
    return Document({"name": programs[0]}, "an implementation")


def _shared_files(entry: str, modules: Mapping[str, str]) -> list[tuple[str, str]]:
    module, _, inner = entry.rstrip("/").partition("/")
    plain = inner.partition("/")[0] in _SHARED_FOLDERS and ".." not in inner.split("/")
    found = list(files_under(modules[module], [inner])) if plain and module in modules else []
    if not found:
        raise TrueupError(f"the task needs {entry}, which no module's {', '.join(_SHARED_FOLDERS)} holds")
    return [(f"{module}/{name}", path) for name, path in found]


def _parameters(task: str, metadata: Document, given: Mapping[str, Json]) -> dict[str, Json]:
    if metadata.raw("parameters") is None:
        return dict(given)
    declared = metadata.mapping("parameters")
    if unknown := given.keys() - declared.keys():
        raise TrueupError(f"{task} has no parameter {min(unknown)}", hint=f"it has: {', '.join(declared)}")
    values = {
        name: _value(f"the parameter {name} of {task}", Document(declared[name], name), given.get(name))
        for name in declared
    }
    return {name: value for name, value in values.items() if value is not None}


def _value(what: str, declaration: Document, given: Json) -> Json:
    expected = parse_type(declaration.optional("type", str) or "Any")
    value = declaration.raw("default") if given is None else given
    if isinstance(value, str) and not expected.is_instance(value):
        try:
            value = json.loads(value)
        except ValueError:
            value = given
    if expected.is_instance(value):
        return value
    if value is None:
        raise TrueupError(f"{what} needs a value")
    mismatch = (
        f"expects {expected.literal()}"
        if declaration.flag("sensitive")
        else describe_mismatch(expected, value)
    )
    raise TrueupError(f"{what} {mismatch}")


def _encoded(path: str) -> str:
    with open(path, "rb") as file:
        return base64.b64encode(file.read()).decode()
