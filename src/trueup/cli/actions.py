"""The actions of a command that has several, such as `ca list` and `ca sign`."""

import argparse
import inspect
from collections.abc import Callable

# Its docstring is its help, and it may give an exit code.
Action = Callable[[argparse.Namespace], int | None]


class Actions:
    def __init__(
        self,
        parser: argparse.ArgumentParser,
        add_options: Callable[[argparse.ArgumentParser], None] | None = None,
        *,
        default: str | None = None,
    ) -> None:
        """`add_options` adds the flags that its actions share. `default` runs when none is named."""
        self._add_options = add_options
        self._choices = parser.add_subparsers(metavar="ACTION", required=True)
        self._choices.default = default

    def add(self, name: str, action: Action, *, shared_options: bool = True) -> argparse.ArgumentParser:
        text = inspect.cleandoc(action.__doc__ or "")
        summary = text.partition("\n")[0] + (" (the default)" if name == self._choices.default else "")
        parser = self._choices.add_parser(name, help=summary, description=text)
        parser.set_defaults(run=action)
        if self._add_options and shared_options:
            self._add_options(parser)
        return parser
