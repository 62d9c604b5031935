"""The base of providers whose resources are each one line of a file. Other lines stay byte for byte."""

from __future__ import annotations

import errno
import os
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from trueup.host.files import Permissions, overwrite, read_file
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import NumberedLines
from trueup.resources.provider import Change, Failure, Provider, R
from trueup.resources.triggers import PathChanged

if TYPE_CHECKING:
    from trueup.resources.context import Context

Fields = dict[str, Any]


class RecordFile(Provider[R]):
    name = "parsed"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._files: dict[Hashable, tuple[NumberedLines, dict[Hashable, dict[int, Fields]]]] = {}

    def watch(self, resource: R) -> list[PathChanged]:
        return [PathChanged(resource.values["target"])]

    def parse(self, line: str) -> Fields | None:
        """The attributes on a line, or None if it is a comment or anything else."""
        raise NotImplementedError

    def format(self, fields: Fields) -> str:
        raise NotImplementedError

    def key(self, fields: Fields) -> Hashable:
        """What a resource and its line have in common."""
        return str(fields["name"])

    def place(self, resource: R) -> Hashable:
        """Equal for the resources of one file."""
        return str(resource.values["target"])

    def load(self, resource: R) -> bytes:
        return read_file(resource.values["target"]) or b""

    def store(self, resource: R, content: bytes) -> None:
        store_file(self.context, resource.values["target"], content)

    def forget(self) -> None:
        self._files.clear()

    def batches(self, resource: R) -> bool:
        return True

    def read(self, wanted: Sequence[R]) -> Iterator[R | Failure]:
        for resource in wanted:
            try:
                yield self.state(resource, self._chosen(resource)[1])
            except (OSError, TrueupError) as error:
                yield Failure(resource, str(error))

    def state(self, resource: R, fields: Fields | None) -> R:
        if fields is None:
            return resource.found(ensure="absent")
        return resource.found(ensure="present", target=resource.values.get("target"), **fields)

    def listing(self, sample: R) -> list[R]:
        """All that are in the same file as `sample`."""
        records = self.records(sample).values()
        found = (fields for same_key in records for fields in same_key.values())
        return [self.state(type(sample)(self.title(fields), sample.values), fields) for fields in found]

    def title(self, fields: Fields) -> str:
        return str(fields["name"])

    def records(self, resource: R) -> dict[Hashable, dict[int, Fields]]:
        """Those of the resource's file, by key and then by line number."""
        place = self.place(resource)
        if place not in self._files:
            lines = NumberedLines(self.load(resource))
            index: dict[Hashable, dict[int, Fields]] = {}
            for number, line in enumerate(lines):
                if fields := self.parse(line.strip()):
                    index.setdefault(self.key(fields), {})[number] = fields
            self._files[place] = lines, index
        return self._files[place][1]

    def lines_of(self, resource: R) -> dict[int, Fields]:
        return self.records(resource).get(self.key(resource.values), {})

    def _chosen(self, resource: R) -> tuple[int, Fields | None]:
        """Of several lines, one that is already right, so `::1 localhost` is not taken for `127.0.0.1`'s."""
        candidates = list(self.lines_of(resource).items())
        right = (line for line in candidates[:-1] if self.says(line[1], resource))
        return next(right, candidates[-1]) if candidates else (-1, None)

    def says(self, fields: Fields, resource: R) -> bool:
        """Whether a line has all that the resource manages."""
        current = resource.found(**fields)
        managed = (name for name in resource.properties if name != "ensure" and name in resource.values)
        return all(self.in_sync(name, resource, current) for name in managed)

    def write(self, changes: Sequence[Change[R]]) -> Iterator[Failure]:
        for _, same_file in groupby((change.wanted for change in changes), key=self.place):
            yield from self._write_file(list(same_file))

    def _write_file(self, resources: list[R]) -> Iterator[Failure]:
        self.forget()
        try:
            self.records(resources[0])
            lines, _ = self._files[self.place(resources[0])]
            before = bytes(lines)
            for resource in resources:
                try:
                    self._edit(lines, resource)
                except TrueupError as error:
                    yield Failure(resource, error.message)
            if bytes(lines) != before:
                self.store(resources[0], bytes(lines))
        except (OSError, TrueupError) as error:
            yield from (Failure(resource, str(error)) for resource in resources)

    def _edit(self, lines: NumberedLines, resource: R) -> None:
        if resource.is_absent():
            for number in self.lines_of(resource):
                lines.replace(number)
            return
        number, fields = self._chosen(resource)
        if fields is None:
            lines.append(self._checked_line(resource, {}))
        elif not self.says(fields, resource):
            lines.replace(number, self._checked_line(resource, fields))

    def _checked_line(self, resource: R, old: Fields) -> str:
        """Reading the line back shows that no value has spilled into another field or another line."""
        try:
            line = self.format({**old, **resource.values})
        except KeyError as missing:
            raise TrueupError(f"it cannot be created without {missing}") from None
        fields = None if "\n" in line or "\r" in line else self.parse(line.strip())
        if not (fields and self.key(fields) == self.key(resource.values) and self.says(fields, resource)):
            raise TrueupError("its values cannot be written as one line of the file")
        return line


def store_file(context: Context, path: str, content: bytes) -> None:
    """A new file is readable by all, whatever the umask: other users' programs depend on these."""
    try:
        context.rewrite(path, content, Permissions(None if os.path.exists(path) else 0o644))
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        with locate(path, follow=True) as entry:  # a mount point, as /etc/hosts is in most containers
            overwrite(entry, [content], len(content))
