"""A real server with an invented fleet in its database, for the console's tests, benchmark and pictures."""

from __future__ import annotations

import contextlib
import itertools
import math
import random
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from tests.git_repositories import Repository
from tools import invented_changes, invented_site
from tools.server_rig import Node, Server
from trueup.model import report_wire
from trueup.model.presence import Pause, Presence
from trueup.model.report import LogEntry, Report, ResourceResult
from trueup.operations.local_fleet import LocalFleet
from trueup.pki.authority import Grant
from trueup.pki.keys import generate_key
from trueup.puppet.node import trusted_facts
from trueup.server import documents
from trueup.server.ca import authority, registrar
from trueup.server.layout import Layout
from trueup.server.reports.intake import summarise
from trueup.server.store import census, certificates, fact_index, nodes, presence, reports
from trueup.server.store.catalogs import CatalogRecord
from trueup.server.store.database import Database, Storage, Transaction
from trueup.server.store.nodes import CheckIn
from trueup.server.store.presence import Sighting
from trueup.server.store.reports import ReportRecord

_INTERVAL = 1800
_AT_ONCE = 200


class InventedFleet(NamedTuple):
    server: Server
    repository: Repository
    pages: dict[str, str]  # an address of each kind of page, by a name for it


@contextlib.contextmanager
def writing(server: Server) -> Iterator[Transaction]:
    """Straight into its database."""
    database = Database(Storage.find(Layout(str(server.state_dir))))
    with contextlib.closing(database), database.writing() as transaction:
        yield transaction


def start(processes: LocalFleet, root: Path, size: int, runs: int) -> InventedFleet:
    """Each node has made `runs` runs, half an hour apart."""
    repository = Repository(root / "control", "production")
    commits = [repository.commit({"manifests/site.pp": f"# version {number}\n"}) for number in range(5)]
    repository.git("branch", "staging")
    server = Server(processes, None, "--repository", str(repository.folder), "--workers", "1")
    commits += [repository.commit({"manifests/site.pp": f"# next {number}\n"}) for number in range(2)]
    names = invented_site.names(size)
    filler = _Filler(names, runs, live=commits[4], coming=commits[5])
    for start in range(0, size, _AT_ONCE):
        with writing(server) as transaction:
            filler.add_nodes(transaction, names[start : start + _AT_ONCE])
    with writing(server) as transaction:
        filler.add_history(transaction)
        ids = invented_changes.add(transaction, filler.waves, commits)
        (failed,) = reports.summaries(transaction, limit=1, node=filler.failed[0])
    for name in ("web-new.ams.example.com", "db-new.fra.example.com"):
        Node(server, name).submit(extensions={"pp_role": invented_site.role_of(name)})
    return InventedFleet(server, repository, _pages(failed.node, failed.id, ids))


def _pages(node: str, report: str, ids: dict[str, str]) -> dict[str, str]:
    catalog = f"/nodes/{node}/catalog"
    return {
        "overview": "/",
        "overview-week": "/?span=7d",
        "nodes": "/nodes",
        "nodes-by-name": "/nodes?q=web&sort=status",
        "nodes-by-fact": "/nodes?q=os.family%3DDebian+processors.count>%3D8",
        "nodes-by-address": "/nodes?q=networking.ip%3D10.3.*",
        "node": f"/nodes/{node}",
        "facts": f"/nodes/{node}/facts",
        "catalog": catalog,
        "catalog-module": f"{catalog}?focus=Module[Nginx]",
        "catalog-class": f"{catalog}?focus=Class[Nginx::Config]",
        "catalog-resource": f"{catalog}?focus=Service[nginx]",
        "runs": f"/nodes/{node}/reports",
        "report": f"/reports/{report}",
        "drift": "/drift",
        "plans": "/plans",
        "plan": f"/plans/{ids['plan']}",
        "rollouts": "/rollouts",
        **{f"rollout-{state}": f"/rollouts/{ids[state]}" for state in ("rolling", "halted", "waiting")},
        "approve": f"/rollouts/{ids['waiting']}/approve",
        "abort": f"/rollouts/{ids['rolling']}/abort",
        "jobs": "/jobs",
        "job": f"/jobs/{ids['job']}",
        "certificates": "/certificates",
        "certificates-issued": "/certificates?state=issued",
        "sign": "/certificates/web-new.ams.example.com/sign",
        "groups": "/groups",
        "group": "/groups/web",
        "audit": "/audit",
    }


class _Filler:
    def __init__(self, names: Sequence[str], runs: int, live: str, coming: str) -> None:
        self._size, self._runs, self._now, self._dice = len(names), runs, time.time(), random.Random(1)
        cuts = [0, 2, max(3, len(names) // 10), len(names) // 2, len(names)]
        self.waves = [names[start:end] for start, end in itertools.pairwise(cuts)]
        self._commits = dict.fromkeys(names, live) | dict.fromkeys(names[: cuts[2]], coming)
        self.failed = [name for name in names[cuts[3] :] if name.startswith("web")][: 1 + len(names) // 150]
        others = iter(name for name in reversed(names) if name not in self.failed)
        self._silent, self._paused, self._drifted = (
            set(itertools.islice(others, 1 + len(names) // share)) for share in (300, 200, 40)
        )
        catalog = invented_site.catalog()
        self._refs = [
            each.ref for each in catalog.resources if each.ref.type in ("File", "Package", "Service")
        ]
        self._catalog = documents.compress(documents.encode(catalog.to_wire()))
        self._outline = documents.compress(documents.encode([each.ref for each in catalog.resources]))
        self._key = generate_key().public_key()

    def add_nodes(self, transaction: Transaction, names: Sequence[str]) -> None:
        signer, issued = authority.load(transaction), datetime.now(UTC)
        check_ins, records, signed = [], [], []
        for name in names:
            at = self._now - (3 * 3600 if name in self._silent else self._dice.uniform(20, 240))
            extensions = {"pp_role": invented_site.role_of(name)}
            facts = documents.encode({"name": name, "values": invented_site.facts(name)})
            trusted = trusted_facts(name, authenticated="remote", extensions=extensions)
            catalog = CatalogRecord(
                "production", self._commits[name], name, False, self._outline, self._catalog, {}
            )
            check_ins.append(CheckIn(name, at - 5, facts, trusted, catalog))
            records += self._reports(name, at)
            certificate = signer.issue(Grant(name, self._key, (), extensions), issued, timedelta(days=300))
            signed.append(registrar.record_of(name, certificate))
        nodes.record_check_ins(transaction, check_ins)
        reports.add(transaction, sorted(records, key=lambda record: record.summary.started_at))
        certificates.put_certificates(transaction, signed)
        presence.record(transaction, [self._sighting(name) for name in names if name not in self._silent])
        fact_index.update(transaction, names)

    def add_history(self, transaction: Transaction) -> None:
        """A week with working days, a bad change, and a rack that went dark."""
        for minutes in range(0, min(7 * 1440, self._runs * 30 * 7), 20):
            hours, scale = minutes / 60, self._size / 400
            busy = 1 + math.cos(hours / 24 * math.tau)
            counts = {
                "corrected": round(scale * (2 + 3.5 * busy + self._dice.random() * 3)),
                "failed": round(
                    scale * (1.2 + 15 * math.exp(-(((hours - 6.5) * 1.7) ** 2)) + 2 * (hours < 1))
                ),
                "silent": round(scale * (2 * (hours < 2) + 9 * (15 < hours < 17))),
                "paused": round(scale * 3 * (hours < 4 or 21 < hours < 26)),
            }
            counts["compliant"] = self._size - sum(counts.values())
            census.record(transaction, self._now - minutes * 60, counts)

    def _sighting(self, name: str) -> Sighting:
        pause = Pause("*", self._now + 2700, "replacing a disk", "on-call")
        return Sighting(
            name, self._now, self._now + 3600, Presence(False, name, (pause,) * (name in self._paused))
        )

    def _reports(self, name: str, at: float) -> Iterator[ReportRecord]:
        if name in self.failed:
            results = invented_site.failure(at)
            results += [
                ResourceResult(ref) for ref in self._refs if all(ref != each.ref for each in results[:3])
            ]
            yield self._record(name, at, results)
        # To be quick to make, a run that changed nothing lists no resources, and its document is shared.
        quiet = self._record(name, at, [])
        for earlier in range(name in self.failed, self._runs):
            started = at - earlier * _INTERVAL
            summary = quiet.summary._replace(
                id=documents.digest(f"{name} {earlier}".encode()),
                started_at=started,
                received_at=started + 2,
                resources=len(self._refs),
                seconds=self._dice.uniform(0.8, 2.4),
            )
            yield quiet._replace(summary=summary)
        if name in self._drifted:
            for moment in (self._now - self._dice.uniform(30, 3000), at - self._dice.uniform(4000, 80000)):
                yield self._record(name, moment, [invented_site.drift(self._dice, moment)], partial=True)

    def _record(
        self, name: str, at: float, results: list[ResourceResult], *, partial: bool = False
    ) -> ReportRecord:
        logs = [
            LogEntry("err" if result.failed else "notice", event.message, str(result.ref), time=at)
            for result in results
            for event in result.events
        ]
        report = Report(
            name,
            self._dice.randbytes(16).hex(),
            time=at,
            code_id=self._commits[name],
            partial=partial,
            completed=True,
            resources=results,
            logs=logs,
            timings={"total": 0.1 if partial else 1.9},
        )
        return ReportRecord(
            summarise(report), documents.compress(documents.encode(report_wire.to_wire(report)))
        )
