"""A text file as lines to edit. The rest stays byte for byte, and new lines end as the first does."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator

from trueup.model.diagnostics import TrueupError

_BYTE_ORDER_MARK = "\ufeff"


class Lines:
    """Edited as a list is: a line's index moves when another is inserted or removed."""

    def __init__(self, content: bytes, encoding: str = "utf-8") -> None:
        self._encoding = encoding
        try:
            text = content.decode(encoding, "surrogateescape")
        except (LookupError, UnicodeError):
            raise TrueupError(f"the file cannot be read in the encoding '{encoding}'") from None
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        whole = list(io.StringIO(text.removeprefix(self._mark), "\n"))
        self.texts = [line.removesuffix("\n").removesuffix("\r") for line in whole]  # may be assigned to
        self._endings = [line[len(bare) :] for line, bare in zip(whole, self.texts)]
        self.newline = "\r\n" if self._endings[:1] == ["\r\n"] else "\n"

    def insert(self, index: int, text: str) -> None:
        if self._endings and index == len(self._endings) and not self._endings[-1].endswith("\n"):
            self._endings[-1] = self.newline
        self.texts.insert(index, text)
        self._endings.insert(index, self.newline)

    def append(self, text: str) -> None:
        self.insert(len(self.texts), text)

    def remove(self, indexes: Iterable[int]) -> None:
        for index in sorted(indexes, reverse=True):
            del self.texts[index], self._endings[index]

    def __bytes__(self) -> bytes:
        text = self._mark + "".join(line + ending for line, ending in zip(self.texts, self._endings))
        try:
            return text.encode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise TrueupError(f"the new text cannot be written in the encoding '{self._encoding}'") from None


class NumberedLines:
    """A text that is edited by line number. Numbers stay valid until the text is put together again."""

    def __init__(self, content: bytes) -> None:
        text = content.decode(errors="surrogateescape")
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        *whole, unfinished = text.removeprefix(self._mark).split("\n")
        self._lines = [f"{line}\n" for line in whole] + ([unfinished] if unfinished else [])
        self._ending = "\r\n" if whole and whole[0].endswith("\r") else "\n"

    def __iter__(self) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in self._lines)

    def __getitem__(self, number: int) -> str:
        return self._lines[number].rstrip("\r\n")

    def __len__(self) -> int:
        return len(self._lines)

    def __bytes__(self) -> bytes:
        return (self._mark + "".join(self._lines)).encode(errors="surrogateescape")

    def replace(self, number: int, *lines: str) -> None:
        self._lines[number] = self._joined(lines)

    def add_after(self, number: int, *lines: str) -> None:
        if self._lines[number] and not self._lines[number].endswith("\n"):
            self._lines[number] += self._ending
        self._lines[number] += self._joined(lines)

    def append(self, *lines: str) -> None:
        if self._lines:
            self.add_after(len(self._lines) - 1)
        self._lines.append(self._joined(lines))

    def _joined(self, lines: Iterable[str]) -> str:
        return "".join(line + self._ending for line in lines)
