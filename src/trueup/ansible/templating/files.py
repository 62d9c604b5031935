"""Template files: their `#jinja2:` header, and the files that they include."""

import ast
import os
from collections.abc import Mapping, Sequence

from jinja2 import FunctionLoader, Template

from trueup.ansible.loader import Loader
from trueup.ansible.templating.environment import Environment
from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value

SYNTAX_OPTIONS = (
    *(f"{kind}_{end}_string" for kind in ("block", "variable", "comment") for end in ("start", "end")),
    "trim_blocks",
    "lstrip_blocks",
    "newline_sequence",
)
_HEADER_OPTIONS = (*SYNTAX_OPTIONS, "keep_trailing_newline", "line_statement_prefix", "line_comment_prefix")
_HEADER = "#jinja2:"


class TemplateFiles:
    """Each is compiled once, for all hosts."""

    def __init__(self, environment: Environment, loader: Loader) -> None:
        self._environment = environment
        self._loader = loader
        self._compiled: dict[object, tuple[Template, str]] = {}

    def get(self, path: str, folders: Sequence[str], options: Mapping[str, Value]) -> tuple[Template, str]:
        """The template and its text."""
        key = path, tuple(folders), tuple(options.items())
        if key not in self._compiled:
            environment, text = self.prepared(path, folders, options)
            code = environment.compile(text, path, path)
            self._compiled[key] = Template.from_code(environment, code, environment.make_globals(None)), text
        return self._compiled[key]

    def prepared(
        self, path: str, folders: Sequence[str], options: Mapping[str, Value]
    ) -> tuple[Environment, str]:
        text = self._text(path)
        if text.removeprefix("\ufeff").startswith(_HEADER):
            header, _, text = text.partition("\n")
            options = {**options, **_header_options(header.partition(":")[2], path)}
        places = [place for folder in folders for place in (os.path.join(folder, "templates"), folder)]
        places.append(os.path.dirname(path))

        def include(name: str) -> tuple[str, str, None] | None:
            found = next(filter(os.path.isfile, (os.path.join(place, name) for place in places)), None)
            return (self._text(found), found, None) if found else None

        return self._environment.overlay(loader=FunctionLoader(include), **options), text

    def _text(self, path: str) -> str:
        return self._loader.read(path)[0].decode(errors="surrogateescape")


def _header_options(header: str, path: str) -> dict[str, Value]:
    options = {}
    for pair in filter(str.strip, header.split(",")):
        name, _, value = map(str.strip, pair.partition(":"))
        if name not in _HEADER_OPTIONS:
            raise TrueupError(f"the #jinja2 header has no option '{name}'", Location(path, 1))
        try:
            options[name] = ast.literal_eval(value)
        except (ValueError, SyntaxError):
            raise TrueupError(f"'{name}' should be True, False or quoted text", Location(path, 1)) from None
    return options
