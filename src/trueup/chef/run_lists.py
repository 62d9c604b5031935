"""Roles and environments, and the recipes that a run list stands for."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from trueup.chef.cookbooks.versions import Constraint
from trueup.chef.forms import read_form
from trueup.chef.settings import DEFAULT_ENVIRONMENT
from trueup.model.diagnostics import Location, TrueupError

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_SHARED_WORDS = ("name", "description", "default_attributes", "override_attributes")
_WORDS = {
    "role": (*_SHARED_WORDS, "run_list", "recipes", "env_run_lists", "env_run_list"),
    "environment": (*_SHARED_WORDS, "cookbook", "cookbook_versions"),
}
_KEYS_OF_TOOLS = ("json_class", "chef_type")
_RANKS_IN_JSON = {"recipes": 1, "run_list": 2, "env_run_lists": 3}  # the higher wins, wherever it stands


class Item(NamedTuple):
    kind: str  # "recipe" or "role"
    name: str
    version: str | None = None

    @classmethod
    def parse(cls, text: str, location: Location | None = None) -> Item:
        match = re.fullmatch(r"(?:(recipe|role)\[)?(\w[\w.:-]*)(?:@([0-9.]+))?(?(1)\])", text.strip())
        if match is None:
            problem = f"'{text}' is not an item of a run list, such as recipe[ntp] or role[web]"
            raise TrueupError(problem, location)
        return cls(match[1] or "recipe", match[2], match[3])

    def __str__(self) -> str:
        return f"{self.kind}[{self.name}{f'@{self.version}' if self.version else ''}]"


@dataclass
class Policy:
    """A role or an environment."""

    location: Location | None = None
    description: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[str, Any] = field(default_factory=dict)
    run_lists: dict[str, Sequence[str]] = field(default_factory=dict)  # by environment
    pins: list[tuple[str, Constraint]] = field(default_factory=list)


@dataclass
class Expansion:
    recipes: dict[str, Location | None] = field(default_factory=dict)  # as and where they were written
    roles: list[str] = field(default_factory=list)
    policies: list[Policy] = field(default_factory=list)  # of the roles, in the order that they apply
    pins: list[tuple[str, Constraint]] = field(default_factory=list)


def split_recipe(name: str) -> tuple[str, str]:
    """The cookbook and the recipe."""
    cookbook, _, recipe = name.partition("::")
    return cookbook, recipe or "default"


@contextlib.contextmanager
def placed_at(location: Location | None) -> Iterator[None]:
    """An error that has no place of its own gets that of the role which led to it."""
    try:
        yield
    except TrueupError as error:
        error.location = error.location or location
        raise


def expand(run_list: Iterable[str], environment: str, role: Callable[[str], Policy]) -> Expansion:
    expansion = Expansion()

    def visit(items: Iterable[str], location: Location | None) -> None:
        for item in (Item.parse(text, location) for text in items):
            if item.version:
                expansion.pins.append((split_recipe(item.name)[0], Constraint.parse(item.version, location)))
            if item.kind == "recipe":
                expansion.recipes.setdefault(item.name, location)
            elif item.name not in expansion.roles:
                expansion.roles.append(item.name)
                with placed_at(location):
                    policy = role(item.name)
                usual = policy.run_lists.get(DEFAULT_ENVIRONMENT, ())
                visit(policy.run_lists.get(environment, usual), policy.location)
                expansion.policies.append(policy)

    visit(run_list, None)
    return expansion


def read_policy(rt: ChefRuby, kind: str, name: str, folders: Sequence[str]) -> Policy:
    """`kind` is "role" or "environment"."""
    if (kind, name) == ("environment", DEFAULT_ENVIRONMENT):
        return Policy()
    path = _find(kind, name, folders)
    policy = Policy(Location(path))
    statements = read_form(rt, path, _WORDS[kind])
    if path.endswith(".json"):
        for word in (each.word for each in statements):
            if word[:1].isalpha() and word not in (*_WORDS[kind], *_KEYS_OF_TOOLS):  # others are comments
                rt.log("warning", f"{path}: `{word}` has no meaning in this file")
        statements.sort(key=lambda each: _RANKS_IN_JSON.get(each.word, 0))
    for statement in statements:
        match statement.word:
            case "description":
                policy.description = statement.only(str)
            case "default_attributes":
                policy.defaults = statement.only(dict)
            case "override_attributes":
                policy.overrides = statement.only(dict)
            case "run_list" | "recipes":
                policy.run_lists[DEFAULT_ENVIRONMENT] = statement.texts()
            case "env_run_lists" | "env_run_list":
                for environment, items in statement.only(dict).items():
                    policy.run_lists[environment] = statement._replace(arguments=[items]).texts()
            case "cookbook":
                cookbook, texts = statement.name_and_more()
                policy.pins += [(cookbook, Constraint.parse(text, statement.location)) for text in texts]
            case "cookbook_versions":
                for cookbook, text in statement.only(dict).items():
                    policy.pins.append((cookbook, Constraint.parse(str(text), statement.location)))
    return policy


def visible_files(top: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder with its files, the top first."""
    for folder, inner, files in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        yield folder, files


def _find(kind: str, name: str, folders: Sequence[str]) -> str:
    """As in Chef, JSON wins over Ruby, and a role's depth does not count."""
    for top in folders:
        tree = list(visible_files(top))
        reaches = [tree] if kind == "role" else [tree[:1], tree]
        for reach, file in itertools.product(reaches, (f"{name}.json", f"{name}.rb")):
            found = [os.path.join(folder, file) for folder, files in reach if file in files]
            if found[1:]:
                raise TrueupError(f"both {found[0]} and {found[1]} are the {kind} {name}")
            if found:
                return found[0]
    hint = (
        f"looked for {name}.json and {name}.rb in {', '.join(folders)}" if folders else f"give --{kind}-path"
    )
    raise TrueupError(f"there is no {kind} named {name}", hint=hint)
