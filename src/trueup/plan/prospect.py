"""A catalog as an agent would load it: checked, put in order, and with the content of each file in place."""

from __future__ import annotations

import functools
import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.engine.graph import ordered_vertices
from trueup.engine.nodes import Step, Vertex
from trueup.engine.run import Run
from trueup.engine.settings import Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.files import FileMetadata, FileQuery
from trueup.model.refs import Ref
from trueup.model.report import Report
from trueup.model.values import Deferred, Sensitive, Value, holds_secret, to_wire, unwrapped
from trueup.plan import module_types
from trueup.plan.code import Code, in_code, sources_of
from trueup.puppet.ruby_formats import LazyRubyFormats
from trueup.resources.kinds import flatten
from trueup.resources.registry import builtin_type
from trueup.resources.resource import METAPARAMETERS
from trueup.resources.types.concat.assembler import Assembler
from trueup.resources.types.concat.declaration import ConcatFile
from trueup.resources.types.file.declaration import File

# The others decide order and refreshes, whose effects are shown in their place, or do nothing to a host.
_SHOWN_METAPARAMETERS = frozenset({"noop", "schedule"})
_WITHOUT_EFFECT = frozenset({"Anchor"})


@dataclass(frozen=True)
class Content:
    """A file's bytes, which are read only if they are to be shown."""

    checksum: str
    read: Callable[[], bytes] = field(compare=False)

    @classmethod
    def of(cls, data: bytes) -> Content:
        return cls(hashlib.sha256(data).hexdigest(), lambda: data)


class Item(NamedTuple):
    """What is wanted of one resource."""

    attributes: dict[str, Value]
    hidden: frozenset[str]  # the attributes that people must not see
    step: Step | None = None  # None for a container, and if the catalog was refused


class Prospect:
    def __init__(self, catalog: Catalog, code: Code) -> None:
        self._code = code
        self.items: dict[Ref, Item] = {}
        self.order: list[Vertex] = []
        self.refusal: TrueupError | None = None  # why an agent would apply none of it
        self.missing: dict[Ref, TrueupError] = {}  # resources whose source is not in the code
        catalog = catalog.replace(resources=list(map(self._with_fragment_text, catalog.resources)))
        find_type = functools.partial(module_types.stand_in_type, code)
        services = Services({}, find_type=find_type, ruby_formats=LazyRubyFormats())
        self._run = Run(catalog, Report(catalog.name, ""), services, os.devnull, remembers=False)
        try:
            self._run.inventory.load()
            self.order = ordered_vertices(self._run.inventory, self._run.context)
        except TrueupError as error:
            self.refusal = error
        steps = {vertex.declaration.ref: vertex for vertex in self.order if isinstance(vertex, Step)}
        for declaration in catalog.resources:
            self.items[declaration.ref] = self._item(declaration, steps.get(declaration.ref))
        self._join_fragments(steps)
        self.items = {ref: item for ref, item in self.items.items() if _has_effect(ref, item)}

    def _item(self, declaration: CatalogResource, step: Step | None) -> Item:
        attributes, hidden, _ = declared_item(declaration, self._code)
        if "source" in hidden:
            hidden |= {"content"}
        if declaration.ref.type == "File" and isinstance(text := attributes.get("content"), str | bytes):
            attributes["content"] = Content.of(_as_bytes(text))
        if "source" in attributes and (served := self._served(declaration)):
            if declaration.ref.type == "File":
                del attributes["source"]  # the same bytes from another place change nothing
            attributes |= served
            hidden |= frozenset(served if "content" in hidden else ())
        return Item(attributes, hidden, step)

    def _served(self, declaration: CatalogResource) -> dict[str, Value]:
        """The content, or that of each file below a folder, from those sources that are in the code."""
        given = unwrapped(declaration.parameters)
        urls = [in_code(source) for source in sources_of(declaration)]
        query, served = _query(given), dict[str, Value]()
        for url in filter(None, urls):
            for entry in self._code.listing(url, query):
                served = dict(self._described(url, entry, query)) | served
            if served and not (query.recurse and given.get("sourceselect") == "all"):
                break
        if urls and all(urls) and not served and given.get("ensure") != "absent":
            where = "its source" if holds_secret(declaration.parameters["source"]) else given["source"]
            problem = f"{declaration.ref}: there is no file at {where}"
            self.missing[declaration.ref] = TrueupError(problem, declaration.location)
        return served

    def _described(self, url: str, entry: FileMetadata, query: FileQuery) -> Iterator[tuple[str, Value]]:
        below = "" if entry.relative_path == "." else f"/{entry.relative_path}"
        suffix = below and f" of {entry.relative_path}"
        if entry.type == "file":
            yield f"content{suffix}", Content(entry.checksum, lambda: self._code.content(url + below))
        else:
            yield f"content{suffix}", f"a link to {entry.destination}" if entry.destination else "a directory"
        if query.source_permissions != "ignore":
            yield f"source's mode{suffix}", f"{entry.mode:04o}"

    def _with_fragment_text(self, declaration: CatalogResource) -> CatalogResource:
        """Gives a fragment its content, or words in place of what only the node can know."""
        if declaration.ref.type != "Concat_fragment":
            return declaration
        given = declaration.parameters
        text = unwrapped(given.get("content"))
        if isinstance(text, Deferred):
            text = f"<the result of {text.name}({json.dumps(to_wire(text.arguments))[1:-1]})>\n"
        elif text is None and "source" in given:
            found = self._served(declaration.replace(parameters={**given, "links": "follow"})).get("content")
            sources = unwrapped(given["source"])
            text = found.read() if isinstance(found, Content) else f"<the content of {sources}>\n"
        else:
            return declaration
        text = Sensitive(text) if holds_secret([given.get("content"), given.get("source")]) else text
        others = {name: value for name, value in given.items() if name != "source"}
        return declaration.replace(parameters={**others, "content": text})

    def _join_fragments(self, steps: Mapping[Ref, Step]) -> None:
        """Shows each concatenated file as the `File` that it becomes. If one cannot, its fragments stay."""
        assembler, all_joined = Assembler(self._run.context), bool(steps)
        if any(ref.type == "Concat_file" and "content" in item.hidden for ref, item in self.items.items()):
            for ref, item in self.items.items():
                if ref.type == "Concat_fragment":
                    self.items[ref] = item._replace(hidden=item.hidden | {"content"})
        for ref, step in steps.items():
            if isinstance(step.resource, ConcatFile):
                try:
                    files = list(assembler.expand(step.resource))
                except (TrueupError, ValueError):
                    all_joined = False
                    continue
                item = self.items.pop(ref)
                for file in files:
                    self.items[ref if file.ref in self.items else file.ref] = _as_file(item, file)
        if all_joined:
            self.items = {ref: item for ref, item in self.items.items() if ref.type != "Concat_fragment"}


def declared_item(declaration: CatalogResource, code: Code, *, whole: bool = False) -> Item:
    """Of a container, only what it hands down: the rest shows in what it declares. `whole` keeps all."""
    given = {
        name: value
        for name, value in declaration.parameters.items()
        if whole
        or name in _SHOWN_METAPARAMETERS
        or (name not in METAPARAMETERS and declaration.kind == "compilable_type")
    }
    wrapped = {name: unwrapped(value) for name, value in _composites(given) if holds_secret(value)}
    hidden = _secret_attributes(declaration, code).union(wrapped)
    if given.get("show_diff") in (False, "false", "no", "md5") or given.get("secret") in (True, "true"):
        # Of another type, such as ini_setting, we cannot know which attribute it means.
        is_file = declaration.ref.type in ("File", "Concat_file")
        hidden |= {"content"} if is_file else given.keys() - {"ensure", "show_diff", "secret"}
    return Item(given | wrapped, hidden)


def _composites(parameters: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
    return ((name, value) for name, value in parameters.items() if not isinstance(value, str | int))


def _secret_attributes(declaration: CatalogResource, code: Code) -> frozenset[str]:
    built_in = _built_in_secrets(declaration.ref.type)
    return module_types.secret_attributes(code, declaration) if built_in is None else built_in


@functools.cache
def _built_in_secrets(type_name: str) -> frozenset[str] | None:
    declared = builtin_type(type_name.lower())
    if declared is None:
        return None
    return frozenset(name for name, each in declared.attributes.items() if each.secret)


def _as_file(item: Item, file: File) -> Item:
    attributes = {name: value for name, value in item.attributes.items() if name in File.attributes}
    attributes = {name: value for name, value in attributes.items() if name not in ("path", "force")}
    attributes["ensure"] = file.ensure
    if isinstance(file.content, bytes):
        attributes["content"] = Content.of(file.content)
    return Item(attributes, item.hidden | file.sensitive, item.step)


def _has_effect(ref: Ref, item: Item) -> bool:
    return ref.type not in _WITHOUT_EFFECT and bool(item.attributes or item.step)


def _query(given: Mapping[str, Value]) -> FileQuery:
    depth = str(given.get("recurselimit"))
    return FileQuery(
        links="follow" if given.get("links") == "follow" else "manage",
        source_permissions="ignore" if given.get("source_permissions", "ignore") == "ignore" else "use",
        recurse=given.get("recurse") in (True, "true", "remote"),
        recurselimit=int(depth) if depth.isdecimal() else None,
        ignore=tuple(map(str, flatten(given.get("ignore")))),
    )


def _as_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
