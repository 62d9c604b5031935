"""Read a Puppetfile. It is Ruby, so it runs on the embedded evaluator."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from trueup.model.diagnostics import Location, TrueupError, UnsupportedError
from trueup.model.values import Json
from trueup.puppet.text_files import as_text
from trueup.ruby.conversion import to_python
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.runtime import Limits
from trueup.ruby.sources import CodeCache
from trueup.ruby.values import RArray, RHash, Value
from trueup.ruby.world import ReadOnlyWorld

T = TypeVar("T")

DEFAULT_FORGE = "https://forgeapi.puppet.com"
CONTROL_BRANCH = "control_branch"  # as a branch: the one that the Puppetfile is on

_LANGUAGE = """
Class.new do
  def __calls = (@calls ||= [])
  def forge(url) = __calls << ['forge', caller(1, 1).first, url]
  def moduledir(path) = __calls << ['moduledir', caller(1, 1).first, path]
  def mod(name, *details) = __calls << ['mod', caller(1, 1).first, name, *details]
end.new
"""
_GIT_REFS = ("ref", "tag", "commit", "branch", "version")
_OPTIONS = (*_GIT_REFS, "git", "default_branch", "type", "source", "install_path", "local", "exclude_spec")


class Wanted(NamedTuple):
    """One `mod` line."""

    path: str  # of the module's folder, relative to the Puppetfile
    kind: str  # "forge", "git", or "local" for one that is kept beside the Puppetfile
    location: Location
    source: str = ""  # `owner-name` on the Forge, or a git URL
    version: str | None = None  # or a git ref; None for the latest, or the default branch
    fallback: str | None = None  # the branch to use if there is no `version`
    pinned: bool = False  # whether `version` always means the same content


class Puppetfile(NamedTuple):
    forge: str
    module_dir: str
    modules: list[Wanted]


class _SealedWorld(ReadOnlyWorld):
    def environment(self) -> dict[str, str]:
        return {}

    def observe(self, kind: str, subject: str, read: Callable[[], T]) -> T:
        raise UnsupportedError(
            f"a Puppetfile that a server deploys may not look at the machine ({kind} {subject})"
        )


def read_puppetfile(path: Path, *, trusted: bool) -> Puppetfile:
    """Only a `trusted` one may read files and the environment."""
    ruby = Interpreter(
        CodeCache(None), ReadOnlyWorld() if trusted else _SealedWorld(), limits=Limits(seconds=5)
    )
    language = ruby.evaluate(_LANGUAGE)
    ruby.evaluate(as_text(str(path), path.read_bytes()), str(path), receiver=language)
    settings = {"forge": DEFAULT_FORGE, "moduledir": "modules"}
    modules: dict[str, Wanted] = {}
    for call in ruby.call(language, "__calls"):
        verb, caller, argument = map(_scalar, call[:3])
        file, _, line = caller.partition(":in ")[0].rpartition(":")  # another file, if this one evaluates it
        location = Location(file, int(line))
        if not isinstance(argument, str):
            raise TrueupError(f"`{verb}` expects a string", location)
        if verb != "mod":
            settings[verb] = argument
            continue
        wanted = _module(argument, _options(call[3:], location), settings["moduledir"], location)
        if modules.setdefault(wanted.path, wanted) is not wanted:
            raise TrueupError(f"{wanted.path} is listed twice", location)
    return Puppetfile(settings["forge"], settings["moduledir"], list(modules.values()))


def _scalar(value: Value) -> Json:
    return value if isinstance(value, (RArray, RHash)) else to_python(value)


def _options(details: list[Value], location: Location) -> dict[str, Json]:
    options: dict[str, Json] = {}
    for detail in details:
        for pair in detail.pairs() if isinstance(detail, RHash) else [("version", detail)]:
            name, value = map(_scalar, pair)
            if name not in _OPTIONS:
                raise UnsupportedError(f"the option :{name} of `mod` is not supported", location)
            if not isinstance(value, bool if name in ("local", "exclude_spec") else str | None):
                raise TrueupError(f"the option :{name} has a value of the wrong kind", location)
            options[name] = value
    return options


def _module(title: str, options: dict[str, Json], module_dir: str, location: Location) -> Wanted:
    named = re.fullmatch(r"(?:(\w+)[-/])?(\w+)", title, re.ASCII)
    if not named:
        raise TrueupError(f"{title!r} is not a module's name such as puppetlabs-stdlib", location)
    owner, name = named.groups()
    path = str(Path(options.get("install_path", module_dir) or "", name))
    kind = "local" if options.get("local") else "git" if "git" in options else options.get("type", "forge")
    if kind == "local":
        return Wanted(path, kind, location)
    if kind == "git":
        given = [key for key in _GIT_REFS if options.get(key)]
        url = options.get("git") or options.get("source")
        if len(given) > 1 or not url:
            raise TrueupError(
                f"{title} needs a git URL, and at most one of :ref, :tag, :commit, :branch", location
            )
        ref = options[given[0]] if given else None
        pinned = given in (["tag"], ["commit"]) or bool(ref and re.fullmatch(r"[0-9a-f]{40,64}", ref))
        return Wanted(path, kind, location, url, ref, options.get("default_branch"), pinned)
    if kind != "forge":
        raise UnsupportedError(f"modules of :type {kind} are not supported; use git or the Forge", location)
    version = None if options.get("version") == "latest" else options.get("version")
    if not owner or options.keys() - {"version", "type", "install_path", "exclude_spec", "local"}:
        raise TrueupError(f"{title} needs either :git, or the form 'owner-{name}', 'VERSION'", location)
    if version and not re.fullmatch(r"\d+\.\d+\.\d+[\w.+-]*", version):
        raise UnsupportedError(f"{version!r} is not one version: ranges are not supported", location)
    return Wanted(path, kind, location, f"{owner}-{name}", version, pinned=version is not None)
