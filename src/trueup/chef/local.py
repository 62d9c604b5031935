"""Runs a recipe or a run list on this host, with no server."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from trueup.chef.cookbooks.cookbook import metadata_file
from trueup.chef.forms import Statement, read_json
from trueup.chef.library.local_sources import LocalSources
from trueup.chef.ohai.attributes import Ohai
from trueup.chef.run import converge
from trueup.chef.run_lists import Item
from trueup.chef.settings import DEFAULT_ENVIRONMENT, ChefRun
from trueup.dialect.run import Observer, Run
from trueup.engine.run import Engine
from trueup.engine.settings import Options
from trueup.facts.gather import gather
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError, explain


class LocalChef(NamedTuple):
    state_dir: str
    options: Options
    recipe_file: str | None = None
    run_list: Sequence[str] | None = None  # this and the environment may also come from the attributes file
    attributes_file: str | None = None
    environment: str | None = None
    cookbook_paths: Sequence[str] = ()
    role_paths: Sequence[str] = ()  # these four are by default beside the cookbooks, as in a Chef repository
    environment_paths: Sequence[str] = ()
    data_bag_paths: Sequence[str] = ()
    node_paths: Sequence[str] = ()
    secret_file: str | None = None
    node_name: str | None = None
    cloud_metadata: str | None = None
    cache_dir: str | None = None
    lock_wait: float = 0
    watch: bool = False


def apply_here(job: LocalChef, observer: Observer) -> Run:
    """Code that does not load gives a failed report. Raises only if another run holds the lock."""
    with Engine(job.state_dir, job.lock_wait) as engine:
        run = Run(job.node_name or "", job.options, observer)
        try:
            settings = _settings(job, run)
        except (TrueupError, OSError) as error:
            run.say(explain(error))
        else:
            run.report.host = settings.node_name
            converge(settings, run, engine)
        run.finish(job.state_dir)
        return run


def _settings(job: LocalChef, run: Run) -> ChefRun:
    attributes = read_json(job.attributes_file) if job.attributes_file else {}
    place = Location(job.attributes_file or "")
    for key in sorted(attributes.keys() & {"policy_name", "policy_group"}):
        raise UnsupportedError(f"`{key}` chooses a Policyfile, which is not supported", place)
    if {"run_list", "recipes"} <= attributes.keys():
        raise TrueupError("`recipes` is an older name of `run_list`, so give only one of them", place)
    key = "recipes" if "recipes" in attributes else "run_list"
    texts = Statement(key, [attributes.pop(key, [])], place).texts()
    listed = [str(Item.parse(text, place)) for text in texts]
    environment = Statement(
        "chef_environment", [attributes.pop("chef_environment", DEFAULT_ENVIRONMENT)], place
    )
    if not (job.recipe_file or job.run_list or listed):
        raise TrueupError("there is nothing to apply", hint="give a recipe's FILE, or --run-list")
    facts = gather(run.say, cloud_metadata=job.cloud_metadata)
    name = job.node_name or str(facts.value("networking.fqdn") or facts.value("networking.hostname")).lower()
    return ChefRun(
        job.state_dir,
        name,
        facts,
        Ohai(facts),
        LocalSources(job.data_bag_paths or beside(job, "data_bags"), job.node_paths or beside(job, "nodes")),
        job.cookbook_paths,
        job.run_list or listed,
        job.recipe_file and os.path.abspath(job.recipe_file),
        attributes,
        job.environment or environment.only(str),
        job.role_paths or beside(job, "roles"),
        job.environment_paths or beside(job, "environments"),
        secret_file=job.secret_file,
        cache_dir=job.cache_dir,
        watch=job.watch,
    )


def beside(job: LocalChef, name: str) -> list[str]:
    shelves = [os.path.dirname(path) if metadata_file(path) else path for path in job.cookbook_paths]
    folders = dict.fromkeys(os.path.join(os.path.dirname(shelf), name) for shelf in shelves)
    return list(filter(os.path.isdir, folders))
