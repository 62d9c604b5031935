"""What a caller gives a playbook's run, and what it hears back."""

from collections import Counter
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import NamedTuple

from trueup.ansible.config import Config
from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.values import Variables
from trueup.engine.settings import Options
from trueup.model.diagnostics import Diagnostic, Location
from trueup.model.refs import Ref
from trueup.model.report import Report, ResourceResult
from trueup.model.values import Value

COUNTS = ("ok", "changed", "unreachable", "failed", "skipped", "rescued", "ignored")
_NONE: Variables = MappingProxyType({})


class PlaybookRun(NamedTuple):
    path: str
    inventory: Inventory
    config: Config = Config()
    extra_variables: Variables = _NONE
    keywords: Variables = _NONE  # defaults for every play, such as `become` and `remote_user`
    limit: str | None = None
    check: bool = False
    diff: bool = False
    tags: frozenset[str] = frozenset()
    skip_tags: frozenset[str] = frozenset()
    serial: Value = None  # in place of each play's own
    start_at_task: str | None = None
    forks: int = 50
    verbosity: int = 0
    state_dir: str | None = None  # of this machine
    here: str | None = None  # this machine, when it is the inventory's only host
    pulled: bool = False  # each node runs the playbook by itself, so nothing may span hosts
    watch: bool = False  # keep what is needed to repair drift
    inert: bool = False  # a check that no task can opt out of, and that runs none of the playbook's programs
    hold: Callable[[ResourceResult], str | None] | None = None  # a reason to treat one task that way now

    def unattended(self, options: Options) -> "PlaybookRun":
        """For an agent, whose noop and pauses promise that nothing changes."""
        paused = options.hold and options.hold(ResourceResult(Ref("Playbook", self.path)))
        inert = options.noop or bool(paused)
        return self._replace(check=inert, inert=inert, hold=options.hold)


class Progress(NamedTuple):
    """How one task went on one host, or one item of its loop. It holds no secrets."""

    host: str
    status: str  # ok, changed, skipped, failed, unreachable, or for a failure: ignored, rescued
    item: str | None = None
    message: str | None = None
    diffs: Sequence[str] = ()
    location: Location | None = None


class Observer(NamedTuple):
    on_message: Callable[[Diagnostic], None]
    on_heading: Callable[[str, str], None] = lambda _kind, _title: None  # PLAY, TASK or HANDLER
    on_progress: Callable[[Progress], None] = lambda _: None
    should_stop: Callable[[], bool] = lambda: False


class HostOutcome(NamedTuple):
    report: Report
    unreachable: bool
    counts: Counter[str]  # by the names in COUNTS, as in Ansible's recap
