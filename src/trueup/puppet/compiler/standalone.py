"""Compiling without a server: the node comes from a file of facts, and the catalog is the compiler's own."""

from __future__ import annotations

import re

from trueup.model.catalog import PUPPET_VERSION, Catalog, CatalogResource
from trueup.model.diagnostics import FormatError
from trueup.model.values import SCALARS, Json, Sensitive, Value, walk
from trueup.puppet.compiler.compiler import CompileResult
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.text_files import as_text
from trueup.puppet.types.values import BinaryText
from trueup.ruby.formats import json_text

_SERVER_FACTS_TAG = "!ruby/object:Puppet::Node::Facts"  # on the files in Puppet Server's yaml/facts
_LOG_BEFORE_CATALOG = r"(?s)(?!\s*\{).*?Notice: Compiled catalog[^\n]*"  # from `puppet catalog compile`


def read_node(name: str, facts_file: str | None) -> Node:
    """The file holds facts, bare or under `values` as `puppet facts find` prints them."""
    facts = _read_document(facts_file) if facts_file else {}
    if isinstance(facts, dict) and "name" in facts and isinstance(facts.get("values"), dict):
        facts = facts["values"]
    if not isinstance(facts, dict) or not all(isinstance(fact, str) for fact in facts):
        raise FormatError(f"{facts_file} should hold a hash of facts, each under its name")
    server_facts = {"serverversion": PUPPET_VERSION, "servername": "localhost", "serverip": "127.0.0.1"}
    return Node(name, facts, trusted_facts(name, authenticated="remote"), server_facts)


def read_catalog(path: str) -> Catalog:
    return Catalog.from_wire(_read_document(path))


def compilers_catalog(result: CompileResult) -> Catalog:
    """As Puppet's compiler gives it: an export is flagged even if the node also collects it."""
    exports = {resource.ref: resource for resource in result.exports}
    resources = [exports.get(each.ref, each) for each in result.catalog.resources]
    return result.catalog.replace(resources=[_with_binaries(resource) for resource in resources])


def _with_binaries(resource: CatalogResource) -> CatalogResource:
    """Nodes get such strings as text: a password from `pw_hash` must not arrive as a Binary."""
    values = (value for value in resource.parameters.values() if type(value) not in SCALARS)
    if not any(isinstance(part, BinaryText) for value in values for part in walk(value)):
        return resource
    return resource.replace(parameters=_as_binary(resource.parameters))


def _as_binary(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _as_binary(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_binary(item) for item in value]
    if isinstance(value, Sensitive):
        return Sensitive(_as_binary(value.unwrap()))
    return value.encode(errors="surrogateescape") if isinstance(value, BinaryText) else value


def _read_document(path: str) -> Json:
    with open(path, "rb") as file:
        text = as_text(path, file.read())
    if path.lower().endswith((".yaml", ".yml")):
        from trueup.ruby.formats import yaml_load

        text = text.replace(_SERVER_FACTS_TAG, "", 1)
        return yaml_load.load(text, path, symbol=str, timestamp=str)
    if log := re.match(_LOG_BEFORE_CATALOG, text):
        text = "\n" * log[0].count("\n") + text[log.end() :]
    return json_text.load(text, path)
