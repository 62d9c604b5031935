"""Joins fragments into a `file` resource, which the engine then applies like any other."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import cast

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.resources.kinds import flatten
from trueup.resources.provider import Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.concat.declaration import ConcatFile, ConcatFragment
from trueup.resources.types.file.declaration import File, normal_path
from trueup.resources.types.file.sources import Sources


def _names_of(file: ConcatFile) -> set[tuple[str, ...]]:
    """The ways in which a fragment can name the file."""
    return {("target", file.path), ("target", file.title), *_tag_of(file)}


def _names_used_by(fragment: ConcatFragment) -> set[tuple[str, ...]]:
    target = fragment.target or ""
    path = normal_path(target) if target.startswith("/") else target  # as the file's own path is kept
    return {("target", target), ("target", path), *_tag_of(fragment)}


def _tag_of(resource: ConcatFile | ConcatFragment) -> list[tuple[str, ...]]:
    tags = flatten(resource.tag)
    return [("tag", *map(str, tags))] if tags else []


class Assembler(Provider[ConcatFile]):
    def watch(self, resource: ConcatFile) -> list[PathChanged]:
        return [PathChanged(resource.as_file().path)]

    def differences(self, wanted: ConcatFile, current: ConcatFile) -> Sequence[str]:
        return ()  # they are all the file's

    def expand(self, resource: ConcatFile) -> Iterator[File]:
        file = resource.as_file()
        if file.is_absent():
            yield file
            return
        fragments = self._fragments_of(resource)
        if fragments or resource.create_empty_file:
            if any(fragment.sensitive for fragment in fragments):
                file.sensitive |= {"content"}
            yield file.but(content=self._join(resource, [self._text(fragment) for fragment in fragments]))

    @cached_property
    def _fragments_by_name(self) -> dict[tuple[str, ...], list[ConcatFragment]]:
        by_name = defaultdict(list)
        for fragment in cast("Sequence[ConcatFragment]", self.context.neighbours.of_type("concat_fragment")):
            for name in _names_used_by(fragment):
                by_name[name].append(fragment)
        return by_name

    def _fragments_of(self, file: ConcatFile) -> list[ConcatFragment]:
        own = {fragment for name in _names_of(file) for fragment in self._fragments_by_name.get(name, ())}
        fragments = [cast("ConcatFragment", self.context.neighbours.resolved(fragment)) for fragment in own]
        if file.order == "alpha":
            return sorted(fragments, key=lambda fragment: (fragment.order, fragment.name))
        return sorted(fragments, key=lambda fragment: (_numeric(fragment.order), _numeric(fragment.name)))

    def _text(self, fragment: ConcatFragment) -> bytes:
        content = fragment.content
        if content is None:
            sources = Sources(self.context)
            try:
                wanted = File.build("/", {"source": fragment.source, "links": "follow"}, fragment.sensitive)
                content = sources.complete(wanted).content
                if content is None:
                    raise TrueupError("its source is not a file")
                return content if isinstance(content, bytes) else b"".join(content.verified_chunks())
            except TrueupError as error:
                raise TrueupError(f"{fragment.ref}: {error}") from None
            finally:
                sources.close()
        return cast("bytes", content)

    def _join(self, file: ConcatFile, texts: list[bytes]) -> bytes:
        if file.format == "plain":
            ending = b"\n" if file.ensure_newline else b""
            return b"".join(text if text.endswith(ending) else text + ending for text in texts)
        load = self.context.ruby().load_yaml if file.format == "yaml" else _load_json
        data: Value = [load(text.decode("utf-8-sig")) for text in texts]
        if "array" not in file.format:
            data = reduce(lambda merged, more: _merge(merged, more or {}, file.force), data, {})
        if file.format == "yaml":
            return self.context.ruby().dump_yaml(data).encode()
        return self.context.ruby().dump_json(data, pretty="pretty" in file.format).encode()


class OrphanCheck(Provider[ConcatFragment]):
    def resolve(self, resource: ConcatFragment) -> ConcatFragment:
        if self._known_names.isdisjoint(_names_used_by(resource)):
            self.context.log("warning", f"no concat_file in the catalog is '{resource.target}'", resource)
        return resource

    @cached_property
    def _known_names(self) -> set[tuple[str, ...]]:
        files = cast("Sequence[ConcatFile]", self.context.neighbours.of_type("concat_file"))
        return {name for file in files for name in _names_of(file)}


def _numeric(text: str) -> tuple[bool, int, str]:
    """Numbers in their order, and then words in theirs."""
    is_number = text.isascii() and text.isdigit()
    return (False, int(text), "") if is_number else (True, 0, text)


def _load_json(text: str) -> Value:
    try:
        return json.loads(text)
    except ValueError as error:
        raise TrueupError(f"a fragment is not valid JSON: {error}") from None


def _merge(first: Value, second: Value, force: bool, key: str = "") -> Value:
    if isinstance(first, dict) and isinstance(second, dict):
        both = {name: _merge(first[name], second[name], force, name) for name in first.keys() & second.keys()}
        return {**first, **second, **both}
    if isinstance(first, list) and isinstance(second, list):
        return list({repr(item): item for item in first + second}.values())
    if not key and not (first and second):
        return first or second
    if first != second and not force:
        raise TrueupError(
            f"fragments give different values for '{key}'", hint="force => true keeps the first"
        )
    return first
