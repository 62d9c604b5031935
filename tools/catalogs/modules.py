"""Fill a suite's modulepath from Debian's packages and from folders."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tools.catalogs.outcome import Json
from tools.catalogs.sandbox import HOME, die, run, sandbox, write
from tools.catalogs.suite import Suite

PREFIX = "puppet-module-"
HIERARCHY = (
    "overrides",
    "{name}-{major}",
    "{family}-{major}",
    "{name}",
    "{family}",
    "os/{name}/{major}",
    "os/{name}",
    "os/{family}/{major}",
    "os/{family}",
    "osfamily/{family}/{major}",
    "osfamily/{family}",
    "{family}/{major}",
    "common",
)
# Debian's patched class rejects the module's own data.
OVERRIDES = {"ssh": {"ssh::server::host_priv_key_group": "root"}}


def metadata(module: Path) -> Json:
    try:
        return json.loads((module / "metadata.json").read_bytes())
    except (OSError, ValueError):
        return {}


def short_name(name: str) -> str:
    return re.split("[-/]", name)[-1]


def unpack(package: str) -> Path:
    tree = HOME / "packages" / package
    if not (tree / ".ready").exists():
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir(parents=True)
        run(sandbox(["apt-get", "download", package], [tree], tree, network=True))
        run(["dpkg-deb", "--raw-extract", str(next(tree.glob("*.deb"))), str(tree / "files")])
        (tree / ".ready").touch()
    return tree / "files"


def restore_hiera(module: Path) -> None:
    """Debian ships some modules' data without its hiera.yaml. Supply one for the usual layouts."""
    if any(module.glob("data/**/*.yaml")) and not (module / "hiera.yaml").exists():
        keys = {
            "name": "%{facts.os.name}",
            "family": "%{facts.os.family}",
            "major": "%{facts.os.release.major}",
        }
        paths = "".join(f"      - '{level.format(**keys)}.yaml'\n" for level in HIERARCHY)
        write(
            module / "hiera.yaml",
            f"version: 5\nhierarchy:\n  - name: module\n    data_hash: yaml_data\n    paths:\n{paths}",
        )
        if module.name in OVERRIDES:
            write(module / "data/overrides.yaml", json.dumps(OVERRIDES[module.name]))


def gather_modules(suite: Suite) -> dict[str, list[Path]]:
    """Fill the suite's modulepath. Returns the modules to measure, each with its example directories."""
    available = sorted(run(sandbox(["apt-cache", "pkgnames", PREFIX])).split())
    measured: dict[str, list[Path]] = {}
    suite.modules.mkdir(parents=True)

    def place(source: Path, fallback: str) -> str | None:
        name = short_name(metadata(source).get("name") or fallback)
        if (suite.modules / name).exists():
            return None
        shutil.copytree(
            source,
            suite.modules / name,
            ignore=lambda at, _: ["spec", ".git"] if Path(at) == source else [],
            ignore_dangling_symlinks=True,
        )
        return name

    for top in suite.extra:
        single = (top / "metadata.json").exists() or (top / "manifests").is_dir()
        for source in [top] if single else sorted(top.glob("[!.]*/")):
            measured[place(source, source.name) or die(f"{source}: a second module of that name")] = []
    listing = suite.source / "packages.txt"
    listed = re.sub("#.*", "", listing.read_text()).split() if listing.exists() else []
    queue, seen = list(listed), set()
    while queue := [p for p in queue if p not in seen] or [
        p for p in declared_dependencies(suite.modules, available) if p not in seen
    ]:
        seen.add(package := queue[0])
        tree = unpack(package)
        postinst = tree / "DEBIAN/postinst"
        link = re.search(
            r"/usr/share/puppet/modules/([\w-]+)", postinst.read_text() if postinst.exists() else ""
        )
        for source in tree.glob("usr/share/puppet/modules.available/*/"):
            name = place(source, link[1] if link else source.name) if any(source.iterdir()) else None
            if name:
                restore_hiera(suite.modules / name)
            if package in listed and name:
                measured[name] = list(tree.glob("usr/share/doc/*/examples"))
            elif package in listed:
                print(f"skipping {package}: its module name is taken")
        depends = re.search("^Depends:.*", (tree / "DEBIAN/control").read_text(), re.M)
        queue += [p for p in re.findall(r"[\w.+-]+", depends[0] if depends else "") if p in available]
    return {name: [suite.modules / name / "examples", *docs] for name, docs in measured.items()}


def declared_dependencies(modules: Path, available: list[str]) -> Iterator[str]:
    """Packages for modules that some metadata.json asks for but Debian's own dependencies left out."""
    for module in sorted(modules.iterdir()):
        for dependency in metadata(module).get("dependencies", []):
            name = short_name(dependency["name"])
            if not (modules / name).exists():
                pattern = rf"{PREFIX}(\w+-)?{re.escape(name.replace('_', '-'))}"
                yield from [package for package in available if re.fullmatch(pattern, package)][-1:]
    if not (modules / "stdlib").exists():  # often used without being declared
        yield f"{PREFIX}puppetlabs-stdlib"
