"""Puts together the facts of this machine from all their sources."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from trueup.facts.collection import DEFAULT_TIME_LIMIT, ENVIRONMENT_WEIGHT, Facts, Warn
from trueup.facts.core.table import add_core_facts
from trueup.facts.external import ParseYaml, add_external_facts
from trueup.facts.machine import Machine
from trueup.facts.modules import add_module_facts

_VARIABLE_PREFIX = "facter_"


def default_external_dirs() -> list[str]:
    """Facter's folders, so that a node keeps its facts when it moves over, and then trueup's own."""
    if os.geteuid() == 0:
        parents = ["/opt/puppetlabs/facter", "/etc/facter", "/etc/puppetlabs/facter", "/etc/trueup"]
    else:
        parents = ["~/.puppetlabs/opt/facter", "~/.facter", "~/.config/trueup"]
    return [os.path.expanduser(f"{parent}/facts.d") for parent in parents]


def gather(
    warn: Warn,
    *,
    external_dirs: Sequence[str] = (),
    lib_dirs: Sequence[str] = (),
    parse_yaml: ParseYaml | None = None,
    legacy: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    cloud_metadata: str | None = None,
    environ: Mapping[str, str] = os.environ,
    machine: Machine | None = None,
) -> Facts:
    """The facts for one run. External facts are read now, since only that tells their names.

    Of `external_dirs`, a later one wins. `lib_dirs` are modules' `lib` folders.
    """
    facts = Facts(warn, legacy=legacy, time_limit=time_limit)
    add_core_facts(facts, machine or Machine())
    facts.add_value("path", environ.get("PATH"))
    if cloud_metadata:
        from trueup.facts.cloud import add_cloud_facts

        add_cloud_facts(facts, cloud_metadata)
    add_module_facts(facts, lib_dirs)
    add_external_facts(facts, external_dirs, parse_yaml)
    for variable, value in environ.items():
        if variable.lower().startswith(_VARIABLE_PREFIX) and variable.lower() != _VARIABLE_PREFIX:
            facts.add_value(variable[len(_VARIABLE_PREFIX) :], value, weight=ENVIRONMENT_WEIGHT)
    return facts
