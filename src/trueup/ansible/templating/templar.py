"""Renders values with one host's variables."""

import functools
import os
import re
import traceback
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from jinja2 import Template, TemplateNotFound, TemplateSyntaxError, UndefinedError

from trueup.ansible.loader import Loader
from trueup.ansible.templating import lookups
from trueup.ansible.templating.environment import RENDER, Environment, Unrendered, joined
from trueup.ansible.templating.files import TemplateFiles
from trueup.ansible.templating.own_plugins import OwnPlugins
from trueup.ansible.templating.passwords import Passwords
from trueup.ansible.templating.undefined import Broken, Missing, UndefinedVariable, missing_for, settled
from trueup.ansible.values import OMIT, Source, Variables, Vaulted, is_template, kind_of, place_of
from trueup.host.accounts import user_name
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.model.values import Value


class Templates:
    """What all the templars of a run share."""

    def __init__(
        self,
        loader: Loader,
        say: Callable[[Diagnostic], None],
        managed: str = "Ansible managed",
        *,
        check: bool = False,
        inert: bool = False,
    ) -> None:
        self.loader = loader
        self.plugins = OwnPlugins(loader, inert=inert)
        self.environment = Environment(self.plugins)
        self.files = TemplateFiles(self.environment, loader)
        self.managed = managed
        self.passwords = Passwords(check=check)
        self.inert = inert
        self.warn = functools.cache(lambda message, place: say(Diagnostic(message, place, "warning")))

    def warn_of_idle(self, given: Iterable[Value], heeded: Collection[str], owner: str) -> None:
        """Ansible takes the other names and does nothing with them, so roles that work may have them."""
        for name in given:
            if name not in heeded:
                self.warn(f"'{name}' has no effect on {owner}", place_of(name))


class Templar:
    """For one thread. `folders` are where files are looked for, nearest first."""

    def __init__(self, shared: Templates, layers: Sequence[Variables], folders: Sequence[str] = ()) -> None:
        """Of the `layers`, the first that has a variable wins."""
        self.shared = shared
        self.layers = layers
        self.folders = folders
        self._rendering: list[int] = []

    def over(self, variables: Variables) -> "Templar":
        templar = Templar(self.shared, [variables, *self.layers], self.folders)
        templar._rendering = self._rendering
        return templar

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for layer in reversed(self.layers) for name in layer))

    def raw(self, name: str, default: Value = None) -> Value:
        for layer in self.layers:
            if name in layer:
                return layer[name]
        return default

    def variable(self, name: str, default: Value = None) -> Value:
        value = self.render(self.raw(name, default))
        return default if value is OMIT else value

    def render(self, value: Value) -> Value:
        """Plain data. Raises UndefinedVariable or another TrueupError."""
        if isinstance(value, dict):
            pairs = ((self.render(key), self.render(item)) for key, item in value.items())
            return {key: item for key, item in pairs if item is not OMIT}
        if isinstance(value, list):
            return [item for item in map(self.render, value) if item is not OMIT]
        if isinstance(value, Vaulted):
            return self.render(value.reveal())
        return self._evaluate(value, settled) if is_template(value) else value

    def lazily(self, value: Value) -> Value:
        """A rendered copy, in which a part that cannot be rendered fails only when it is used."""
        if isinstance(value, dict):
            return {key: self.lazily(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.lazily(item) for item in value]
        try:
            value = value.reveal() if isinstance(value, Vaulted) else value
            return self._evaluate(value, lambda result: result) if is_template(value) else value
        except UndefinedVariable as error:
            return missing_for(error)
        except TrueupError as error:
            return Broken.by(error)

    def expression(self, text: Value) -> Value:
        if not isinstance(text, Source):
            raise TrueupError("only an expression that is written in a playbook can be evaluated")
        return self._evaluate(text, settled, bare=True)

    def holds(self, condition: Value) -> bool:
        if condition is None or condition == "":
            return True
        result = condition
        if is_template(condition) and condition.lstrip().startswith(("{{", "{%")):
            result = _verdict(self.render(condition), condition)
        if isinstance(result, Source):
            result = self.expression(result)
        if not isinstance(result, bool):
            message = f"this condition gives {kind_of(result)}, not a boolean; Ansible 2.19 would refuse it"
            self.shared.warn(message, place_of(condition))
        return bool(result)

    def render_file(self, path: str, options: Mapping[str, Value], destination: str | None = None) -> Value:
        about: dict[str, Value] = {"template_path": path, "template_fullpath": path}
        about["template_destpath"] = destination
        changed = datetime.fromtimestamp(os.stat(path).st_mtime)
        about |= {
            "template_host": os.uname().nodename,
            "ansible_managed": _notice(self.shared.managed, changed),
        }
        about |= {"template_run_date": datetime.now(), "template_mtime": changed}
        about["template_uid"] = user_name(os.stat(path).st_uid)
        templar = Templar(self.shared, [*self.layers, about], self.folders)
        try:
            template, text = self.shared.files.get(path, self.folders, options)
            value = settled(templar._run(template))
        except Exception as error:
            raise template_error(error, Location(path, _line_in(path, error))) from error
        return _with_final_newlines(
            "" if value is None else value, text, template.environment.newline_sequence
        )

    def _evaluate(self, text: Source, finish: Callable[[Value], Value], *, bare: bool = False) -> Value:
        if id(text) in self._rendering:
            raise TrueupError("this variable is defined in terms of itself", text.location)
        self._rendering.append(id(text))
        try:
            value = finish(self._run(self.shared.environment.inline(text, bare=bare)))
        except Exception as error:
            raise template_error(error, text.location) from error
        finally:
            self._rendering.pop()
        return _with_final_newlines(value, text) if not bare else value

    def _run(self, template: Template) -> Value:
        stream: Value = template.root_render_func(template.new_context(_Names(self), shared=True))
        return joined(_present(stream))


class Visible(Mapping[str, Value]):
    """A templar's variables as a value: `vars`, or an entry of `hostvars`."""

    def __init__(self, templar: Templar) -> None:
        self._templar = templar

    def __getitem__(self, name: str) -> Value:
        raw = self._templar.raw(name, OMIT)
        if raw is OMIT:
            raise KeyError(name)
        return self._templar.lazily(raw)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._templar.names() if name != "hostvars")

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


class _Names(dict[str, Value]):
    """What a template can name. Each variable is looked up when it is first used."""

    def __init__(self, templar: Templar) -> None:
        super().__init__()
        self._templar = templar

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or self._find(str(name))

    def __missing__(self, name: str) -> Value:
        if not self._find(name):
            raise KeyError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._templar.names(), *_FUNCTIONS, *self._templar.shared.environment.globals])

    def keys(self) -> Value:
        return list(self)

    def __bool__(self) -> bool:
        return True

    def _find(self, name: str) -> bool:
        templar = self._templar
        if (raw := templar.raw(name, self)) is not self:
            self[name] = Unrendered(templar, raw)
        elif name in _FUNCTIONS:
            self[name] = _FUNCTIONS[name](templar)
        elif name in templar.shared.environment.globals:
            self[name] = templar.shared.environment.globals[name]
        return super().__contains__(name)


def _verdict(rendered: Value, condition: Source) -> Value:
    """Ansible once evaluated the text that `{{ n }} == 2` gives. Any such text would count as true."""
    if type(rendered) is not str:
        return rendered
    if (word := rendered.strip()) not in ("True", "true", "False", "false", ""):
        message = "this condition gives text, which is not evaluated again: write it without {{ }}"
        raise TrueupError(message, condition.location)
    return word.lower() == "true"


def _notice(setting: str, changed: datetime) -> Source:
    """The setting `ansible_managed` may hold `{file}`, `{host}`, `{uid}` and the template's time."""
    fields = {"file": "{{ template_path }}", "host": "{{ template_host }}", "uid": "{{ template_uid }}"}
    text = re.sub(r"\{\{|\}\}|\{(file|host|uid)\}", lambda found: fields.get(found[1], found[0][0]), setting)
    return Source.at(changed.strftime(text), Location("ansible.cfg"))


def _present(stream: Generator[Value, None, None]) -> Iterator[Value]:
    """A missing value fails inside the template, where the line is known."""
    for piece in stream:
        try:
            yield str(piece) if isinstance(piece, Missing) else piece
        except UndefinedError as error:
            stream.throw(error)


def _now(utc: bool = False, fmt: str | None = None) -> datetime | str:
    moment = datetime.now(UTC).replace(tzinfo=None) if utc else datetime.now()
    return moment.strftime(fmt) if fmt else moment


def _query(templar: Templar) -> Value:
    return lambda *terms, **options: lookups.call(templar, *terms, **{**options, "wantlist": True})


_FUNCTIONS: dict[str, Callable[[Templar], Value]] = {
    "lookup": lambda templar: lambda *terms, **options: lookups.call(templar, *terms, **options),
    "query": _query,
    "q": _query,
    "vars": Visible,
    "omit": lambda _: OMIT,
    "now": lambda _: _now,
    "undef": lambda _: lambda hint="a required variable has not been set": Missing(hint),
    RENDER: lambda templar: (
        lambda literal: templar.lazily(Source.at(literal, Location("<a quoted template>")))
    ),
}


def template_error(error: Exception, location: Location) -> TrueupError:
    if isinstance(error, TrueupError):
        error.location = error.location or location
        return error
    if isinstance(error, UndefinedError):
        return UndefinedVariable(str(error), location)
    if isinstance(error, TemplateSyntaxError):
        place = Location(error.filename, error.lineno) if error.filename else location
        return TrueupError(f"this template is not valid: {error.message}", place)
    if isinstance(error, TemplateNotFound):
        return TrueupError(f"there is no template {error.name} to include", location)
    return TrueupError(f"this template failed: {error}", location)


def _line_in(path: str, error: Exception) -> int:
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        template = frame.f_globals.get("__jinja_template__")
        if template is not None and template.filename == path:
            return int(template.get_corresponding_lineno(line))
    return 0


def _with_final_newlines(value: Value, source: str, newline: str = "\n") -> Value:
    """Jinja2 drops the last one, and so does a block that ends a template."""
    if not isinstance(value, str) or not source.endswith("\n"):
        return value
    wanted, present = (text[len(text.rstrip("\r\n")) :].count("\n") for text in (source, value))
    return value + newline * (wanted - present)
