"""Keeps secrets out of what people see: Sensitive values, and what eyaml decrypted."""

from __future__ import annotations

from trueup.model import values
from trueup.model.values import REDACTED, Json

# Replacing shorter text wherever it occurs would garble the log, and give the text away.
_MIN_SECRET_LENGTH = 4


def redacted_resource(resource: Json) -> Json:
    """A stored catalog's resource, in wire form, with each secret replaced."""
    hidden = {*resource.get("sensitive_parameters", ()), *resource.get("secret_parameters", ())}
    parameters = {
        name: REDACTED if name in hidden else _without_sensitive(value)
        for name, value in resource.get("parameters", {}).items()
    }
    return {**resource, "parameters": parameters}


def redacted_catalog(catalog: Json) -> Json:
    return {**catalog, "resources": [redacted_resource(resource) for resource in catalog["resources"]]}


def redact_report(report: Json, catalog: Json) -> None:
    """Changes a valid report in place. A stock agent cannot know that a plain string was once encrypted."""
    secretive = {
        f"{resource['type']}[{resource['title']}]": resource
        for resource in catalog["resources"]
        if resource.get("secret_parameters")
    }
    for ref, status in (report.get("resource_statuses") or {}).items():
        if ref in secretive and status:
            for event in status.get("events") or ():
                event.update(message=REDACTED, previous_value=REDACTED, desired_value=REDACTED, redacted=True)
                event.update(historical_value=None, diff=None)
    secrets = [text for resource in secretive.values() for text in _secret_texts(resource)]
    for entry in report.get("logs") or ():
        source, message = entry.get("source") or "", entry.get("message") or ""
        if any(ref in source for ref in secretive) or any(secret in message for secret in secrets):
            entry["message"] = REDACTED


def _secret_texts(resource: Json) -> list[str]:
    parameters = resource.get("parameters", {})
    return [
        part.strip()
        for name in resource["secret_parameters"]
        for part in values.walk(parameters.get(name))
        if isinstance(part, str) and len(part.strip()) >= _MIN_SECRET_LENGTH
    ]


def _without_sensitive(value: Json) -> Json:
    if isinstance(value, list):
        return [_without_sensitive(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("__ptype") == "Sensitive":
        return REDACTED
    return {key: _without_sensitive(item) for key, item in value.items()}
