"""Find manifests that make real Puppet compile the classes and defined types of a module."""

from __future__ import annotations

import gzip
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.catalogs.modules import metadata
from tools.catalogs.outcome import Json, digest, essence, location
from tools.catalogs.sandbox import DRIVER, HERE, die, sandbox, write
from tools.catalogs.suite import DEBIAN, NODE, ROCKY, Case, Suite

CAP, OPENSTACK_CAP = 25, 8  # classes, and defined types, from one module


@dataclass
class Trial:
    """A manifest and what Puppet made of it. With neither catalog nor error, Puppet crashed."""

    case: Case
    text: str
    catalog: Json
    error: str

    def outcome(self) -> str:
        return digest(essence(self.catalog) if self.catalog else location(self.error))


class Compiler:
    """One long-lived Puppet that forks for each request."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        command = sandbox(
            ["ruby", "-W0", DRIVER, "serve", suite.modules, suite.facts(Case(""))], [HERE, suite.home]
        )
        with (suite.home / "driver.log").open("a") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
            )

    def ask(self, **job: object) -> Json:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(job, default=str), file=self.process.stdin, flush=True)
        return json.loads(
            self.process.stdout.readline() or die(f"Puppet stopped: see {self.suite.home}/driver.log")
        )

    def compile(self, name: str, text: str, facts: str = DEBIAN, disturb: bool = False) -> Trial:
        case = Case(name, facts)
        write(self.suite.manifest(case), text)
        reply = self.ask(
            node=NODE, manifest=self.suite.manifest(case), facts=self.suite.facts(case), disturb=disturb
        )
        case.refusal = "catalog" not in reply
        return Trial(case, text, json.loads(reply.get("catalog", "null")), reply.get("error", ""))

    def repeats(self, trial: Trial) -> bool:
        again = self.compile(trial.case.name, trial.text, trial.case.facts, disturb=True)
        return bool(again.catalog or again.error) and again.outcome() == trial.outcome()


def declaration(kind: str, title: str, values: dict[str, str]) -> str:
    return (
        f"{kind} {{ '{title}':\n" + "".join(f"  {key} => {value},\n" for key, value in values.items()) + "}\n"
    )


def explore(compiler: Compiler, module: str, examples: list[Path]) -> list[Trial]:
    """Try a module's classes, defined types and examples. Returns distinct catalogs and all refusals."""
    directory = compiler.suite.modules / module
    cap = OPENSTACK_CAP if metadata(directory).get("name", "").startswith("openstack-") else CAP
    found = {d["name"]: d for d in compiler.ask(survey=directory)["definitions"]}
    attempts: dict[str, Trial] = {}
    kept: dict[tuple[str, str], Trial] = {}
    refused: list[Trial] = []

    def keep(trial: Trial) -> bool:
        if trial.error:
            refused.append(trial)
        return bool(trial.catalog) and kept.setdefault((trial.case.facts, trial.outcome()), trial) is trial

    def manifests(name: str) -> Iterator[str]:
        """Ever more helpful: bare, with parameters, after the enclosing class, with what errors ask for."""
        values, is_class = dict(found[name]["required"]), found[name]["kind"] == "class"
        kind, title = ("class", name) if is_class else (name, "example")
        if is_class:
            yield (text := f"include {name}\n")
        if None in values.values():
            return
        if values or not is_class:
            yield (text := declaration(kind, title, values))
        if "is private" in attempts[name].error:
            return
        parents = [name.rsplit("::", up)[0] for up in range(1, name.count("::") + 1)] + [f"{module}::server"]
        usable = (p for p in parents if p != name and found.get(p, {}).get("kind") == "class")
        if prelude := next((attempt(p).text for p in usable if attempt(p).catalog), ""):
            yield prelude + text
        for _ in range(3):
            error = attempts[name].error
            words = re.findall(r"(?<![\w:./])\w+(?![\w:])", re.sub(r"\(file: .*|expects a \w+", "", error))
            suffix = re.search(r"\\\.\(?(\w+)", error)
            if title == "example" and (suffix or "absolute" in error.lower()):
                title = f"example.{suffix[1]}" if suffix else "/srv/example"
            elif wanted := [word for word in words if word in found[name]["optional"] and word not in values]:
                values[wanted[0]] = found[name]["optional"][wanted[0]]
            else:
                return
            yield prelude + declaration(kind, title, values)

    def attempt(name: str) -> Trial:
        if name not in attempts:
            label = f"{module}/{found[name]['kind']}-{name.replace('::', '.')}"
            attempts[name] = Trial(Case(label), "", None, "")
            for text in manifests(name):
                attempts[name] = compiler.compile(label, text)
                if attempts[name].catalog:
                    break
        return attempts[name]

    def priority(name: str) -> tuple[bool, bool, bool, str]:
        leaf = name.removeprefix(f"{module}::")
        return (
            name != module,
            leaf not in ("server", "client", "api", "vhost"),
            leaf in ("params", "deps"),
            digest(name),
        )

    for kind in ("class", "define"):
        count = 0
        for name in sorted((n for n in found if found[n]["kind"] == kind), key=priority)[: 3 * cap]:
            count += count < cap and keep(attempt(name))
    main = [
        t for n, t in attempts.items() if t.catalog and found[n]["kind"] == "class" and n.count("::") <= 1
    ]
    main.sort(key=lambda t: (t is not attempts.get(module), -len(t.catalog["resources"])))
    for trial in main[: 3 if cap == CAP else 2]:
        keep(compiler.compile(f"{trial.case.name}@{ROCKY}", trial.text, ROCKY))
    files = {
        str(f.relative_to(top)).removesuffix(".gz")[:-3]: f
        for top in examples
        for f in sorted([*top.rglob("*.pp"), *top.rglob("*.pp.gz")])
    }
    for name, file in files.items():
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        keep(compiler.compile(f"{module}/example-{name.replace('/', '.')}", data.decode("utf-8", "replace")))
    return [*kept.values(), *refused]
