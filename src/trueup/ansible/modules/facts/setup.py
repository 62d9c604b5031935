"""The module `setup`: Ansible's facts, from trueup's."""

from __future__ import annotations

import configparser
import fnmatch
import glob
import json
import os

from trueup.ansible.modules.arguments import Int, Path, Strings, default
from trueup.ansible.modules.facts import hardware, network, platform
from trueup.ansible.modules.module import Module
from trueup.facts.machine import Machine
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json

_COLLECTORS = {
    "min": platform.describe,
    "hardware": hardware.describe,
    "network": network.describe,
    "virtual": platform.virtualization,
}
# A subset that is finer than these is served by the collector that has it. Any other name is part of `min`.
_PARTS = {
    "hardware": ("devices", "mounts", "processor", "processor_cores", "processor_count"),
    "network": ("all_ipv4_addresses", "all_ipv6_addresses", "default_ipv4", "default_ipv6", "interfaces"),
    "virtual": ("virtualization_role", "virtualization_type"),
}


class Setup(Module):
    """Gives the host's facts. Those of Facter and Ohai are not among them."""

    gather_subset = default(Strings, ["all"])
    gather_timeout = default(Int, 10)
    filter = default(Strings, [])
    fact_path = default(Path, "/etc/ansible/facts.d")

    def run(self) -> None:
        self.task.facts.time_limit = 3 * self.gather_timeout  # each lookup that may hang gets a third
        found: dict[str, Json] = {}
        for subset in self._subsets():
            found.update(_COLLECTORS[subset](self.task, Machine()))
            if subset == "min":
                found["local"] = self._local_facts()
        facts = {f"ansible_{name}": value for name, value in found.items()}
        facts.update(gather_subset=self.gather_subset, module_setup=True)
        self.result["ansible_facts"] = {name: value for name, value in facts.items() if self._is_wanted(name)}

    def _subsets(self) -> list[str]:
        words = [word.strip() for word in self.gather_subset]
        named = {
            next((subset for subset, parts in _PARTS.items() if word == subset or word in parts), "min")
            for word in words
            if not word.startswith("!")
        }
        everything = "!all" not in words and ("all" in words or not named)
        implied = [name for name in _COLLECTORS if (everything or name == "min") and f"!{name}" not in words]
        return [name for name in _COLLECTORS if name in named or name in implied]

    def _is_wanted(self, name: str) -> bool:
        patterns = [pattern for pattern in self.filter if pattern]
        spellings = (name, name.removeprefix("ansible_"))
        return not patterns or any(fnmatch.filter(spellings, pattern) for pattern in patterns)

    def _local_facts(self) -> dict[str, Json]:
        facts = {}
        for path in sorted(glob.glob(f"{glob.escape(self.fact_path)}/*.fact")):
            name = os.path.basename(path).removesuffix(".fact")
            try:
                runs = os.stat(path).st_mode & 0o100
                facts[name] = _parse(self.task.run(path).check().stdout if runs else Machine().text(path))
            except (OSError, TrueupError, configparser.Error) as error:
                facts[name] = f"the facts of {path} could not be read: {error}"
                self.task.warn(facts[name])
        return facts


def _parse(text: str) -> Json:
    try:
        return json.loads(text)
    except ValueError:
        parser = configparser.ConfigParser()
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser.sections()}
