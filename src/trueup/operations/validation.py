"""Sorts paths by the dialects of the code that they hold, and has each dialect check its own."""

import glob
import os
import re
from collections.abc import Sequence

from trueup.chef.validation import layout
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.puppet.options import CompileOptions
from trueup.puppet.validation import validator as puppet
from trueup.puppet.validation.validator import Findings

# How a play names its hosts, or a playbook takes in another. Hiera's data has no list at the top.
_PLAY = rb"(?m)^(?:\xef\xbb\xbf)?[- ]{2,8}(?:hosts|(?:ansible\.builtin\.)?import_playbook):"
_LIST_AT_THE_TOP = rb"(?:\xef\xbb\xbf)?(?:\s|#.*\n|---.*\n)*- "


def validate(
    paths: Sequence[str],
    options: CompileOptions,
    modulepath: Sequence[str] | None,
    cookbook_paths: Sequence[str],
) -> Findings:
    for path in paths:
        if not os.path.exists(path):
            raise TrueupError(f"{path} does not exist")
    ansible = {path: parts for path in paths if (parts := _ansible_in(path))}
    chef = list(filter(_has_chef, paths))
    rest = [path for path in paths if _has_puppet(path) or not (path in ansible or path in chef)]
    found: list[tuple[int, list[Diagnostic]]] = [puppet.validate(rest, options, modulepath)]
    if ansible:
        from trueup.ansible import config, validation

        found.append(
            validation.validate([part for parts in ansible.values() for part in parts], config.load_config())
        )
    if chef:
        from trueup.chef.validation import validator

        found.append(validator.validate(chef, cookbook_paths))
    files, problems = sum(count for count, _ in found), [each for _, some in found for each in some]
    if not (files or problems):
        problems.append(Diagnostic("no code was found here", Location(paths[0]), "warning"))
    return Findings(files, problems)


def _ansible_in(path: str) -> list[str]:
    """Playbooks, roles and folders of roles."""
    if not os.path.isdir(path):
        return (
            [path]
            if path.endswith((".yml", ".yaml")) and not os.path.basename(path).startswith("hiera")
            else []
        )
    if _matching(path, "tasks/main.y*ml"):
        return [path]
    tops = [path, os.path.join(path, "playbooks")]
    playbooks = [file for top in tops for file in _matching(top, "*.y*ml") if _is_playbook(file)]
    shelves = [path, *(os.path.join(top, "roles") for top in tops)]
    return playbooks + [shelf for shelf in shelves if _matching(shelf, "*/tasks/main.y*ml")]


def _matching(folder: str, pattern: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(f"{glob.escape(folder)}/{pattern}")))


def _is_playbook(path: str) -> bool:
    """By its looks, so that one which does not parse is still found."""
    with open(path, "rb") as file:
        content = file.read()
    return bool(re.match(_LIST_AT_THE_TOP, content) and re.search(_PLAY, content))


def _has_chef(path: str) -> bool:
    if os.path.isdir(path):
        return bool(layout.cookbooks_in(path))
    is_code = path.endswith((".rb", ".erb")) and layout.cookbook_of(path) is not None
    return is_code or (path.endswith(".rb") and "/lib/" not in os.path.abspath(path))


def _has_puppet(path: str) -> bool:
    """An environment may hold code of several dialects."""
    return any(os.path.isdir(os.path.join(path, name)) for name in ("manifests", "modules"))
