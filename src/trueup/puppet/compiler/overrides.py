"""Changes to resources that are declared elsewhere."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.refs import Ref
from trueup.puppet.compiler.resources import Definition, Resource, Setting
from trueup.puppet.types.operators import flatten

if TYPE_CHECKING:
    from trueup.puppet.compiler.compilation import Compilation


class Override(NamedTuple):
    settings: dict[str, Setting]
    source: Definition
    location: Location


class Overrides:
    """An override of a resource that is not yet declared waits until the end of the compile."""

    def __init__(self, run: Compilation) -> None:
        self._run = run
        self._waiting: dict[Ref, list[Override]] = {}

    def add(self, ref: Ref, override: Override) -> None:
        if resource := self._run.catalog.find(ref):
            self.apply(resource, override)
        else:
            self._waiting.setdefault(ref, []).append(override)

    def apply_waiting(self) -> None:
        for ref, overrides in self._waiting.items():
            resource = self._run.catalog.find(ref)
            if resource is None or resource.ref != ref:
                raise TrueupError(f"there is no {ref} to override", overrides[0].location)
            for override in overrides:
                self.apply(resource, override)

    def apply(self, resource: Resource, override: Override) -> None:
        if override.source is not resource.source and not override.source.may_override(resource.source):
            message = f"only a class that inherits from the one that declares {resource.ref} can override it"
            raise TrueupError(message, override.location, hint="a collector can override any resource")
        if resource.is_evaluated:
            message = f"{resource.ref} has already been evaluated, so this override comes too late"
            self._run.messages.strict(message, override.location)
        for attribute, setting in override.settings.items():
            _override_attribute(resource, attribute, setting)
        self._run.catalog.note_change(resource)


def _override_attribute(resource: Resource, attribute: str, setting: Setting) -> None:
    if attribute in resource.parameters:
        current, container = resource.parameters[attribute], resource.container
        if container.has_default(resource.ref.type, attribute, setting.value):
            return
        owner = resource.origins[attribute].source if attribute in resource.origins else resource.source
        replaces_default = setting.source is owner and container.has_default(
            resource.ref.type, attribute, current
        )
        if not (replaces_default or setting.source.may_override(owner)):
            raise TrueupError(f"'{attribute}' of {resource.ref} is already set", setting.location)
        if setting.appends:
            setting = setting._replace(value=flatten([current, setting.value]))
    resource.set_from(attribute, setting)
