"""Which files a path stands for."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from trueup.model.bundles import COOKBOOKS, DATA_BAGS, ENVIRONMENTS, ROLES

_SIGNS = ("metadata.rb", "recipes", "recipe.rb")  # a Puppet module has a metadata.json too
_DEPENDS = r"""(?m)^\s*depends[ (]+['"]([\w.-]+)['"]"""
_NAME = r"""(?m)^\s*name[ (]+['"]([\w.-]+)['"]"""


class Outline(NamedTuple):
    """What a cookbook's metadata plainly says. Code that works it out is not run."""

    name: str
    dependencies: list[str]


def is_cookbook(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in _SIGNS) or (
        os.path.isfile(os.path.join(folder, "metadata.json"))
        and os.path.isdir(os.path.join(folder, "resources"))
    )


def cookbooks_in(folder: str) -> list[str]:
    """Of a cookbook, a folder of cookbooks, or a repository."""
    if is_cookbook(folder):
        return [folder]
    shelves = [folder, *(os.path.join(folder, name) for name in COOKBOOKS)]
    return [path for shelf in shelves for path in _children(shelf) if is_cookbook(path)]


def cookbook_of(file: str) -> str | None:
    folder = os.path.dirname(os.path.abspath(file))
    while not is_cookbook(folder):
        if folder == "/":
            return None
        folder = os.path.dirname(folder)
    return folder


def definitions_in(repository: str) -> list[str]:
    """Its roles, environments and data bags' items."""
    tops = (os.path.join(repository, name) for name in (ROLES, ENVIRONMENTS))
    folders = [*tops, *_children(os.path.join(repository, DATA_BAGS))]
    return [path for folder in folders for path in _children(folder) if path.endswith((".rb", ".json"))]


def outline(cookbook: str) -> Outline:
    from trueup.chef.forms import read_json

    own_name = os.path.basename(os.path.abspath(cookbook))
    if os.path.isfile(path := os.path.join(cookbook, "metadata.json")):
        fields = read_json(path)
        return Outline(str(fields.get("name", own_name)), list(fields.get("dependencies") or ()))
    text = read_text(path) if os.path.isfile(path := os.path.join(cookbook, "metadata.rb")) else ""
    return Outline([*re.findall(_NAME, text), own_name][0], re.findall(_DEPENDS, text))


def read_text(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        return file.read()


def _children(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return [os.path.join(folder, name) for name in sorted(names) if name[0] != "."]
