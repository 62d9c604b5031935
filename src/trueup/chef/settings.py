"""What a caller gives a Chef run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from trueup.model.diagnostics import FormatError
from trueup.model.values import Json

DEFAULT_ENVIRONMENT = "_default"

DataBag = dict[str, Json | FormatError]  # by id: each item, or why it cannot be read


class Sources(Protocol):
    """What a Chef server would answer."""

    why_missing: str  # what to say of a data bag that cannot be had

    def data_bags(self) -> list[str]: ...

    def data_bag(self, bag: str) -> DataBag | None: ...

    def nodes(self, query: str) -> list[Json]:
        """Those that a search finds."""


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
    secret_file: str | None = None  # for encrypted data bags
    cache_dir: str | None = None  # for compiled Ruby
    fetch_cookbook: Callable[[str], object] | None = None  # fills a cookbook's folder before it is read
    watch: bool = False  # keep what was converged, as `Run.standing`
