"""A suite: real modules, the manifests tried on them, and what Puppet made of each."""

from __future__ import annotations

import hashlib
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from tools.catalogs.outcome import digest
from tools.catalogs.sandbox import DRIVER, HERE, HOME, die

NODE = "node1.example.com"
DEBIAN, ROCKY = "debian13", "rocky9"
OPEN_SUITE = HERE / "suites/open"
# The code that decides which cases a suite has.
_BUILDERS = (DRIVER, HERE / "build.py", HERE / "explore.py", HERE / "modules.py")


@dataclass
class Case:
    name: str  # module/what, with @rocky9 for the RedHat-family facts
    facts: str = DEBIAN
    refusal: bool = False

    @property
    def module(self) -> str:
        return self.name.split("/")[0]


class Suite:
    def __init__(self, source: Path, extra: list[Path]) -> None:
        self.source, self.extra = source.resolve(), [path.resolve() for path in extra]
        for path in (self.source, *self.extra):
            if not path.is_dir():
                die(f"{path} is not a directory")
        self.home = (
            HOME / "suites" / f"{self.source.name}-{digest(list(map(str, [self.source, *self.extra])))[:8]}"
        )
        self.modules, self.index = self.home / "modules", self.home / "index.json"

    def fingerprint(self) -> str:
        files = [
            file
            for top in (HERE / "facts", self.source, *self.extra)
            for file in sorted(top.rglob("*"))
            if file.is_file()
        ]
        return digest(
            [[file.name, hashlib.sha256(file.read_bytes()).hexdigest()] for file in (*_BUILDERS, *files)]
        )

    def cases(self) -> list[Case]:
        if not self.index.exists():
            die("this suite is not built: run `setup` with the same --suite and --modules")
        return [Case(**case) for case in json.loads(self.index.read_text())["cases"]]

    def manifest(self, case: Case) -> Path:
        return self.home / "cases" / f"{case.name}.pp"

    def facts(self, case: Case) -> Path:
        return self.home / "facts" / f"{case.facts}.json"

    def expected(self, case: Case) -> Path:
        return self.home / "expected" / f"{case.name}.{'txt' if case.refusal else 'json'}"

    def command(self, candidate: str, case: Case) -> list[str]:
        return [
            *shlex.split(candidate),
            "compile",
            NODE,
            "--manifest",
            str(self.manifest(case)),
            "--modulepath",
            str(self.modules),
            "--facts",
            str(self.facts(case)),
        ]
