"""Finds files under the `lib` folders of an environment and its modules."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.puppet.context import Context


def library_folders(scope: Context, *likely: str | None) -> Iterator[str]:
    """Every `lib` folder, those of the `likely` modules first.

    Puppet promises no order among modules, and each folder that is tried is one more read to record.
    """
    first = dict.fromkeys(module for name in likely if name and (module := scope.modules.get(name)))
    yield from (f"{module.path}/lib" for module in first)
    if scope.environment.root:
        yield f"{scope.environment.root}/lib"
    yield from (f"{module.path}/lib" for module in scope.modules.all() if module not in first)


def find_plugin(scope: Context, relative: str, *likely: str | None) -> str | None:
    """The path of a file or folder such as `puppet/type/concat_file.rb`."""
    paths = (f"{folder}/{relative}" for folder in library_folders(scope, *likely))
    return next((path for path in paths if scope.recorder.kind(path)), None)


def probable_owners(name: str) -> tuple[str, ...]:
    """The modules in which `mysql_user` or `puppet_x/mysql/version` is most likely to be."""
    words = [word for part in name.split("/") for word in (part, part.partition("_")[0])]
    return (*words, "stdlib")
