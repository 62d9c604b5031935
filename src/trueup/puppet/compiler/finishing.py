"""Checks an evaluated catalog, and turns it into the form that travels."""

from __future__ import annotations

from collections import deque

from trueup.model import values
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.compiler.catalog import implied_by_title
from trueup.puppet.compiler.compilation import Compilation
from trueup.puppet.compiler.declaring import UNDECLARED_PARAMETERS
from trueup.puppet.compiler.resources import Definition, Resource
from trueup.puppet.evaluator.calls import check_by_name
from trueup.puppet.resource_type import INHERITED_METAPARAMETERS, RELATIONSHIPS
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.wire import parameter_to_catalog

_NAMED_MAIN = (Ref("Stage", "main"), Ref("Class", "main"))  # Puppet keeps their names as parameters
_KINDS = {"class": "class", "define": "defined_type", "node": "unknown"}
_NO_NAMES: frozenset[str] = frozenset()
_NEVER_CONVERTED = frozenset({str, bool, int})
_RESTRAINTS = ("noop", "schedule")  # the metaparameters that keep a resource from being applied
_SHORTEST_TELLING_SECRET = 4  # a shorter one is in many titles by chance


def finish(run: Compilation) -> None:
    run.relationships.draw_arrows()
    run.overrides.apply_waiting()
    for resource in run.catalog.resources:
        run.working_on = resource.location
        if not resource.is_evaluated:
            if resource.index:  # the main stage is in nothing
                resource.tags |= resource.container.resource.tags
            _check_parameters(run, resource)
    _hand_down_metaparameters(run)
    _warn_of_idle_restraints(run)
    run.working_on = None
    run.check_realized()
    run.relationships.check()


def to_catalog_resource(run: Compilation, resource: Resource) -> CatalogResource:
    run.working_on = resource.location
    parameters = _parameters(resource)
    secret = _secret_parameters(run, resource, parameters) if run.recorder.secrets else _NO_NAMES
    kind = _KINDS[resource.type.routine.kind] if isinstance(resource.type, Definition) else "compilable_type"
    is_exported = resource.exported and resource.virtual
    return CatalogResource(
        resource.ref, parameters, list(resource.tags), resource.location, is_exported, kind, secret
    )


def _secret_parameters(run: Compilation, resource: Resource, parameters: dict[str, Value]) -> frozenset[str]:
    secrets = run.recorder.secrets
    if any(len(secret) >= _SHORTEST_TELLING_SECRET and secret in resource.ref.title for secret in secrets):
        message = (
            f"the title of {resource.ref} holds decrypted text, which reports and logs will show: "
            "give the resource another title, and the text to an attribute"
        )
        run.messages.log("warning", message, resource.location, once=True)
    return frozenset(name for name, value in parameters.items() if _holds_any(value, secrets))


def _check_parameters(run: Compilation, resource: Resource) -> None:
    if isinstance(resource.type, Definition):
        check_by_name(
            resource.type.routine, run.top, resource.parameters, resource.ref, UNDECLARED_PARAMETERS
        )
        return
    attributes = resource.type.attributes
    for name in resource.parameters:
        if name not in attributes and name not in UNDECLARED_PARAMETERS and not resource.accepts(name):
            from difflib import get_close_matches

            similar = get_close_matches(name, attributes | UNDECLARED_PARAMETERS, n=1)
            hint = f"did you mean '{similar[0]}'?" if similar else None
            raise TrueupError(f"{resource.ref} has no parameter named '{name}'", hint=hint)


def _hand_down_metaparameters(run: Compilation) -> None:
    """Puppet does this for what Class[main] contains, at any depth, and for no other class."""
    members = run.catalog.members
    main = run.top.container.resource
    pending, seen = deque([main]), {main}
    while pending:
        container = pending.popleft()
        given = container.parameters
        inherited = {name: given[name] for name in INHERITED_METAPARAMETERS if given.get(name) is not None}
        for member in members.get(container, ()):
            for name, value in inherited.items():
                if member.parameters.get(name) is None:
                    member.set(name, value)
                    if name == "alias":
                        run.working_on = member.location
                        run.catalog.add_given_aliases(member)
            member.tags |= container.tags
            if member in members and member not in seen:
                seen.add(member)
                pending.append(member)


def _warn_of_idle_restraints(run: Compilation) -> None:
    """Puppet applies the members of such a container without a word, though the author meant otherwise."""
    for container, members in run.catalog.members.items():
        for name in _RESTRAINTS:
            if container.parameters.get(name) in (None, False, "false"):
                continue
            if isinstance(container.type, Definition) and name in container.type.routine.names:
                continue  # its own code decides what the parameter means
            if any(not member.virtual and member.parameters.get(name) is None for member in members):
                message = (
                    f"as in Puppet, '{name}' on {container.ref} has no effect on what it contains: "
                    "set it on the resources themselves"
                )
                run.messages.log("warning", message, container.location_of(name), once=True)


def _parameters(resource: Resource) -> dict[str, Value]:
    resource_type, title = resource.type, resource.given_title
    namevar = "name"
    if isinstance(resource_type, Definition):
        parameters: dict[str, Value] = {"name": resource.ref.title}
    else:
        parameters = dict(resource.implied or implied_by_title(resource_type, resource.ref))
        if len(resource_type.key_attributes) == 1:
            namevar = resource_type.key_attributes[0]
    given = {
        name: value if type(value) in _NEVER_CONVERTED else _converted(name, value)
        for name, value in resource.parameters.items()
        if value is not None
    }
    if "name" in given or not "".join(given).islower():
        given = {namevar if name == "name" else name.lower(): value for name, value in given.items()}
    parameters |= given
    if parameters.get(namevar) == title and resource.ref not in _NAMED_MAIN:
        del parameters[namevar]
    return parameters


def _converted(name: str, value: Value) -> Value:
    if type(value) is ResourceType or type(value) is ClassType:
        return value.catalog_text()
    if name in RELATIONSHIPS and isinstance(value, list):
        value = [item for item in flatten(value) if item is not None]
    return parameter_to_catalog(value)


def _holds_any(value: Value, secrets: set[str]) -> bool:
    texts = (part for part in values.walk(value) if isinstance(part, str))
    return any(secret in text for text in texts for secret in secrets)
