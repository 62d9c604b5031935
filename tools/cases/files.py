"""The two formats of case files. Each holds its answers, so that a case can be read beside its result."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from trueup.puppet.options import Strictness

FOLDER = Path(__file__).resolve().parents[2] / "tests/puppet/cases"
MANIFEST = "manifests/site.pp"
RESULT = "result"  # the title of the notify that carries an expression's value

_INLINE_ANSWER = " #=>"
_ANSWER_BELOW = "--- answer\n"


@dataclass(frozen=True, eq=False)
class Site:
    """An environment, less its main manifest."""

    name: str
    files: dict[str, str]
    strict: Strictness = "error"

    def lay_out(self, folder: Path) -> Path:
        root = folder / self.name / "production"
        (root / MANIFEST).parent.mkdir(parents=True)
        for name, text in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace("@SITE@", str(root.parent)), "utf-8")
        return root


@dataclass
class Case:
    name: str
    site: Site
    manifest: str
    answer: str  # empty until it has been recorded
    source: str  # its text in the case file, and all between it and the case before, up to the answer
    is_expression: bool = False

    @property
    def is_inline(self) -> bool:
        return self.source.endswith(_INLINE_ANSWER)

    def written(self) -> str:
        return f"{self.source} {self.answer}\n" if self.is_inline else f"{self.source}{self.answer}\n\n"


def case_files() -> list[Path]:
    return sorted([*FOLDER.glob("*.site"), *FOLDER.glob("*.catalogs")])


def read_cases(path: Path) -> list[Case]:
    read = _in_one_site if path.suffix == ".site" else _each_in_its_own
    return read(path.name, path.read_text("utf-8"))


def write_cases(path: Path, cases: list[Case]) -> None:
    path.write_text("".join(case.written() for case in cases).rstrip("\n") + "\n", "utf-8")


def lay_out(cases: list[Case], folder: Path) -> dict[Site, Path]:
    return {site: site.lay_out(folder) for site in dict.fromkeys(case.site for case in cases)}


def _split_files(text: str) -> tuple[str, dict[str, str]]:
    """What comes before the first `--- path`, and the files."""
    first, *rest = re.split(r"(?m)^--- (\S+)\n", text)
    return first, dict(zip(rest[::2], rest[1::2], strict=True))


def _in_one_site(name: str, text: str) -> list[Case]:
    files, heading, body = text.partition("--- cases\n")
    site = Site(name, _split_files(files)[1])
    cases, before, code = [], files + heading, ""
    for number, line in enumerate(body.split("\n"), before.count("\n") + 1):
        last, mark, answer = line.partition(_INLINE_ANSWER)
        if not mark:
            code += f"{line}\n"
            continue
        report = f"$the_result = ({last})\nnotify {{ {RESULT}: message => {{ value => $the_result }} }}\n"
        is_expression = last != "catalog"
        manifest, source = code + report * is_expression, before + code + last + mark
        cases.append(Case(f"{name}:{number}", site, manifest, answer.strip(), source, is_expression))
        before = code = ""
    if code.strip():
        raise ValueError(f"the last case of {name} does not end in{_INLINE_ANSWER}")
    return cases


def _each_in_its_own(name: str, text: str) -> list[Case]:
    cases = []
    for number, block in enumerate(re.split(r"(?m)^(?==== )", text)[1:]):
        source, _, answer = block.partition(_ANSWER_BELOW)
        source = source.rstrip("\n") + "\n"
        heading, _, body = source.partition("\n")
        manifest, files = _split_files(body)
        strict = re.search(r"\(strict=(\w+)\)$", heading)
        site = Site(f"{name}.{number}", files, cast("Strictness", strict[1]) if strict else "error")
        title = f"{name}: {heading.removeprefix('=== ')}"
        cases.append(Case(title, site, manifest, answer.strip(), source + _ANSWER_BELOW))
    return cases
