"""The link and the courier, against a connection that answers as the test says."""

import queue
from types import SimpleNamespace

from tools.testbed import wait_until
from trueup.agent import courier, link
from trueup.agent.connection import Reply, ServerError
from trueup.agent.spool import Spool
from trueup.agent.state import AgentState
from trueup.model.presence import Presence
from trueup.model.report import Report

FOR_EVER = 1e6


def answering(request):
    return lambda: SimpleNamespace(request=request, close=list, abort=list, speaks_trueup=False)


def test_a_line_that_is_ended_at_once_is_not_reopened_at_once(monkeypatch):
    """As happens to two clones with one certificate."""
    happenings = queue.Queue()

    def request(*_):
        happenings.put("asked")
        return Reply(200, None, b'{"run": false}')

    def delay(*_):
        happenings.put("waits")
        return FOR_EVER

    monkeypatch.setattr(link, "random", SimpleNamespace(uniform=delay))
    link.Link("a", answering(request), list, list).tell(Presence())
    assert [happenings.get(timeout=60) for _ in range(2)] == ["asked", "waits"]


def test_a_report_that_no_server_takes_goes_to_the_spool(monkeypatch, tmp_path):
    def request(*_):
        raise ServerError("down")

    monkeypatch.setattr(courier, "random", SimpleNamespace(uniform=lambda *_: FOR_EVER))
    state = AgentState(str(tmp_path))
    courier.Courier("a", Spool(state, print), answering(request)).send(Report("a", "1"))
    wait_until(lambda: state.names("spool"), "the report")
