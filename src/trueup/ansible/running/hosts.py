"""What is known of each host as a playbook runs, and the sessions that reach them."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from trueup.ansible.connection import CONNECTION_VARIABLES, Connection
from trueup.ansible.inventory.patterns import LOCAL_NAMES
from trueup.ansible.modules.call import ENTRY, ModuleCall, Outcome
from trueup.ansible.playbook.model import Role
from trueup.ansible.running.ledger import Ledger
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.ansible.templating.templar import Templar, Templates, Visible
from trueup.ansible.values import Variables
from trueup.host.accounts import find_uid
from trueup.host.local_target import LocalTarget
from trueup.model.target import Target
from trueup.model.values import Value

_VERSION = {"full": "2.19.0", "major": 2, "minor": 19, "revision": 0, "string": "2.19.0"}
_NEVER_FACTS = CONNECTION_VARIABLES | {
    "group_names",
    "inventory_dir",
    "inventory_file",
    "inventory_hostname",
    "inventory_hostname_short",
}


class _Facts(dict[str, Value]):
    """The layer of variables that a host has given."""


@dataclass(eq=False)
class Host:
    """Its variables are replaced, never changed, since other hosts' threads read them."""

    name: str
    ledger: Ledger
    facts: Variables = field(default_factory=lambda: {"ansible_facts": {}})
    included: Variables = field(default_factory=dict)  # by include_vars
    assigned: Variables = field(default_factory=dict)  # by set_fact and register
    failing: bool = False  # it skips tasks until a `rescue` or an `always`
    failed: bool = False  # and no `rescue` is to come
    unreachable: bool = False
    cut_short: bool = False  # the run was stopped because of other hosts
    unanswered: str | None = None  # a task that was withheld, and whose result later ones may need
    # These last for one play.
    ended: bool = False
    leaving: Role | None = None  # the role that it has ended early
    notified: set[object] = field(default_factory=set)
    finished_roles: set[str] = field(default_factory=set)

    @property
    def active(self) -> bool:
        return not (self.failing or self.unreachable or self.ended or self.leaving)

    @property
    def lost(self) -> bool:
        return self.failed or self.unreachable

    def learn(self, facts: Variables) -> None:
        """A host may not say who it is or how it is reached.

        It could then choose what the controller runs, where `fetch` writes, and whose variables it gets.
        """
        safe = {name: value for name, value in facts.items() if name not in _NEVER_FACTS}
        short = {
            name if name == "ansible_local" else name.removeprefix("ansible_"): value
            for name, value in safe.items()
        }
        self.facts = _Facts({**self.facts, **safe, "ansible_facts": {**self.facts["ansible_facts"], **short}})


class Fleet:
    def __init__(self, run: PlaybookRun, templates: Templates, observer: Observer) -> None:
        self.hosts: dict[str, Host] = {}
        self._run = run
        self._templates = templates
        self._observer = observer
        self._constants = {
            "ansible_check_mode": run.check,
            "ansible_config_file": run.config.path,
            "ansible_diff_mode": run.diff,
            "ansible_forks": run.forks,
            "ansible_playbook_python": sys.executable,
            "ansible_run_tags": sorted(run.tags) or ["all"],
            "ansible_skip_tags": sorted(run.skip_tags),
            "ansible_verbosity": run.verbosity,
            "ansible_version": _VERSION,
            **({"ansible_limit": run.limit} if run.limit else {}),
        }

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts.setdefault(name, Host(name, Ledger(name, self._run, self._observer)))
        return self.hosts[name]

    def magic(self, folder: str) -> dict[str, Value]:
        """The variables that Ansible sets for every host. `folder` is the playbook's."""
        changing = {
            "groups": self._run.inventory.members,
            "hostvars": _HostVars(self, folder),
            "playbook_dir": folder,
        }
        return self._constants | changing

    def templar_of(self, name: str, folder: str) -> Templar:
        """With what `hostvars` shows: the host's own variables, and none of a play's."""
        host, run = self.host(name), self._run
        layers = [self.magic(folder), run.extra_variables, host.assigned, host.included, host.facts]
        return Templar(self._templates, [*layers, run.inventory.variables(name, folder)], [folder])

    @property
    def names(self) -> Mapping[str, object]:
        return self._run.inventory.hosts


class _HostVars(Mapping[str, Visible]):
    def __init__(self, fleet: Fleet, folder: str, *, facts: bool = True) -> None:
        self._fleet = fleet
        self._folder = folder
        self._facts = facts

    def without_facts(self) -> "_HostVars":
        return _HostVars(self._fleet, self._folder, facts=False)

    def __getitem__(self, name: str) -> Visible:
        if name not in self._fleet.names and name not in LOCAL_NAMES:
            raise KeyError(name)
        templar = self._fleet.templar_of(name, self._folder)
        return Visible(templar if self._facts else without_facts(templar))

    def __iter__(self) -> Iterator[str]:
        return iter(self._fleet.names)

    def __len__(self) -> int:
        return len(self._fleet.names)


def without_facts(templar: Templar) -> Templar:
    """Any fact outranks the inventory, so a host could redefine a variable that says how it is reached."""
    layers = [layer for layer in templar.layers if not isinstance(layer, _Facts)]
    others = {"hostvars": templar.raw("hostvars").without_facts()}
    return Templar(templar.shared, [others, *layers], templar.folders)


class Sessions:
    """One for each way to reach a host. Tasks that are delegated to the same host take turns."""

    def __init__(self, open_target: Callable[[Connection], Target], state_dir: str | None) -> None:
        self._open_target = open_target
        self._state_dir = state_dir
        self._local = LocalTarget()
        self._open: dict[Connection, tuple[Target, threading.Lock]] = {}
        self._opening = threading.Lock()

    def send(self, connection: Connection, call: ModuleCall) -> Outcome:
        if connection.local:
            # Another user could not write to our state.
            call = call._replace(state_dir=None if _is_other_user(connection) else self._state_dir)
            return Outcome.from_wire(self._local.call(ENTRY, call.to_wire(), connection.become))
        target, turn = self._session(connection)
        with turn:
            return Outcome.from_wire(target.call(ENTRY, call.to_wire(), connection.become))

    def _session(self, connection: Connection) -> tuple[Target, threading.Lock]:
        with self._opening:
            if (key := connection._replace(become=None, shell=None)) not in self._open:
                self._open[key] = self._open_target(key), threading.Lock()
            return self._open[key]

    def log_out(self, connection: Connection) -> None:
        """Of the host, by every way that has been used."""
        if not connection.local:
            self._session(connection)  # an earlier run may have left a login open
        with self._opening:
            targets = [target for way, (target, _) in self._open.items() if way.name == connection.name]
        for target in targets:
            target.log_out()

    def close(self) -> None:
        for target, _ in self._open.values():
            target.close()


def _is_other_user(connection: Connection) -> bool:
    return connection.become is not None and find_uid(connection.become.user) != os.geteuid()
