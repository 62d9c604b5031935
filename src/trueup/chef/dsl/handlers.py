"""Which class a name in a recipe stands for on this node, from what each class `provides`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from trueup.chef.cookbooks import gems
from trueup.chef.dsl.declaring import resource_method
from trueup.chef.resources.index import BUILT_INS
from trueup.ruby.modules import RModule
from trueup.ruby.values import Proc, RHash, Value, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_BY_WEIGHT = ("platform_version", "platform", "platform_family", "os", "override")
_OTHER_OPTIONS = ("chef_version", "target_mode", "agent_mode", "allow_cookbook_override", "canonical")


class _Offer(NamedTuple):
    cls: RModule
    filters: Mapping[str, Value]
    test: Proc | None

    @property
    def weight(self) -> list[bool]:
        return [self.test is not None, *(truthy(self.filters.get(name)) for name in _BY_WEIGHT)]


class Handlers:
    """The most particular offer that fits the node wins, and of equal ones the last. Built-ins come after."""

    def __init__(self, rt: ChefRuby) -> None:
        self._rt = rt
        self._resources: dict[str, list[_Offer]] = {}
        self._providers: dict[str, list[_Offer]] = {}
        self._built_in = {name: entry.ruby_class for entry in BUILT_INS for name in entry.names}
        self._named: dict[str, RModule] = {}

    def provide(
        self, cls: RModule, name: str, options: RHash | None = None, test: Proc | None = None
    ) -> None:
        rt = self._rt
        filters = {rt.name(key): value for key, value in options.pairs()} if options else {}
        for unknown in sorted(filters.keys() - {*_BY_WEIGHT, *_OTHER_OPTIONS}):
            raise rt.error("ArgumentError", f"`provides` has no option `{unknown}`")
        if not self._satisfies(rt.builtin("Chef").find_constant("VERSION"), filters.get("chef_version")):
            return
        if not truthy(filters.get("agent_mode", True)):  # it is only for managing a remote target
            return
        is_resource = rt.builtin("Chef::Resource") in cls.ancestors()
        (self._resources if is_resource else self._providers).setdefault(name, []).append(
            _Offer(cls, filters, test)
        )
        if is_resource:
            self._declare_method(name)

    def answer_to(self, cls: RModule, name: str) -> None:
        """For a name that nothing provides. Until Chef 16, `resource_name` was enough."""
        self._named[name] = cls
        self._declare_method(name)

    def name_after_file(self, cls: RModule, name: str) -> None:
        """A file in resources/ or providers/ also goes by its cookbook's name joined to its own."""
        kind = self._rt.kinds[cls]
        kind.name = kind.name or name
        if not any(
            offer.cls is cls for table in (self._resources, self._providers) for offer in table.get(name, ())
        ):
            self.provide(cls, name)

    def resource_class(self, name: str) -> RModule | None:
        for cls in self._fitting(self._resources, name):
            return cls
        if name in self._built_in:
            return self._rt.builtin(f"Chef::Resource::{self._built_in[name]}")
        return None if name in self._resources else self._named.get(name)

    def provider_classes(self, name: str) -> list[RModule]:
        return list(self._fitting(self._providers, name))

    def _declare_method(self, name: str) -> None:
        self._rt.builtin("Chef::DSL::Resources").define(name, resource_method(name))

    def _fitting(self, offers: Mapping[str, list[_Offer]], name: str) -> Iterator[RModule]:
        ranked = sorted(offers.get(name, ()), key=lambda offer: offer.weight)[::-1]
        return (offer.cls for offer in ranked if self._fits(offer))

    def _fits(self, offer: _Offer) -> bool:
        rt, versions = self._rt, self._rt.listed(offer.filters.get("platform_version"))
        if not all(
            self._is_listed(key, offer.filters.get(key)) for key in ("os", "platform_family", "platform")
        ):
            return False
        if versions and not any(
            self._satisfies(rt.to_ruby(rt.node.read("platform_version")), v) for v in versions
        ):
            return False
        return offer.test is None or truthy(offer.test.call(rt.node))

    def _is_listed(self, attribute: str, names: Value) -> bool:
        words = [self._rt.to_s(name) for name in self._rt.listed(names)]
        wanted = [word for word in words if not word.startswith("!")]
        if any(self._is(attribute, word[1:]) for word in words if word.startswith("!")):
            return False
        return not wanted or any(self._is(attribute, word) for word in wanted)

    def _is(self, attribute: str, word: str) -> bool:
        rt = self._rt
        if word in ("all", rt.node.read(attribute)):
            return True
        is_group = attribute == "platform_family" and word.endswith("_based")
        return is_group and truthy(rt.send(rt.node, f"{word}?"))

    def _satisfies(self, version: Value, requirement: Value) -> bool:
        rt = self._rt
        return requirement is None or gems.fits(
            rt, rt.to_s(version), list(map(rt.to_s, rt.listed(requirement)))
        )
