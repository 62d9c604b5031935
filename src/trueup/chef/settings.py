"""What a caller gives a Chef run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from trueup.model.values import Json

DEFAULT_ENVIRONMENT = "_default"


class Sources(Protocol):
    """What a Chef server would answer."""

    def search(self, index: str, query: str) -> Sequence[Json]: ...

    def data_bag(self, bag: str) -> Sequence[str]:
        """The ids of its items."""

    def data_bag_item(self, bag: str, item: str) -> Json: ...


class ChefRun(NamedTuple):
    state_dir: str
    node_name: str
    facts: Mapping[str, Any]  # trueup's own, by which providers are chosen
    automatic: Mapping[str, Any]  # Ohai's attributes; each is asked for only when a cookbook reads it
    sources: Sources
    cookbook_paths: Sequence[str] = ()  # folders of cookbooks; of two with one name, the later wins
    run_list: Sequence[str] = ()
    recipe_file: str | None = None  # a recipe of no cookbook, which comes after the run list
    attributes: Mapping[str, Json] = {}  # at the normal level, as from -j
    environment: str = DEFAULT_ENVIRONMENT
    role_paths: Sequence[str] = ()
    environment_paths: Sequence[str] = ()
    watch: bool = False  # keep what was converged, as `Run.standing`
