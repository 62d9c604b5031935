"""Searches the global, environment and module layers for a key."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.config import Config, Level, Place, read_config
from trueup.puppet.hiera.data_files import ConfigLoader, load_json
from trueup.puppet.hiera.explanation import Observer
from trueup.puppet.hiera.keys import NOT_FOUND, OPTIONS_KEY, HieraError, Key, dig, module_of
from trueup.puppet.hiera.layer import Layer
from trueup.puppet.hiera.lookup_options import LookupOptions, check_options, convert
from trueup.puppet.hiera.merges import FIRST, DeepMerge, HashMerge, Merge, merge_named
from trueup.puppet.hiera.search import Search, Trail

_OPTIONS = Key(OPTIONS_KEY, OPTIONS_KEY, ())


class _Stack(NamedTuple):
    """The layers that can hold the keys of one module, or the keys of none."""

    layers: tuple[Layer, ...]
    fallback: Layer | None  # the module's default_hierarchy


class Hiera:
    """The data that one compile sees."""

    def __init__(self, top: Context) -> None:
        self._top = top
        self._trail = Trail()
        self._silent = Observer()
        self._global = self._layer("global layer", self._config(top.options.hiera_config, "global"), None)
        root = top.environment.root
        config = self._config(root and f"{root}/hiera.yaml", "environment")
        self._environment = self._layer("environment layer", config, None)
        self._stacks: dict[str | None, _Stack] = {}
        self._options: dict[tuple[Layer, ...], LookupOptions] = {}
        self._layer_options: dict[Layer, Mapping[str, Value]] = {}

    def search(self, scope: Context) -> Search:
        return Search(scope, self.find, self._trail, self._silent)

    def legacy_search(self, scope: Context, extra_paths: tuple[str, ...]) -> Search:
        """As `hiera()` searches: the global layer alone, unless the environment uses Hiera 5."""
        global_only = self._environment is None or self._environment.config.version < 5
        return self.search(scope)._replace(
            is_legacy_call=True, global_only=global_only, extra_paths=extra_paths
        )

    def find(self, name: str, search: Search, merge: Value = None) -> Value:
        """The value of a key, or NOT_FOUND. `merge` beats what `lookup_options` say."""
        key = Key.parse(name)
        if key.root == OPTIONS_KEY:
            return NOT_FOUND
        module = module_of(key.root)
        layers, fallback = self._stacks.get(module) or self._stack(module)
        if search.global_only:
            layers, fallback = (self._global,) if self._global else (), None
        all_options = self._options.get(layers) or self._options_of(layers, search)
        is_plain = not (search.observer.is_listening or search.extra_paths or fallback)
        if is_plain and not any(layer.may_hold((key.root,), search) for layer in layers):
            return NOT_FOUND
        options = all_options.for_key(key.root)
        with search.observer.step(f"looking up {name!r}"):
            if options:
                search.observer.note("lookup_options", options)
            strategy = merge_named(options.get("merge") if merge is None else merge)
            value = self._search(key, layers, search, strategy)
            if value is NOT_FOUND and fallback:
                strategy = merge_named(self._options_of((fallback,), search).for_key(key.root).get("merge"))
                value = self._search(key, (fallback,), search, strategy)
            if value is not NOT_FOUND and options.get("convert_to") is not None:
                value = convert(value, options["convert_to"], name, search.scope)
            search.observer.note("not found" if value is NOT_FOUND else "result", value)
        return value

    def worth_finding(self, module: str | None, roots: list[str], search: Search) -> list[str]:
        """Those of a module's keys that a layer may hold. Few of a class's parameters have any data."""
        layers, fallback = self._stacks.get(module) or self._stack(module)
        self._options_of(layers, search)  # faulty options are an error even where no key is found
        if fallback:
            return roots
        held = {root for layer in layers for root in layer.may_hold(roots, search)}
        return [root for root in roots if root in held]

    def explain_options(self, name: str, search: Search) -> None:
        """Tell the observer of all the `lookup_options` in the layers that can hold a key."""
        with search.observer.step(f"looking up {OPTIONS_KEY!r}"):
            found = self._search(_OPTIONS, self._stack(module_of(name)).layers, search, HashMerge())
            search.observer.note("not found" if found is NOT_FOUND else "result", found)

    def _search(self, key: Key, layers: tuple[Layer, ...], search: Search, merge: Merge) -> Value:
        def in_layer(layer: Layer) -> Value:
            old_merge = layer.config.hash_merge
            if old_merge and search.is_legacy_call and isinstance(merge, HashMerge):
                return layer.find(key, search, DeepMerge.of_version_3(old_merge))
            return layer.find(key, search, merge)

        if merge is not FIRST:
            search.observer.note("merge", merge.description)
        self._trail.enter(key.text)
        try:
            # Puppet counts three layers even where some are absent, which matters to the `unique` merge.
            value = merge.over(layers, in_layer) if search.global_only else merge.fold(map(in_layer, layers))
        finally:
            self._trail.leave()
        return dig(value, key.path, key.text)

    def _options_of(self, layers: tuple[Layer, ...], search: Search) -> LookupOptions:
        if layers not in self._options:
            merged: dict[str, Value] = {}
            for layer in reversed(layers):
                if layer not in self._layer_options:
                    found = self._search(_OPTIONS, (layer,), self.search(search.scope), HashMerge())
                    self._layer_options[layer] = check_options(
                        found, layer.module, layer.config.path, self._top
                    )
                merged.update(self._layer_options[layer])
            self._options[layers] = LookupOptions(merged)
        return self._options[layers]

    def _stack(self, module: str | None) -> _Stack:
        config = self._module_config(module) if module else None
        layers = (self._global, self._environment, self._layer(f"module {module}", config, module))
        fallback = None
        if config and config.default_hierarchy:
            fallback = Layer(
                f"default_hierarchy of module {module}", config, config.default_hierarchy, module
            )
        return self._stacks.setdefault(module, _Stack(tuple(layer for layer in layers if layer), fallback))

    def _layer(self, title: str, config: Config | None, module: str | None) -> Layer | None:
        return Layer(title, config, config.hierarchy, module) if config else None

    def _config(self, path: str | None, place: Place) -> Config | None:
        top = self._top
        loader = ConfigLoader(top.disk_cache, place, top.environment.root)
        config = top.recorder.load(path, loader) if path else None
        if config is None:
            return None
        if config.version == 3 and place != "global":
            try:
                top.strict(f"{path} has no `version: 5`, so it can serve only as the global hiera.yaml")
            except TrueupError as error:
                raise HieraError(error.message, config.locate("version")) from None
            return None
        return config

    def _module_config(self, name: str) -> Config | None:
        module = self._top.modules.get(name)
        if module is None:
            return None
        config = self._config(f"{module.path}/hiera.yaml", "module")
        if config and config.version == 5:
            return config
        # Modules of Puppet 4's time name their source of data in their metadata.
        path = f"{module.path}/metadata.json"
        provider = self._top.recorder.load(path, _data_provider)
        if provider == "function":
            return Config(path, "", 4, (Level(f"{name}::data", "plain", f"{name}::data", "", None, (), {}),))
        if provider == "hiera":
            return config or read_config(path, "", {"version": 5}, "module", None)
        if provider not in (None, "none"):
            raise HieraError(
                f"data_provider must be hiera, function or none, not {provider!r}", Location(path)
            )
        return None if provider else config


def _data_provider(path: str, content: bytes) -> Value:
    return load_json(path, content).entries.get("data_provider") if b'"data_provider"' in content else None
