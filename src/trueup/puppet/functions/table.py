"""Finds a built-in function by name. Each module is loaded when one of its functions is first needed."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trueup.puppet.functions.declaration import Builtin

NAMES_BY_MODULE = {
    "iteration": "all any each filter group_by index lest map partition reduce reverse_each slice step "
    "then with",
    "collections": "empty flatten join keys length size sort unique values",
    "navigation": "dig get tree_each",
    "strings": "camelcase capitalize chomp chop downcase lstrip rstrip strip upcase",
    "patterns": "match regsubst split",
    "formats": "scanf shellquote sprintf strftime",
    "numbers": "abs ceiling floor round",
    "ordering": "compare max min versioncmp",
    "typing": "annotate assert_type convert_to new type unwrap",
    "digests": "digest fqdn_rand md5 sha1 sha256",
    "files": "binary_file file find_file find_template generate module_directory",
    "messages": "alert crit debug emerg err fail info notice warning",
}

_MODULES = {name: module for module, names in NAMES_BY_MODULE.items() for name in names.split()}


def find_builtin(name: str) -> Builtin | None:
    if name not in _MODULES:
        return None
    members = vars(import_module(f"{__package__}.{_MODULES[name]}"))
    function: Builtin = members.get(f"{name}_") or members[name]
    return function
