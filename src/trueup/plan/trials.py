"""Packs what an agent needs for a noop run of code that no server would serve it."""

from __future__ import annotations

import base64
import re

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import LimitError
from trueup.model.files import FileMetadata
from trueup.model.refs import Ref
from trueup.model.values import REDACTED, Json, Value, walk
from trueup.plan.code import Code, in_code, served_urls, sources_of
from trueup.plan.verdict import LEFT_OUT_TAG
from trueup.puppet.hiera.stand_ins import STAND_IN
from trueup.resources.kinds import flatten

MAX_BYTES = 32 << 20


def packed_catalog(catalog: Catalog, code: Code) -> Json:
    """The catalog, and the modules' files that it names, by their paths below a folder of modules."""
    left_out = _untriable(catalog)
    for resource in catalog.resources:
        if resource.ref in left_out:
            resource.tags = [*resource.tags, LEFT_OUT_TAG]
    files = {}
    for url in sorted(served_urls(catalog)):
        mount, module, rest = [*url.split("/", 2), "", ""][:3]
        for entry in code.followed(url) if mount == "modules" else ():
            below = "" if entry.relative_path == "." else f"/{entry.relative_path}"
            files[f"{module}/files/{rest}".rstrip("/") + below] = url + below, entry
    return {
        "catalog": catalog.to_wire(mark_secrets=True),
        "modules": _packed(files, code),
        "left_out": len(left_out),
    }


def packed_plugins(code: Code) -> Json:
    return _packed(code.plugins(), code)


def _packed(files: dict[str, tuple[str, FileMetadata]], code: Code) -> Json:
    """Each file's mode and its content in base64, or None for a folder."""
    packed, size = {}, 0
    for path, (url, entry) in files.items():
        content = bytearray()
        for chunk in code.mounts.content(url) if entry.type == "file" else ():
            if (size := size + len(chunk)) > MAX_BYTES:
                raise LimitError(f"a noop run would need more than {MAX_BYTES >> 20} MiB of files")
            content += chunk
        packed[path] = [entry.mode, base64.b64encode(content).decode() if entry.type == "file" else None]
    return packed


def _untriable(catalog: Catalog) -> set[Ref]:
    """Resources that would differ on the node only because a plan lacks a secret, or a mount's file."""
    found = [each for each in catalog.resources if each.kind == "compilable_type" and _lacks_something(each)]
    targets = {
        name for each in found if each.ref.type == "Concat_fragment" for name in _names(each, "target")
    }
    files = (each for each in catalog.resources if each.ref.type == "Concat_file")
    return {each.ref for each in (*found, *(file for file in files if targets & _names(file, "path")))}


def _lacks_something(resource: CatalogResource) -> bool:
    texts = (part for part in walk(resource.parameters) if isinstance(part, str))
    urls = (url for url in sources_of(resource) if url.startswith("puppet://"))
    return any(REDACTED in text or re.search(STAND_IN, text) for text in texts) or not all(
        (in_code(url) or "").startswith("modules/") for url in urls
    )


def _names(resource: CatalogResource, attribute: str) -> set[Value]:
    """What ties a fragment to its file."""
    given = resource.parameters
    return {resource.ref.title, *map(str, flatten([given.get(attribute) or [], given.get("tag") or []]))}
