"""Actions that set variables or extend the inventory. The play applies what they return."""

import os
import re
from collections.abc import Iterator

from trueup.ansible import search
from trueup.ansible.actions.job import Job
from trueup.ansible.inventory.patterns import hosts_and_port
from trueup.ansible.modules.call import Outcome
from trueup.ansible.templating.collection_filters import combine
from trueup.ansible.values import as_list, check_variable_name
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value

_HOST_NAMES = ("name", "host", "hostname")
_GROUP_NAMES = ("groups", "group", "groupname")


def set_fact(job: Job) -> Outcome:
    # There is no fact cache for `cacheable` to ask for.
    facts = {check_variable_name(name): value for name, value in job.but("cacheable").items()}
    if not facts:
        raise TrueupError("set_fact needs a variable to set")
    return Outcome({"ansible_facts": facts})


def include_vars(job: Job) -> Outcome:
    of_folders = ("dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions")
    job.accept("_raw_params", "file", "name", "hash_behaviour", *of_folders)
    folders, loader = job.templar.folders, job.templar.shared.loader
    if job.arguments.keys() & of_folders and job.arguments.keys() & {"file", "_raw_params"}:
        raise TrueupError(f"with a file, include_vars takes no '{min(job.arguments.keys() & of_folders)}'")
    if job.arguments.get("hash_behaviour") not in (None, "merge", "replace"):
        raise TrueupError("'hash_behaviour' should be merge or replace")
    if "dir" in job.arguments:
        paths = list(_files_under(search.require(folders, "vars", job.arguments["dir"]), job))
    else:
        paths = [search.require(folders, "vars", str(job.required("file", "_raw_params")).strip())]
    found = {name: value for path in paths for name, value in loader.variables(path).items()}
    if name := job.arguments.get("name"):
        found = {name: found}
    if job.arguments.get("hash_behaviour") == "merge":
        before = {name: job.templar.raw(name) for name in found}
        found = combine(before, found, recursive=True)
    return Outcome({"ansible_facts": found, "ansible_included_var_files": paths})


def _files_under(top: str, job: Job) -> Iterator[str]:
    arguments, depth = job.arguments, int(job.arguments.get("depth", 0))
    extensions = as_list(arguments.get("extensions", ["json", "yaml", "yml"]))
    for folder, _, names in sorted(os.walk(top)):
        if depth and folder.removeprefix(top).count("/") >= depth:
            continue
        for name in sorted(names):
            ignored = any(re.search(f"{each}$", name) for each in as_list(arguments.get("ignore_files")))
            if ignored or not re.search(arguments.get("files_matching", ""), name):
                continue
            if os.path.splitext(name)[1][1:] in extensions:
                yield os.path.join(folder, name)
            elif not job.flag("ignore_unknown_extensions"):
                raise TrueupError(f"{os.path.join(folder, name)} does not end in {' or '.join(extensions)}")


def add_host(job: Job) -> Outcome:
    (name, *_), port = hosts_and_port(str(job.required(*_HOST_NAMES)))
    groups = [group for key in _GROUP_NAMES for group in _names(job.arguments.get(key))]
    variables = job.but(*_HOST_NAMES, *_GROUP_NAMES) | ({"ansible_port": port} if port else {})
    return Outcome(
        {"changed": True, "add_host": {"host_name": name, "groups": groups, "host_vars": variables}}
    )


def group_by(job: Job) -> Outcome:
    job.accept("key", "parents")
    group, *parents = (
        name.replace(" ", "-")
        for name in (str(job.required("key")), *_names(job.arguments.get("parents", "all")))
    )
    changed = group not in job.templar.raw("group_names")
    return Outcome({"changed": changed, "add_group": group, "parent_groups": parents})


def _names(value: Value) -> list[str]:
    return [name.strip() for each in as_list(value) for name in str(each).split(",") if name.strip()]
