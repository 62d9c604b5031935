"""Make every flag a `TRUEUP_*` variable and a key in a TOML file too. Flags win, then variables."""

import argparse
import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from trueup.host.locations import default_config_file
from trueup.model.diagnostics import Location, TrueupError

_HELP_WIDTH = 110
_SHARED_KEYS = ("state-dir", "api", "api-token", "api-ca")  # all that may stand outside a command's section
# An unset shell variable would otherwise mean the current folder, every node or resource, another server
# or commit, or a check that always passes.
_NEVER_EMPTY = (
    *("FILE", "DIR", "PATH", "COMMAND", "HOST=COMMAND", "ID", "NAME", "SHA256", "COMMIT", "HOST[:PORT]"),
    *("INVENTORY", "PATTERN", "NODE", "NODES", "GROUP", "PQL", "GLOB", "A,B", "SHARES"),
)
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class _Setting(NamedTuple):
    words: list[str]
    origin: str  # for messages


class SettingsParser(argparse.ArgumentParser):
    """The parser of one command. Subcommands get the same class, and a TOML section each."""

    def __init__(self, **options: Any) -> None:
        # Asking for the terminal's width would import three compression libraries.
        options.setdefault(
            "formatter_class", partial(argparse.RawDescriptionHelpFormatter, width=_HELP_WIDTH)
        )
        # A prefix that is unique today would break when a flag is added.
        options.setdefault("allow_abbrev", False)
        super().__init__(**options)
        self._settings: dict[argparse.Action, _Setting] = {}
        self._flags_given: list[str] = []

    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which --detailed-exitcodes reserves for "changed".
        raise TrueupError(message, hint=f"'{self.prog} --help' lists the options")

    def parse_with_settings(self, arguments: Sequence[str], commands: Collection[str]) -> argparse.Namespace:
        finder = SettingsParser(prog=self.prog, add_help=False)
        finder.add_argument("--config", metavar="FILE", default=os.environ.get("TRUEUP_CONFIG"))
        found, rest = finder.parse_known_args(arguments)
        path = found.config or default_config_file()
        table = _read_toml(path) if found.config or os.path.exists(path) else {}
        _refuse_unknown(table, [*_SHARED_KEYS, *commands], path, "at the top")
        shared = {key: table[key] for key in _SHARED_KEYS if key in table}
        self._gather(shared, table.get(self.prog.split()[-1], {}), path)
        return self.parse_args(rest)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if (chooser := self._chooser()) and chooser.default and not _names_an_action(args):
            args = [chooser.default, *args]
        # Without a default, a destination is set only if its flag was given.
        defaults = {action.dest: action.default for action in self._settings}
        for action in self._actions:
            if action.dest in defaults:
                action.default, action.required = argparse.SUPPRESS, False
        namespace, rest = super().parse_known_args(args, namespace)
        unset = [action for action in self._settings if not hasattr(namespace, action.dest)]
        vars(namespace).update({action.dest: defaults[action.dest] for action in unset})
        # Those on the command line, not those that a variable or the file sets.
        namespace.flags_given = [*self._flags_given, *getattr(namespace, "flags_given", ())]
        # Those that can turn a switch off come first, so that `noop = false` does not undo TRUEUP_CHECK=true.
        for action in sorted(unset, key=lambda it: not isinstance(it, argparse.BooleanOptionalAction)):
            self._apply(action, self._settings[action], namespace)
        return namespace, rest

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> Any:
        if len(arg_strings) == 1 and _lacks_value(action, arg_strings[0]):
            raise argparse.ArgumentError(action, "it is empty")
        if action.option_strings:
            self._flags_given.append(flag_of(action))
        return super()._get_values(action, arg_strings)

    def _gather(self, inherited: dict[str, Any], section: Any, path: str) -> None:
        heading = ".".join(self.prog.split()[1:])
        if not isinstance(section, dict):
            raise TrueupError(f"'{heading}' should be a section, written [{heading}]", Location(path))
        _refuse_unknown(section, set(self._keys()), path, f"in [{heading}]")
        table = inherited | section
        for action in self._actions:
            if setting := _find_setting(action, table, path):
                self._settings[action] = setting
        plain = {key: value for key, value in table.items() if not isinstance(value, dict)}
        for name, parser in self.subcommands().items():
            parser._gather(plain, section.get(name, {}), path)

    def subcommands(self) -> dict[str, "SettingsParser"]:
        chooser = self._chooser()
        return chooser.choices if chooser and isinstance(chooser.choices, dict) else {}

    def _chooser(self) -> argparse.Action | None:
        return next((action for action in self._actions if action.nargs == argparse.PARSER), None)

    def _keys(self) -> Iterator[str]:
        for action in self._actions:
            yield from _names(action)
        for name, parser in self.subcommands().items():
            yield name
            yield from parser._keys()

    def _apply(self, action: argparse.Action, setting: _Setting, namespace: argparse.Namespace) -> None:
        if action.nargs == 0:
            enabled = _BOOLEANS.get(",".join(setting.words).strip().lower())
            if enabled is None:
                raise TrueupError(f"{setting.origin} should be true or false")
            if enabled:
                action(self, namespace, [], action.option_strings[0])
            elif isinstance(action, argparse.BooleanOptionalAction):
                setattr(namespace, action.dest, False)
            return
        if len(setting.words) != 1 and not isinstance(action, argparse._AppendAction):
            raise TrueupError(f"{setting.origin} takes one value, not a list")
        for word in setting.words:
            action(self, namespace, _convert(action, word, setting.origin), action.option_strings[0])


def only_as_flags(*actions: argparse.Action) -> None:
    """For flags that say what to act on, or that are rash. No forgotten variable may stand in for them."""
    for action in actions:
        vars(action)["only_as_flag"] = True


def flag_of(action: argparse.Action) -> str:
    """Its own name, which comes before the spellings of other tools."""
    return next(flag for flag in action.option_strings if flag.startswith("--"))


def variable_of(action: argparse.Action) -> str | None:
    return next((f"TRUEUP_{name.upper().replace('-', '_')}" for name in _names(action)), None)


def _names_an_action(arguments: Sequence[str]) -> bool:
    """Or asks for the help that lists them."""
    return bool(arguments) and (arguments[0] in ("-h", "--help") or not arguments[0].startswith("-"))


def _names(action: argparse.Action) -> list[str]:
    """The keys that set an option: its long flags, without their dashes."""
    if hasattr(action, "only_as_flag"):
        return []
    names = [flag[2:] for flag in action.option_strings if flag.startswith("--")]
    if isinstance(action, argparse.BooleanOptionalAction):
        names = names[::2]  # every other one is the --no- form
    return [name for name in names if name not in ("help", "config")]


def _lacks_value(action: argparse.Action, word: str) -> bool:
    if action.metavar == "HOST=COMMAND":
        word = word.partition("=")[2] if "=" in word else word
    return action.metavar in _NEVER_EMPTY and not word.strip()


def _find_setting(action: argparse.Action, table: dict[str, Any], path: str) -> _Setting | None:
    if (variable := variable_of(action)) and variable in os.environ:
        text = os.environ[variable].strip()
        # An empty variable counts as unset, but a limit that came out empty must not mean every host.
        if text or action.metavar == "PATTERN":
            return _Setting([text], variable)
    for name in _names(action):
        if name in table and not isinstance(value := table[name], dict):
            items = value if isinstance(value, list) else [value]
            words = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
            return _Setting(words, f"'{name}' in {path}")
    return None


def _convert(action: argparse.Action, word: str, origin: str) -> Any:
    if _lacks_value(action, word):
        raise TrueupError(f"{origin} is empty")
    try:
        value = action.type(word) if callable(action.type) else word
    except (argparse.ArgumentTypeError, TypeError, ValueError) as error:
        raise TrueupError(f"{origin}: {error}") from error
    if action.choices is not None and value not in action.choices:
        raise TrueupError(f"{origin} should be one of: {', '.join(map(str, action.choices))}")
    return value


def _read_toml(path: str) -> dict[str, Any]:
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except UnicodeDecodeError as error:
        raise TrueupError("this file is not UTF-8 text", Location(path)) from error
    except tomllib.TOMLDecodeError as error:
        raise TrueupError(f"this is not valid TOML: {error}", Location(path)) from error


def _refuse_unknown(table: dict[str, Any], known: Collection[str], path: str, where: str) -> None:
    for key in table:
        if key not in known:
            hint = f"known there: {', '.join(sorted(known))}"
            raise TrueupError(f"there is no setting {key!r} {where}", Location(path), hint=hint)
