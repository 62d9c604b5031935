"""The variables that `-e` gives."""

import os
from collections.abc import Iterable

from trueup.ansible.loader import Loader
from trueup.ansible.values import Source, as_mapping
from trueup.ansible.words import split_arguments
from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value

_ORIGIN = "<--extra-vars>"


def extra_variables(texts: Iterable[str], loader: Loader) -> dict[str, Value]:
    return {name: value for text in texts for name, value in _read(text, loader).items()}


def _read(text: str, loader: Loader) -> dict[str, Value]:
    if text.startswith("@"):
        return loader.variables(os.path.abspath(os.path.expanduser(text[1:])))
    if text.lstrip().startswith(("{", "[")):
        return as_mapping(loader.parse(text, _ORIGIN), "the value of -e")
    named, rest = split_arguments(Source.at(text, Location(_ORIGIN)))
    if rest.strip():
        raise TrueupError("-e takes NAME=VALUE, a mapping in JSON or YAML, or @FILE")
    return dict(named)
