"""The API's description in OpenAPI 3.1, made from the endpoints' declarations."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.web.api.endpoint import Endpoint, Field, shape
from trueup.server.web.api.endpoints import ENDPOINTS

_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}
_FAILURE = (
    "400 for a request that is wrong, or that the present state does not allow; 401 without a valid token; "
    "403 for too low a role; 404 if there is no such thing; 413 for too large a body; 500 if the site's code "
    "or the server failed. 429 and 503 come with Retry-After. The wording of a message may change."
)
_INTRODUCTION = (
    "The operators' API of a trueup server. Later releases may add routes, optional parameters, keys of "
    "replies and values of enumerations, so ignore those that you do not know. Durations are in seconds."
)


def describe() -> Json:
    paths: dict[str, Json] = {}
    for endpoint in ENDPOINTS:
        paths.setdefault(endpoint.url, {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "trueup", "description": _INTRODUCTION, "version": "1"},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {
                "Failure": {"description": _FAILURE, **_json(shape(message="string", hint="string?"))}
            },
        },
    }


def _operation(endpoint: Endpoint) -> Json:
    parameters: list[Json] = []
    operation = {
        "operationId": endpoint.handler.__name__,
        "summary": endpoint.handler.__doc__,
        "security": [{"token": [str(endpoint.role)]}],
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", **_json(endpoint.reply)},
            "default": {"$ref": "#/components/responses/Failure"},
        },
    }
    if "{name}" in endpoint.path:
        parameters.append({"name": "name", "in": "path", "required": True, "schema": {"type": "string"}})
    fields = {name: _schema(field) for name, field in endpoint.fields.items()}
    if endpoint.method == "GET":
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
    elif fields:
        required = [name for name, field in endpoint.fields.items() if field.required]
        body = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        operation["requestBody"] = _json(body)
    return operation


def _schema(field: Field) -> Json:
    items = {"items": field.item or {"type": "string"}} if field.kind is list else {}
    choices = {"enum": list(field.choices)} if field.choices else {}
    return {"type": _TYPES[field.kind], "description": field.description, **items, **choices}


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
