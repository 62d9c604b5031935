"""When a connected node is woken, given what it would be served."""

import asyncio
from types import SimpleNamespace

import pytest

from trueup.model.presence import Presence
from trueup.server.presence import waker
from trueup.server.presence.lines import Line, Lines


class Fleet:
    """One node, and in place of the compiler, what it would be given."""

    def __init__(self):
        self.etag, self.digest, self.repeatable, self.compiles = "1", "p", True, 0
        self.lines = Lines(store=None)
        self.waker = waker.Waker(self.lines, previews=self, service=None)

    async def of(self, _name):
        self.compiles += 1
        return SimpleNamespace(etag=self.etag, delivery=self)

    async def plugins(self, _preview):
        return self.digest

    async def woken(self, catalog, *, running=False):
        """Opens a line, and says whether that is answered at once."""
        line = Line(SimpleNamespace(name="a"), Presence(running, catalog), lambda: True)
        self.lines.open(line)
        self.waker.arrived(line)
        await self.waker.work()
        await asyncio.sleep(0.001)  # timers fire in order, so this comes after an answer with no delay
        self.lines.close(line)
        return (await line.wait())["run"]


@pytest.fixture
def fleet(monkeypatch):
    monkeypatch.setattr(waker, "_FIRST_DELAY", 100)
    return Fleet()


def test_a_node_that_cannot_get_its_catalog_is_not_woken_in_a_loop(fleet):
    assert [asyncio.run(fleet.woken(None)) for _ in range(3)] == [True, False, False]
    fleet.etag = "2"
    assert asyncio.run(fleet.woken(None))


def test_renewing_a_line_costs_no_compile(fleet):
    assert not any(asyncio.run(fleet.woken("1")) for _ in range(3))
    assert fleet.compiles == 1


@pytest.mark.parametrize("change", [{"digest": "q"}, {"etag": "2", "repeatable": False}])
def test_a_change_during_a_run_wakes_the_node_afterwards_once(fleet, change):
    asyncio.run(fleet.woken("1"))
    vars(fleet).update(change)
    fleet.waker.code_changed()
    assert not asyncio.run(fleet.woken("1", running=True))
    assert [asyncio.run(fleet.woken("1")) for _ in range(2)] == [True, False]


def test_folders_are_followed_even_if_a_group_changed_before_any_agent_came(fleet):
    in_use = fleet.waker.in_use
    fleet.waker.code_changed()
    asyncio.run(fleet.woken("1"))
    assert in_use.is_set()
