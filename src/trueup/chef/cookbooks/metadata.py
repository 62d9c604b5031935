"""Reads metadata.rb and metadata.json."""

from __future__ import annotations

import os
from collections import ChainMap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trueup.chef.cookbooks.cookbook import Metadata, metadata_file
from trueup.chef.cookbooks.versions import Constraint, parse_version
from trueup.chef.forms import Statement, read_form

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_DESCRIPTIVE = (
    *("attribute", "conflicts", "description", "grouping", "issues_url", "license"),
    *("long_description", "maintainer", "maintainer_email", "ohai_version", "privacy", "provides"),
    *("recipe", "recommends", "replaces", "source_url", "suggests", "supports"),
)
_WORDS = frozenset(
    {"name", "version", "depends", "gem", "chef_version", "eager_load_libraries", *_DESCRIPTIVE}
)


def read_metadata(rt: ChefRuby, folder: str) -> Metadata:
    """A cookbook that has none is named by its folder. Published ones have typos, since Chef ignores them."""
    metadata, path = Metadata(os.path.basename(folder)), metadata_file(folder)
    for statement in read_form(rt, path, _WORDS, is_lenient=True) if path else ():
        metadata = _amended(metadata, statement)
    return metadata


def _amended(metadata: Metadata, statement: Statement) -> Metadata:
    match statement.word:
        case "name":
            return metadata._replace(name=statement.only(str))
        case "version":
            parts = (*parse_version(statement.only(str), statement.location), 0, 0)[:3]
            return metadata._replace(version=".".join(map(str, parts)))
        case "depends" | "dependencies":
            return metadata._replace(dependencies=[*metadata.dependencies, *_dependencies(statement)])
        case "gem":
            return metadata._replace(gems={**metadata.gems, **_gem(statement.arguments)})
        case "chef_version":
            return metadata._replace(chef_versions=[*metadata.chef_versions, statement.texts()])
        case "chef_versions":
            lines = [statement._replace(arguments=[each]).texts() for each in statement.only(list)]
            return metadata._replace(chef_versions=lines)
        case "gems":
            return metadata._replace(gems=dict(ChainMap(*map(_gem, statement.only(list)))))
        case "eager_load_libraries" if statement.arguments != [True]:
            return metadata._replace(
                eager_libraries=[] if statement.arguments == [False] else statement.texts()
            )
    return metadata


def _gem(words: object) -> dict[str, Sequence[str]]:
    """From the name, the requirements and perhaps Bundler's options."""
    texts = [word for word in words if isinstance(word, str)] if isinstance(words, list) else []
    return {texts[0]: texts[1:]} if texts else {}


def _dependencies(statement: Statement) -> Iterator[tuple[str, Constraint]]:
    lines = [statement]
    if statement.word == "dependencies":
        lines = [statement._replace(arguments=list(pair)) for pair in statement.only(dict).items()]
    for name, constraints in map(Statement.name_and_more, lines):
        for text in constraints or [">= 0.0.0"]:
            yield name, Constraint.parse(text, statement.location)
