"""How a module declares its arguments. The declarations are its only schema, for checking and the manual."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json
from trueup.resources.kinds import Kind

if TYPE_CHECKING:
    from trueup.ansible.modules.module import Module

T = TypeVar("T")

TRUE_WORDS = ("y", "yes", "on", "1", "true", "t")
FALSE_WORDS = ("n", "no", "off", "0", "false", "f")


def _boolean(value: Json) -> bool:
    word = str(value).strip().lower().removesuffix(".0")
    if word not in TRUE_WORDS + FALSE_WORDS:
        raise ValueError
    return word in TRUE_WORDS


def _integer(value: Json) -> int:
    return int(value) if isinstance(value, bool) else int(re.sub(r"\.0*$", "", str(value)))


def _mapping(value: Json) -> dict[str, Json]:
    if isinstance(value, str):
        import json
        import shlex

        if value.startswith("{"):
            return dict(json.loads(value))
        words = shlex.shlex(value, posix=True)
        words.whitespace, words.whitespace_split, words.commenters = ", ", True, ""
        return dict(word.split("=", 1) for word in words)
    if not isinstance(value, dict):
        raise ValueError
    return value


def list_of(item: Kind[T]) -> Kind[list[T]]:
    """Text is split at its commas."""

    def parse(value: Json) -> list[T]:
        if isinstance(value, dict):
            raise ValueError
        items = value if isinstance(value, list) else str(value).split(",")
        return [item.parse(each) for each in items if each is not None]

    return Kind(f"a list, each {item.description}", parse)


def choice(*words: str) -> Kind[str]:
    """YAML turns a bare `yes` into a boolean, which then stands for that word."""

    def parse(value: Json) -> str:
        spellings = (TRUE_WORDS if value else FALSE_WORDS) if isinstance(value, bool) else (str(value),)
        for word in words:
            if word in spellings:
                return word
        raise ValueError

    return Kind("one of " + ", ".join(words), parse)


def _umask(value: Json) -> int:
    """A number will not do: 22 and YAML's 022 differ, and both are meant as '022'."""
    if not (isinstance(value, str) and re.fullmatch(r"(0o|0)?[0-7]{1,3}", value)):
        raise ValueError
    return int(value, 8)


Str: Kind[str] = Kind("text", str)
Secret: Kind[str] = Kind("secret text", str)
Path = Kind("a path", lambda value: os.path.expanduser(os.path.expandvars(str(value))))
Bool = Kind("a boolean", _boolean)
Int = Kind("an integer", _integer)
Float = Kind("a number", lambda value: float(str(value)))
Dict = Kind("a mapping", _mapping)
Raw: Kind[Any] = Kind("any value", lambda value: value)
Strings = list_of(Str)
Umask = Kind("octal digits in quotes, such as '0022'", _umask)


class Argument(Generic[T]):
    """Read on a module, it gives the value. Its name is the one it is assigned to, less a final `_`."""

    def __init__(self, kind: Kind[Any], aliases: Sequence[str], default: Any = None) -> None:
        self.name = ""
        self.kind = kind
        self.aliases = aliases
        self.default = default
        self.required = False
        self.refusal: str | None = None  # why only the default is accepted
        self.excuse: str | None = None  # why it makes no difference

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_")

    def __get__(self, module: Module, owner: type | None = None) -> T:
        value: T = module.values[self.name]
        return value

    def parse(self, value: Json) -> Any:
        try:
            parsed = self.kind.parse(value)
        except ValueError:
            raise TrueupError(f"'{self.name}' must be {self.kind.description}, not {value!r}") from None
        if self.refusal and parsed != self.default:
            raise UnsupportedError(f"the argument '{self.name}' is not supported: {self.refusal}")
        return parsed


def required(kind: Kind[T], *aliases: str) -> Argument[T]:
    argument: Argument[T] = Argument(kind, aliases)
    argument.required = True
    return argument


def optional(kind: Kind[T], *aliases: str) -> Argument[T | None]:
    return Argument(kind, aliases)


def default(kind: Kind[T], value: T, *aliases: str) -> Argument[T]:
    return Argument(kind, aliases, value)


def flag(*aliases: str) -> Argument[bool]:
    return Argument(Bool, aliases, False)


def refused(why: str, *aliases: str, unless: bool | None = None) -> Argument[None]:
    """Ansible has it and trueup does not. A switch may still be set to its default, `unless`."""
    argument: Argument[None] = Argument(Raw if unless is None else Bool, aliases, unless)
    argument.refusal = why
    return argument


def needless(why: str, *aliases: str) -> Argument[None]:
    """Accepted, because the outcome is the same with it or without."""
    argument: Argument[None] = Argument(Raw, aliases)
    argument.excuse = why
    return argument


def unknown_names(declared: Mapping[str, Argument[Any]], names: Sequence[str]) -> list[str]:
    known = {*declared, *(alias for argument in declared.values() for alias in argument.aliases)}
    return sorted(str(name) for name in names if name not in known)


def parse_arguments(declared: Mapping[str, Argument[Any]], given: Mapping[str, Json]) -> dict[str, Any]:
    """A value for each declared argument. As in Ansible, an alias wins over the name."""
    if unknown := unknown_names(declared, list(given)):
        raise TrueupError(f"unknown argument: {', '.join(unknown)}", hint="it takes " + ", ".join(declared))
    values = {}
    for name, argument in declared.items():
        found = [given[spelling] for spelling in (name, *argument.aliases) if given.get(spelling) is not None]
        if argument.required and not found:
            raise TrueupError(f"the argument '{name}' is required")
        values[name] = argument.parse(found[-1]) if found else argument.default
    return values


def check_together(values: Json, named: set[str], rules: Json) -> None:
    """`rules` are those of an argument spec, such as `required_if`. `named` leaves out defaults."""
    have = {name for name, value in values.items() if value is not None}
    for names in rules.get("mutually_exclusive") or ():
        if len(named.intersection(names)) > 1:
            raise TrueupError(f"only one of these arguments may be given: {', '.join(names)}")
    needs = [(names, True) for names in rules.get("required_one_of") or ()]
    needs += [(names, False) for names in rules.get("required_together") or () if have.intersection(names)]
    needs += [
        (names, any(rest))
        for key, value, names, *rest in rules.get("required_if") or ()
        if values.get(key) == value
    ]
    for key, names in (rules.get("required_by") or {}).items():
        needs += [([names] if isinstance(names, str) else names, False)] if key in have else []
    for names, one_will_do in needs:
        if have.isdisjoint(names) if one_will_do else not have.issuperset(names):
            raise TrueupError(
                f"{'one' if one_will_do else 'each'} of these arguments is required: {', '.join(names)}"
            )
