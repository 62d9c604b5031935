"""Runs the run list that a node is assigned, and keeps and shares what Chef's server would."""

import os

from trueup.agent.bundle_copy import BundleCopy
from trueup.agent.connection import RefusedError, ServerError
from trueup.agent.routes import Routes
from trueup.agent.state import CHEF_NODE, AgentState
from trueup.chef.library.local_sources import LocalSources
from trueup.chef.ohai.attributes import Ohai
from trueup.chef.run import converge, is_rehearsal
from trueup.chef.search.documents import overlaid
from trueup.chef.search.sharing import shared_part, without_secrets
from trueup.chef.settings import ChefRun, DataBag
from trueup.dialect.run import Run
from trueup.engine.redaction import Redactor
from trueup.engine.run import Engine
from trueup.facts.collection import Facts
from trueup.model.bundles import COOKBOOKS, DATA_BAGS, ENVIRONMENTS, ROLES, ChefAssignment
from trueup.model.diagnostics import Diagnostic
from trueup.model.values import Json


class AssignedRunList:
    """It is also the run's `Sources`."""

    why_missing = "it does not exist, or none of this node's groups has --data-bag for it"

    def __init__(
        self, assigned: ChefAssignment, copy: BundleCopy, state: AgentState, routes: Routes, run: Run
    ) -> None:
        self._assigned = assigned
        self._copy = copy
        self._state = state
        self._routes = routes
        self._run = run
        self._kept = state.read_json(CHEF_NODE)
        self._searches: dict[str, list[Json]] = {}
        self._bags = copy.offer(DATA_BAGS)
        self._folders = LocalSources([copy.path(DATA_BAGS)])

    def converge(self, engine: Engine, facts: Facts, secret_file: str | None, *, watch: bool) -> None:
        copy, assigned, ohai = self._copy, self._assigned, Ohai(facts)
        settings = ChefRun(
            self._state.state_dir,
            self._run.report.host,
            facts,
            ohai,
            self,
            cookbook_paths=[copy.path(folder) for folder in COOKBOOKS if copy.offer(folder)],
            run_list=assigned.run_list,
            attributes=overlaid(self._kept.get("normal", {}), assigned.attributes),
            environment=assigned.environment,
            role_paths=[copy.fetch(ROLES)],
            environment_paths=[copy.fetch(ENVIRONMENTS)],
            secret_file=secret_file,
            fetch_cookbook=lambda folder: copy.fetch(os.path.relpath(folder, copy.path(""))),
            watch=watch,
        )
        node = converge(settings, self._run, engine)
        if node is not None and not is_rehearsal(self._run.options):
            self._keep(node, self._run.secrets)
            self._share(shared_part(node, ohai, assigned.shared_attributes, self._run.secrets))

    def data_bags(self) -> list[str]:
        return self._bags

    def data_bag(self, bag: str) -> DataBag | None:
        if bag not in self._bags:
            return None
        self._copy.fetch(f"{DATA_BAGS}/{bag}")
        return self._folders.data_bag(bag)

    def nodes(self, query: str) -> list[Json]:
        if query not in self._searches:
            try:
                self._searches[query] = self._routes.search(query)
            except ServerError as error:
                is_final = isinstance(error, RefusedError) and error.status < 500
                if is_final or query not in self._kept.get("searches", {}):
                    raise
                self._warn(f"a search has the answer of the last run: {error.message}")
                self._searches[query] = self._kept["searches"][query]
        return self._searches[query]

    def _keep(self, node: Json, secrets: Redactor) -> None:
        """Not what groups assign, which would then outlive its group."""
        normal = _without(without_secrets(node["normal"], secrets), self._assigned.attributes)
        self._state.write_json(CHEF_NODE, {"normal": normal, "searches": self._searches})

    def _share(self, part: Json) -> None:
        try:
            self._routes.share(part)
        except ServerError as error:
            self._warn(f"other nodes' searches will not learn of this run: {error.message}")

    def _warn(self, message: str) -> None:
        self._run.say(Diagnostic(message, severity="warning"))


def _without(tree: Json, taken: Json) -> Json:
    kept = {}
    for key, value in tree.items():
        if isinstance(value, dict) and isinstance(taken.get(key), dict):
            if rest := _without(value, taken[key]):
                kept[key] = rest
        elif key not in taken or taken[key] != value:
            kept[key] = value
    return kept
