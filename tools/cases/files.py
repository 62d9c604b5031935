"""The two formats of case files. Each holds its answers, so that a case can be read beside its result."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "tests/puppet/cases"
MANIFEST = "manifests/site.pp"
ANSWER_MARK = "  => "


@dataclass
class Case:
    name: str
    files: dict[str, str]  # by path in the environment
    answer: str | None  # None until it has been recorded
    is_expression: bool = False
    strict: str = "error"
    source: list[str] = field(default_factory=list)  # its lines in the case file, less the answer

    def written(self) -> str:
        answer = f"{ANSWER_MARK}{self.answer}\n" if self.is_expression else f"--- answer\n{self.answer}\n\n"
        return "".join(self.source) + answer

    def lay_out(self, folder: Path) -> Path:
        """Writes it as the environment `production` in that folder."""
        root = folder / "production"
        for name, text in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, "utf-8")
        return root


def case_files() -> list[Path]:
    return sorted([*FOLDER.glob("*.expressions"), *FOLDER.glob("*.catalogs")])


def read_cases(path: Path) -> list[Case]:
    text = path.read_text("utf-8")
    return _expressions(text) if path.suffix == ".expressions" else _catalogs(text)


def write_cases(path: Path, cases: list[Case]) -> None:
    path.write_text("".join(case.written() for case in cases).rstrip("\n") + "\n", "utf-8")


def _expressions(text: str) -> list[Case]:
    cases: list[Case] = []
    definitions, pending = "", []
    for line in text.splitlines(keepends=True):
        if line.startswith(ANSWER_MARK):
            cases[-1].answer = line.removeprefix(ANSWER_MARK).rstrip("\n")
            continue
        pending.append(line)
        if line.startswith(("type ", "function ")):
            definitions += line
        elif line.strip() and not line.startswith("#"):
            manifest = f"{definitions}notify {{ 'it': message => {{ value => {line.strip()} }} }}\n"
            cases.append(Case(line.strip(), {MANIFEST: manifest}, None, is_expression=True, source=pending))
            pending = []
    return cases


def _catalogs(text: str) -> list[Case]:
    cases = []
    for block in re.split(r"(?m)^(?==== )", text)[1:]:
        source, _, answer = block.partition("--- answer\n")
        source = source.rstrip("\n") + "\n"
        heading, _, body = source.partition("\n")
        manifest, *others = re.split(r"(?m)^--- (\S+)\n", body)
        files = {MANIFEST: manifest, **dict(zip(others[::2], others[1::2], strict=True))}
        strict = re.search(r"\(strict=(\w+)\)$", heading)
        name = heading.removeprefix("=== ")
        cases.append(
            Case(name, files, answer.strip() or None, False, strict[1] if strict else "error", [source])
        )
    return cases
