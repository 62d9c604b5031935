"""The provider of `file_line`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import Lines
from trueup.resources.provider import Change, Contents, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.file_line.declaration import FileLine


class LineEditor(Provider[FileLine]):
    """Edits the file in place, in one step."""

    name = "ruby"

    def watch(self, resource: FileLine) -> list[PathChanged]:
        return [PathChanged(resource.path)] if resource.path else []

    def read(self, wanted: Sequence[FileLine]) -> Iterator[FileLine]:
        for resource in wanted:
            before, after = self._edit(resource)
            present = (before == after) != resource.is_absent()
            yield resource.found(ensure="present" if present else "absent")

    def contents(self, change: Change[FileLine], name: str) -> Contents:
        return self._edit(change.wanted)

    def write(self, changes: Sequence[Change[FileLine]]) -> Sequence[Failure]:
        for change in changes:
            path = change.wanted.path or ""
            if read_file(path) is None:  # found out only now, since under noop it may be still to come
                raise TrueupError(f"{path} does not exist")
            self.context.rewrite(path, self._edit(change.wanted).after)
        return ()

    def _edit(self, resource: FileLine) -> Contents:
        before = read_file(resource.path or "") or b""
        lines = Lines(before, resource.encoding)
        line = (resource.line or "").removesuffix("\n")
        if not resource.is_absent():
            self._put(resource, lines, line.removesuffix("\r") if lines.newline == "\r\n" else line)
        elif resource.match_for_absence and resource.match:
            lines.remove(_limited(resource, "match", self._matching(lines, resource.match)))
        else:
            lines.remove([index for index, text in enumerate(lines.texts) if text == _bare(line)])
        return Contents(before, bytes(lines))

    def _put(self, resource: FileLine, lines: Lines, line: str) -> None:
        bare = _bare(line)
        present = f"\n{bare}\n" in "\n".join(["", *lines.texts, ""])  # the line may really be several
        if present and not resource.replace_all_matches_not_matching_line:
            return
        matches = self._matching(lines, resource.match)
        if matches and resource.replace:
            others = [index for index in matches if lines.texts[index] != bare]
            for index in _limited(resource, "match", others):
                lines.texts[index] = line
        elif not (matches or present) and (resource.append_on_no_match or not resource.match):
            anchors = self._matching(lines, resource.after)
            anchors = anchors[:1] if resource.match else _limited(resource, "after", anchors)
            for index in reversed(anchors or [len(lines.texts) - 1]):
                lines.insert(index + 1, line)

    def _matching(self, lines: Lines, pattern: str | None) -> list[int]:
        if pattern is None:
            return []
        matches = self.context.ruby().matcher(pattern)
        return [index for index, text in enumerate(lines.texts) if matches(text + "\n")]


def _bare(line: str) -> str:
    """Without carriage returns at the ends, as the file's own lines are read."""
    return line.replace("\r\n", "\n").removesuffix("\r")


def _limited(resource: FileLine, attribute: str, indexes: list[int]) -> list[int]:
    if len(indexes) > 1 and not resource.multiple:
        raise TrueupError(
            f"'{attribute}' matches {len(indexes)} lines of {resource.path}",
            hint="multiple => true allows that",
        )
    return indexes
