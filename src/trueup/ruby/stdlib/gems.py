"""RubyGems' versions and requirements. No gem is ever installed."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import lru_cache
from itertools import takewhile, zip_longest

from trueup.ruby.conversion import to_ruby
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RArray, RHash, RObject, RString, Value

GEM = Methods()
VERSION = Methods()
REQUIREMENT = Methods()
DEPENDENCY = Methods()
SPECIFICATION = Methods()

Segments = tuple[int | str, ...]

_PATTERN = r"[0-9]+(?>\.[0-9a-zA-Z]+)*(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?"
_ORDERS = {"=": (0,), "!=": (-1, 1), ">": (1,), "<": (-1,), ">=": (0, 1), "<=": (-1, 0), "~>": (0, 1)}


class Version(RObject):
    class_name = "Gem::Version"

    def __init__(self, text: str) -> None:
        self.text = text.strip().replace("-", ".pre.") or "0"
        self.segments, self.release, self.canonical = _segments(self.text)

    def hash_key(self) -> Hashable:
        return self.text

    def order(self, other: Version) -> int:
        for mine, theirs in zip_longest(self.canonical, other.canonical, fillvalue=0):
            if mine != theirs:
                # Letters mark a prerelease, so they sort before any number.
                return -1 if (type(mine) is int, mine) < (type(theirs) is int, theirs) else 1
        return 0

    def bumped(self) -> Version:
        *kept, last = self.release[:-1] or self.release
        return _joined((*kept, int(last) + 1))


class Requirement(RObject):
    class_name = "Gem::Requirement"

    def __init__(self, bounds: list[tuple[str, Version]]) -> None:
        self.bounds = bounds

    def texts(self) -> list[str]:
        return [f"{operator} {version.text}" for operator, version in self.bounds]


class Dependency(RObject):
    class_name = "Gem::Dependency"

    def __init__(self, name: Value, requirement: Requirement) -> None:
        self.name = name
        self.requirement = requirement


@lru_cache(maxsize=256)
def _segments(text: str) -> tuple[Segments, Segments, Segments]:
    """All of them, those before any letter, and all without the zeros that do not count."""
    parts = tuple(int(part) if part.isdigit() else part for part in re.findall("[0-9]+|[a-zA-Z]+", text))
    release = tuple(takewhile(lambda part: type(part) is int, parts))
    return parts, release, _without_last_zeros(release) + _without_last_zeros(parts[len(release) :])


def _without_last_zeros(parts: Segments) -> Segments:
    while parts and parts[-1] == 0:
        parts = parts[:-1]
    return parts


def _joined(parts: Segments) -> Version:
    return Version(".".join(map(str, parts)))


@VERSION.singleton("correct?")
def _is_correct(rt: Runtime, self: Value, text: Value) -> bool:
    return re.fullmatch(f"({_PATTERN})?", rt.to_s(text).strip()) is not None


@VERSION.constructor("create")
def _new_version(rt: Runtime, self: Value, text: Value) -> Version:
    if not _is_correct(rt, self, text):
        raise rt.error("ArgumentError", f"Malformed version number string {rt.to_s(text)}")
    return Version(rt.to_s(text))


@VERSION.method("<=>")
def _compare(rt: Runtime, self: Version, other: Value) -> int | None:
    if isinstance(other, RString) and _is_correct(rt, None, other):
        other = Version(other.text)
    return self.order(other) if isinstance(other, Version) else None


VERSION.constant("VERSION_PATTERN", lambda rt: RString(_PATTERN))
VERSION.method("to_s", "version")(lambda rt, self: RString(self.text))
VERSION.method("inspect")(lambda rt, self: RString(f'#<Gem::Version "{self.text}">'))
VERSION.method("segments")(lambda rt, self: to_ruby(list(self.segments)))
VERSION.method("prerelease?")(lambda rt, self: self.segments != self.release)
VERSION.method("release")(lambda rt, self: _joined(self.release))
VERSION.method("bump")(lambda rt, self: self.bumped())


def _bound(rt: Runtime, text: Value) -> tuple[str, Version]:
    found = re.fullmatch(rf"(=|!=|>=|<=|>|<|~>)?\s*({_PATTERN})", rt.to_s(text).strip())
    if found is None:
        raise rt.error("Gem::Requirement::BadRequirementError", f"Illformed requirement [{rt.inspect(text)}]")
    return found[1] or "=", Version(found[2])


@REQUIREMENT.constructor("create", "default")
def _new_requirement(rt: Runtime, self: Value, *texts: Value) -> Requirement:
    if len(texts) == 1 and isinstance(texts[0], Requirement):
        return texts[0]
    given = [text for text in rt.send(RArray(texts), "flatten") if text is not None]
    return Requirement([_bound(rt, text) for text in given or [RString(">= 0")]])


@REQUIREMENT.method("satisfied_by?", "===", "=~")
def _is_satisfied(rt: Runtime, self: Requirement, version: Value) -> bool:
    if not isinstance(version, Version):
        raise rt.error("ArgumentError", f"Need a Gem::Version: {rt.inspect(version)}")
    return all(
        version.order(bound) in _ORDERS[operator]
        and (operator != "~>" or _joined(version.release).order(bound.bumped()) < 0)
        for operator, bound in self.bounds
    )


@REQUIREMENT.method("==")
def _same_requirement(rt: Runtime, self: Requirement, other: Value) -> bool:
    return isinstance(other, Requirement) and set(self.texts()) == set(other.texts())


REQUIREMENT.method("to_s")(lambda rt, self: RString(", ".join(self.texts())))
REQUIREMENT.method("as_list")(lambda rt, self: to_ruby(self.texts()))
REQUIREMENT.method("none?")(lambda rt, self: self.texts() == [">= 0"])
REQUIREMENT.method("requirements")(lambda rt, self: to_ruby([list(bound) for bound in self.bounds]))


@DEPENDENCY.method("match?")
def _matches(rt: Runtime, self: Dependency, name: Value, version: Value) -> bool:
    wanted = _new_version(rt, None, version)
    return rt.case_equal(self.name, name) and _is_satisfied(rt, self.requirement, wanted)


DEPENDENCY.constructor()(lambda rt, self, name, *texts: Dependency(name, _new_requirement(rt, None, *texts)))
DEPENDENCY.method("name")(lambda rt, self: self.name)
DEPENDENCY.method("requirement")(lambda rt, self: self.requirement)

SPECIFICATION.singleton("find_all_by_name")(lambda rt, self, *args: RArray())
SPECIFICATION.singleton("find_by_name")(lambda rt, self, *args: rt.send(self, "gem", *args))

GEM.constant("VERSION", lambda rt: RString("3.6.7"))
GEM.singleton("win_platform?", "java_platform?")(lambda rt, self: False)
GEM.singleton("ruby_version")(lambda rt, self: Version(rt.object_class.find_constant("RUBY_VERSION").text))
GEM.singleton("loaded_specs")(lambda rt, self: RHash())
