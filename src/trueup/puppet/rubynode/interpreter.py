"""The one Ruby process of a run on a node, which its facts, types and providers share."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator

from trueup.dialect.ruby_world import NODE_AUTOLOADS, NODE_LIBRARY, Chore, NodeWorld
from trueup.host.files import Permissions, replace_file
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.classes import AUTOLOADS, NATIVE_CLASSES
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubynode.surroundings import Surroundings
from trueup.resources.resource import Resource
from trueup.ruby.methods import Builtin
from trueup.ruby.values import RObject

_PROCESSOR_SECONDS = 120.0  # for one call into a type or provider

_NODE_TABLES = ("host_services:HOST", "run_services:RUN")
_AUTOLOADS = {
    "Object": NODE_AUTOLOADS,
    "Puppet": {"FileServing": "puppet/file_serving", "Resource": "puppet/resource"},
    "Puppet::Util": {
        "Diff": "puppet/util/diff",
        "FileParsing": "puppet/util/fileparsing",
        "FileType": "puppet/util/filetype",
        "IniConfig": "puppet/util/inifile",
        "SUIDManager": "puppet/util/suidmanager",
        "Warnings": "puppet/util/warnings",
    },
    "Trueup": {
        "Applier": "trueup/applier",
        "BuiltIn": "trueup/catalog",
        "Catalog": "trueup/catalog",
        "Outline": "trueup/outline",
    },
}


class NodeRuby(PuppetRuby):
    counts_steps = False  # it lives for many runs
    libraries = (*PuppetRuby.libraries, NODE_LIBRARY, os.path.join(os.path.dirname(__file__), "lib"))
    native_classes = {  # noqa: RUF012
        **{name: each for name, each in NATIVE_CLASSES.items() if name != "Puppet::Resource"},
        "Trueup::AugeasTree": Builtin("Object", ("trueup.puppet.rubynode.augeas_binding:TREE",)),
        "Trueup::Network": Builtin(None, ("trueup.dialect.ruby_network:NETWORK",)),
        "Trueup::Node": Builtin(None, tuple(f"trueup.puppet.rubynode.{table}" for table in _NODE_TABLES)),
    }
    autoloads = {name: {**each, **_AUTOLOADS.get(name, {})} for name, each in AUTOLOADS.items()}  # noqa: RUF012

    def __init__(self, top: Context, surroundings: Surroundings, host: NodeWorld | None = None) -> None:
        self.surroundings = surroundings
        self.host = host or NodeWorld(self.log, self._rewrite)
        self.subject: Resource | None = None  # what messages are about
        self.broken_providers: dict[tuple[str, str], TrueupError] = {}  # by type and name
        self.host_version = 0  # goes up whenever the host may have changed
        self._processor_deadline: float | None = None
        super().__init__(top, self.host)
        self.load_path.extend(map(self.to_ruby, surroundings.lib_dirs))
        self.require("trueup/node")

    def ask(self, receiver: Value, name: str, *arguments: Value) -> Value:
        """Calls a method with plain values, and gives a plain value."""
        with self.guard():
            return self.to_puppet(self.tell(receiver, name, *arguments))

    def tell(self, receiver: Value, name: str, *arguments: Value) -> Value:
        """As `ask`, but the result stays Ruby's."""
        given = [each if isinstance(each, RObject) else self.to_ruby(each) for each in arguments]
        return self.call(receiver, name, *given)

    @contextlib.contextmanager
    def working_on(
        self, subject: Resource | None, *, writing: bool = False, chores: list[Chore] | None = None
    ) -> Iterator[None]:
        """All calls into types and providers are made within this. Only `writing` ones may change files."""
        host = self.host
        earlier = self.subject, host.may_write, host.chores, host.hides_commands, self._processor_deadline
        self.subject, host.may_write, host.chores = subject, writing, chores
        host.hides_commands = bool(subject and subject.sensitive)
        self._processor_deadline = time.process_time() + _PROCESSOR_SECONDS
        try:
            yield
        finally:
            self.subject, host.may_write, host.chores, host.hides_commands, self._processor_deadline = earlier
            if not host.may_write:
                host.close_all()

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Ends Ruby code, and the commands that it waits for, after this long."""
        earlier = self.limits, self._deadline
        self.limits, self._deadline = self.limits._replace(seconds=seconds), time.monotonic() + seconds
        try:
            with self.working_on(None):
                yield
        finally:
            self.limits, self._deadline = earlier

    def check_budget(self) -> None:
        if self._processor_deadline and time.process_time() > self._processor_deadline:
            raise self.limit_error(f"Ruby code computed for more than {_PROCESSOR_SECONDS:g} seconds")

    def log(self, severity: str, message: str) -> None:
        if context := self.surroundings.context:
            context.log("err" if severity == "error" else severity, message, self.subject)
        else:
            self.surroundings.facts.warn(Diagnostic(message, None, severity))

    def setting(self, name: str) -> Value:
        settings = self.surroundings.settings
        return settings[name] if name in settings else super().setting(name)

    def module_file(self, feature: str) -> str | None:
        return self.surroundings.find(feature)

    def _rewrite(self, path: str, content: bytes, permissions: Permissions) -> None:
        context = self.surroundings.context
        (context.rewrite if context else replace_file)(path, content, permissions)
