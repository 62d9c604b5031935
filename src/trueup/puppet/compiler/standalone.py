"""Compiling without a server: the node comes from a file of facts, and the catalog is the compiler's own."""

from __future__ import annotations

import json
from dataclasses import replace

from trueup.model.catalog import Catalog
from trueup.model.diagnostics import FormatError, Location
from trueup.model.report_wire import PUPPET_VERSION
from trueup.model.values import Json
from trueup.puppet.compiler.compiler import CompileResult
from trueup.puppet.node import Node, trusted_facts


def read_node(name: str, facts_file: str | None) -> Node:
    """The file holds facts, bare or under `values` as `puppet facts find` prints them."""
    facts = _read_document(facts_file) if facts_file else {}
    if isinstance(facts, dict) and "name" in facts and isinstance(facts.get("values"), dict):
        facts = facts["values"]
    if not isinstance(facts, dict):
        raise FormatError(f"{facts_file} should hold a hash of facts")
    server_facts = {"serverversion": PUPPET_VERSION, "servername": "localhost", "serverip": "127.0.0.1"}
    return Node(name, facts, trusted_facts(name, authenticated="remote"), server_facts)


def read_catalog(path: str) -> Catalog:
    return Catalog.from_wire(_read_document(path))


def compilers_catalog(result: CompileResult) -> Catalog:
    """As Puppet's compiler gives it: an export is flagged even if the node also collects it."""
    exports = {resource.ref: resource for resource in result.exports}
    return replace(
        result.catalog, resources=[exports.get(each.ref, each) for each in result.catalog.resources]
    )


def _read_document(path: str) -> Json:
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        text = file.read()
    if path.endswith((".yaml", ".yml")):
        from trueup.ruby.formats import yaml_load

        return yaml_load.load(text, path, symbol=str, timestamp=str)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(
            f"not valid JSON: {error.msg}", Location(path, error.lineno, error.colno)
        ) from error
