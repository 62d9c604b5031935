"""The rules of a rollout, with no server."""

import json
import random
import time

import pytest

from trueup.model.batching import Share
from trueup.model.diagnostics import TrueupError
from trueup.model.presence import Presence
from trueup.model.refs import Ref
from trueup.model.report import Event, Report, ResourceResult
from trueup.server.rollouts import leftovers, machine
from trueup.server.rollouts.evidence import Fleet
from trueup.server.rollouts.machine import Seen
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import CANARY, OPEN, Proposal, Rollout, Standing
from trueup.server.rollouts.waves import Candidate, lay_out
from trueup.server.store import deployments, jobs, nodes, presence, rollouts
from trueup.server.store.catalogs import CatalogRecord
from trueup.server.store.database import Database, Storage
from trueup.server.store.engines import sqlite_url

TEN = [Candidate(f"n{number}") for number in range(10)]
MOVES = {
    "waiting": {"rolling", "dropped"},
    "rolling": {"returning", "done"},
    "returning": {"halted"},
}


class World:
    """Nodes that succeed, fail, fall ill or stay silent, and servers that crash before or after any step."""

    def __init__(self, chance, *, crashes):
        self.chance, self.crashes = chance, crashes
        fates = ["applied"] * 12 + chance.choice([[], ["failed"], ["unhealthy"], ["waiting"], ["silent"]])
        self.fates = {f"n{number}": chance.choice(fates) for number in range(chance.randint(1, 12))}
        policy = Policy(
            soak=chance.choice([0, 20]),
            timeout=200,
            health_check=chance.choice([None, "true"]),
            max_failures=Share(chance.choice([0, 0, 1])),
            max_silent=Share(chance.choice([0, 0, 1])),
            approval=chance.random() < 0.3,
        )
        self.rollout = Rollout("id", "production", "new", "old", "new", policy, "ada", 0.0)
        layout = lay_out(policy, list(map(Candidate, self.fates)), {"changed": list(self.fates)})
        self.seen = Seen(1.0, 0.0, "old", layout=layout)
        self.checking, self.checked = None, []

    def run(self, abort_at=None):
        for tick in range(5000):
            if self.rollout.state not in OPEN:
                return self.rollout
            self.let_time_pass()
            if tick == abort_at:
                self.store(machine.abort(self.rollout, "aborted", self.seen.now))
            elif self.rollout.needs_approval and self.chance.random() < 0.2:
                self.store(machine.approve(self.rollout, "bob"))
            else:
                self.take_step()
        raise AssertionError(f"it never ended: {self.rollout}")

    def let_time_pass(self):
        chance, seen = self.chance, self.seen
        now, runs, checks = seen.now + chance.uniform(0, 5), dict(seen.runs), seen.checks
        for name in self.rollout.reached:
            if chance.random() < 0.6:
                fate = self.fates[name] if self.rollout.state == "rolling" else "returned"
                runs[name] = Standing("applied" if fate == "unhealthy" else fate)
        if self.checking and chance.random() < 0.4:
            ill = [
                it for it in self.checking if (self.fates[it], self.rollout.state) == ("unhealthy", "rolling")
            ]
            self.checking, checks = None, dict.fromkeys(ill, Standing("unhealthy"))
        self.seen = seen._replace(now=now, runs=runs, checks=checks, frozen=chance.random() < 0.3)

    def take_step(self):
        step = machine.step(self.rollout, self.seen)
        crashed = self.crashes and self.crashes.random() < 0.02
        if not (self.crashes and self.crashes.random() < 0.3):  # or else its transaction was lost
            self.store(step.rollout)
            if step.to_check:
                assert self.checking is None
                self.checking, self.seen = step.to_check, self.seen._replace(checks=None)
                self.checked.append((self.rollout.state, len(self.rollout.opened), self.rollout.passed))
        if crashed:
            back_at = self.seen.now + self.crashes.uniform(0, 1000)
            self.seen = self.seen._replace(now=back_at, listening_since=back_at)

    def store(self, after):
        before = self.rollout
        assert after.state == before.state or after.state in MOVES[before.state]
        assert len(after.opened) - len(before.opened) in (0, 1)
        if len(after.opened) > len(before.opened) or after.state == "done":
            self.check_that_it_may_widen(before)
        if after.state == "returning" != before.state:
            self.checking, self.seen = None, self.seen._replace(runs={}, checks=None)
        self.rollout = Rollout.from_wire(json.loads(json.dumps(after.to_wire())))
        assert self.rollout == after

    def check_that_it_may_widen(self, rollout):
        assert not self.seen.frozen
        assert not rollout.needs_approval
        assert self.is_acceptable(rollout, rollout.opened)
        if rollout.opened:
            assert self.seen.now >= rollout.opened[-1].opened_at + rollout.policy.soak

    def is_acceptable(self, rollout, waves):
        bad = {"failed", "waiting", "silent", *(["unhealthy"] if rollout.policy.health_check else [])}
        found = [(wave.name, self.fates[it]) for wave in waves for it in wave.nodes if self.fates[it] in bad]
        fates = [fate for _, fate in found]
        return (
            all(name != CANARY and fate != "unhealthy" for name, fate in found)
            and fates.count("failed") <= rollout.policy.max_failures.number
            and len(fates) - fates.count("failed") <= rollout.policy.max_silent.number
        )


@pytest.mark.parametrize("crashing", [False, True])
def test_the_nodes_alone_decide_how_a_rollout_ends(crashing):
    endings = set()
    for seed in range(80):
        world = World(random.Random(seed), crashes=crashing and random.Random(-seed))
        ended = world.run()
        assert ended.state == ("done" if world.is_acceptable(ended, ended.waves) else "halted"), seed
        assert len(world.checked) == len(set(world.checked)), seed
        if ended.state == "halted":
            assert {standing.state for standing in ended.reached.values()} == {"returned"}, seed
        endings.add(ended.state)
    assert endings == {"done", "halted"}


def test_an_abort_at_any_moment_ends_it_short_of_the_commit():
    for tick in range(6):
        for seed in range(15):
            assert (
                World(random.Random(seed), crashes=random.Random(tick)).run(tick).state != "done" or tick > 2
            )


def test_two_servers_that_see_the_same_step_take_it_once(tmp_path):
    database = Database(Storage(sqlite_url(tmp_path / "db"), tmp_path / "key"))
    with database.writing() as transaction:
        deployments.put(transaction, deployments.Deployment("production", "main", "old", 0.0))
        rollout = rollouts.start(
            transaction, "ada", "production", Proposal("new", "new"), Policy(health_check="true")
        )
        seen = Seen(
            1.0, 0.0, "old", layout=lay_out(rollout.policy, TEN, {}), runs={"n0": Standing("applied")}
        )
        for _ in ("open the canary wave", "start its health check"):
            step = machine.step(rollout, seen)
            assert [rollouts.advance(transaction, rollout, seen, step) for _ in "ab"] == [True, False]
            rollout = rollouts.get(transaction, rollout.id)
        assert [job.id for job in jobs.latest(transaction, 9)] == [rollout.job]
        rollouts.freeze(transaction, "bob", "after the step was worked out")
        assert not rollouts.advance(transaction, rollout, seen, machine.step(rollout, seen))
    database.close()


def test_a_daemon_that_reports_while_its_line_is_down_is_still_health_checked(tmp_path):
    database, now = Database(Storage(sqlite_url(tmp_path / "db"), tmp_path / "key")), time.time()
    catalog = CatalogRecord("production", None, "digest", False, b"", b"", {})
    line_ends = {"reconnecting": now - 5, "once a daemon": now - 500}
    with database.writing() as transaction:
        names = [*line_ends, "stock"]
        nodes.record_check_ins(transaction, [nodes.CheckIn(it, now, b"{}", {}, catalog) for it in names])
        presence.record(
            transaction, [presence.Sighting(it, 0.0, end, Presence()) for it, end in line_ends.items()]
        )
        fleet = Fleet(transaction, "production")
    database.close()
    assert [name for name in names if fleet.takes_jobs(name, since=now - 60)] == ["reconnecting"]


def test_a_canary_that_is_cut_off_while_it_soaks_halts_the_rollout():
    rollout = Rollout("id", "production", "new", "old", "new", Policy(soak=100, timeout=50), "ada", 0.0)
    layout, stages = lay_out(rollout.policy, TEN, {}), []
    for now, state in [(1, "waiting"), (2, "applied"), (110, "silent"), (160, "silent")]:
        rollout = machine.step(
            rollout, Seen(now, 0.0, "old", layout=layout, runs={"n0": Standing(state)})
        ).rollout
        stages.append((rollout.state, rollout.gate))
    assert stages[1:] == [("rolling", "soak"), ("rolling", "soak"), ("returning", "reports")]


def waves(layout):
    return [(wave.name, " ".join(wave.nodes)) for wave in layout.waves]


def test_the_canary_is_a_node_that_changes_and_can_answer():
    candidates = [Candidate("n0", absent=True), Candidate("n1", daemon=False), *TEN[2:]]
    layout = lay_out(Policy(), candidates, {"changed": ["n0", "n1", "n7"]})
    assert waves(layout) == [("canary", "n7"), ("50%", "n1 n2 n3 n4"), ("100%", "n0 n5 n6 n8 n9")]
    assert layout.notes == ["offline, paused or in noop at the start: n0"]


def test_a_canary_group_that_would_not_change_gets_a_second_canary():
    layout = lay_out(Policy("first"), [Candidate("c", canary=True), *TEN], {"changed": ["n4", "n5"]})
    assert waves(layout)[:2] == [("canary", "c"), ("canary", "n4")]
    assert "n4 is a second canary" in layout.notes[0]
    assert "has no node" in lay_out(Policy("first"), TEN, {}).problem


@pytest.mark.parametrize(
    "fields",
    [{"waves": ["50%", "10%"]}, {"waves": ["3"]}, {"soak": -1}, {"timeout": 0}, {"health_check": ""}],
)
def test_a_policy_that_cannot_work_is_refused(fields):
    with pytest.raises(TrueupError):
        Policy.from_wire(fields)


def test_what_going_back_left_in_place_is_listed():
    def run(changes):
        return Report(
            "a",
            "id",
            resources=[
                ResourceResult(Ref(*ref.split()), events=[Event("success", "", name) for name in names])
                for ref, names in changes.items()
            ],
        )

    common = {"File conf": ["content"], "Exec reload": ["returns"]}
    forward = run(common | {"User new": ["ensure"], "Package old": ["ensure"], "File same": []})
    back = run(common | {"Package old": []})
    assert [left[:2] for left in leftovers.gather([("a", [forward], [back])])] == [
        ("Exec[reload]", "this command ran"),
        ("Package[old]", "not changed back: ensure"),
        ("User[new]", "it was changed, and the previous commit does not manage it"),
    ]
