"""The one Ruby process of a Chef run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from trueup.chef import classes
from trueup.chef.cookbooks.cookbook import Cookbook
from trueup.chef.cookbooks.loading import Loader
from trueup.chef.dsl import built_ins, resources
from trueup.chef.dsl.contexts import RunContext
from trueup.chef.dsl.handlers import Handlers
from trueup.chef.dsl.kinds import Kinds
from trueup.chef.dsl.properties import Lazy
from trueup.chef.node import mash
from trueup.chef.node.merging import LEVELS
from trueup.chef.node.node import Node
from trueup.chef.settings import DEFAULT_ENVIRONMENT, ChefRun
from trueup.chef.world import ChefWorld
from trueup.dialect.disk_cache import DiskCache
from trueup.dialect.ruby_world import NODE_LIBRARY
from trueup.engine.driver import Driver
from trueup.engine.redaction import Redactor
from trueup.host.files import replace_file
from trueup.model.diagnostics import FormatError, Location, UnsupportedError
from trueup.model.values import Json
from trueup.ruby import conversion
from trueup.ruby.errors import LIBRARY_PREFIX, RubyError, current_places
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.methods import Builtin
from trueup.ruby.modules import RModule
from trueup.ruby.sources import CodeCache
from trueup.ruby.values import RArray, Symbol, Value

if TYPE_CHECKING:
    from trueup.chef.runner import Runner

_LIBRARIES = (os.path.join(os.path.dirname(__file__), "lib"), NODE_LIBRARY)
_OUR_GEMS = ("chef", "chef-utils", "chef-config", "mixlib", "ohai")


class ChefRuby(Interpreter):
    runner: Runner  # whoever converges sets it, before any recipe runs

    def __init__(
        self, settings: ChefRun, log: Callable[[str, str], None], driver: Driver | None = None
    ) -> None:
        self.settings = settings
        self.log = log
        self.redactor = driver.redactor if driver else Redactor()
        self.host = ChefWorld(log, driver.context.rewrite if driver else replace_file)
        self.rehearsing = False  # a resource is being tried out, to see whether it would change
        self.attribute_edits = 0
        self.cookbooks: dict[str, Cookbook] = {}
        self.kinds = Kinds()
        self._autoloads = classes.autoloads()
        self._classes = classes.native_classes()
        cache = CodeCache(DiskCache(settings.cache_dir))
        super().__init__(cache, self.host, classes=self._classes, require_hook=_provide)
        self.object_class.autoloads = {
            **(self.object_class.autoloads or {}),
            **self._autoloads.get("Object", {}),
        }
        self.node = Node(self, settings.node_name, settings.environment, settings.automatic)
        self.root = RunContext()
        self.loader = Loader(self)
        self.handlers = Handlers(self)

    @property
    def noop(self) -> bool:
        return self.host.noop or self.rehearsing

    # Classes

    def builtin(self, name: str) -> RModule:
        """Chef has hundreds of exceptions that differ only in name, so each is made when it is asked for."""
        if name not in self.builtins and name.startswith("Chef::Exceptions::"):
            self.builtins = {**self.builtins, name: Builtin("RuntimeError")}
        return super().builtin(name)

    def _furnish(self, module: RModule, name: str) -> None:
        super()._furnish(module, name)
        self.offer_autoloads(module)
        for extension in classes.EXTENDED.get(name, ()):
            self.singleton_class(module).include(self.builtin(extension))
        if name == "Chef::Resource":
            resources.declare_common_properties(self, module)

    def offer_autoloads(self, module: RModule) -> None:
        if module.name in self._autoloads:
            module.autoloads = dict(self._autoloads[module.name])

    def check_frozen(self, value: Value) -> None:
        if getattr(value, "frozen", True) and self.class_of(value).name in mash.READ_ONLY_CLASSES:
            raise self.read_only_error()
        super().check_frozen(value)

    def error(self, cls: RModule | str, message: str, **details: Value) -> RubyError:
        """Recipes and resources run in classes that have no name, whose addresses would help nobody."""
        if message.startswith("uninitialized constant #<"):
            message = f"uninitialized constant {message.rpartition('>::')[2]}"
        return super().error(cls, message, **details)

    def read_only_error(self) -> RubyError:
        problem = (
            "attributes cannot be changed where they are read: name a level, as in node.default['a'] = 1"
        )
        return self.error("Chef::Exceptions::ImmutableAttributeModification", problem)

    def unsupported_here(self, what: str, reason: str | None = None) -> UnsupportedError:
        return UnsupportedError(f"{what} is not supported", self.here(), hint=reason)

    # Files

    def run_file(self, path: str, receiver: Value) -> Value:
        """As the body of a class, or as `instance_eval` on anything else."""
        with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            text = file.read()
        if "\r" in text and "\n" not in text:  # to Ruby it is one line, which a comment would swallow
            raise FormatError("the lines end in a bare CR", Location(path), hint="save the file with LF")
        binding = self.new_binding()
        definee = receiver if isinstance(receiver, RModule) else self.singleton_class(receiver)
        binding.receiver, binding.context = (
            receiver,
            binding.context.inside(self.builtin("Chef")).inside(definee),
        )
        with self.guard():
            return self.run(text, path, 1, binding)

    def here(self) -> Location:
        """The line of a cookbook that is running."""
        file, line, _ = next(current_places(), ("(trueup)", 0, ""))
        return Location(file, line)

    # Values

    def to_ruby(self, value: Any) -> Value:
        return conversion.to_ruby(value)

    def to_plain(self, value: Value) -> Any:
        """A Symbol becomes its name, and `lazy` its value. Other objects stay Ruby's."""
        return conversion.to_python(value, self._plain_object)

    def _plain_object(self, value: Value) -> Any:
        if isinstance(value, Lazy):
            return self.to_plain(self.evaluated(value))
        return value.name if isinstance(value, Symbol) else value

    def to_json(self, value: Value) -> Json:
        """Any other object becomes its text. Nothing lazy is evaluated."""
        return conversion.to_python(
            value, lambda other: None if isinstance(other, Lazy) else self.to_s(other)
        )

    def evaluated(self, value: Value) -> Value:
        while isinstance(value, Lazy):
            value = value.call()
        return value

    def listed(self, value: Value) -> list[Value]:
        return [] if value is None else list(value) if isinstance(value, RArray) else [value]

    def flattened(self, values: Iterable[Value]) -> list[Value]:
        return list(self.send(RArray(values), "flatten"))

    def mash(self, value: Mapping[str, Any]) -> Value:
        return mash.as_mash(self, self.to_ruby(dict(value)))

    def found_node(self, fields: Mapping[str, Any]) -> Node:
        """Another node, as a search gives it."""
        environment = fields.get("chef_environment", DEFAULT_ENVIRONMENT)
        node = Node(self, fields.get("name", ""), environment, fields.get("automatic", {}))
        node.run_list = fields.get("run_list", ())
        for level in LEVELS:
            if level != "automatic" and fields.get(level):
                node.assign(level, fields[level])
        return node

    def learn_secret(self, value: Any) -> None:
        self.redactor.learn(value)


def _provide(rt: Interpreter, feature: str) -> bool:
    """All of Chef's own libraries count as loaded. A constant that we lack fails by name when it is used."""
    assert isinstance(rt, ChefRuby)
    if feature.startswith(classes.BUILT_IN_FEATURE):
        built_ins.define(rt, feature.removeprefix(classes.BUILT_IN_FEATURE))
        return True
    path = next(filter(os.path.isfile, (f"{library}/{feature}.rb" for library in _LIBRARIES)), None)
    if feature.startswith(("/", ".")) or path is None:
        return feature.partition("/")[0] in _OUR_GEMS and rt.find_file(f"{feature}.rb") is None
    with open(path, encoding="utf-8") as file:
        rt.run(file.read(), f"{LIBRARY_PREFIX}{feature}.rb", 1, rt.new_binding())
    return True
