"""Whatever a node sends as facts or a report is refused, or else stored so that every query can read it."""

import copy
import json
import random
import time
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools import invented_site
from tools.server_rig import report_document
from trueup.model.diagnostics import TrueupError
from trueup.model.report import LogEntry
from trueup.server.facts import Facts
from trueup.server.layout import Layout
from trueup.server.query.answers import answer_code
from trueup.server.reports.intake import _prepare
from trueup.server.store import fact_index, nodes, reports
from trueup.server.store.database import Database, Storage
from trueup.server.store.nodes import CheckIn

RESULTS = [invented_site.drift(random.Random(0), 1e9), invented_site.failure(1e9)[0]]
REPORT = report_document(
    "web",
    transaction_uuid="a",
    time=1e9,
    resources=RESULTS,
    logs=[LogEntry("err", "m")],
    timings={"total": 1},
)
CATALOG_WITH_A_SECRET = {
    "resources": [
        {
            "type": RESULTS[0].ref.type,
            "title": RESULTS[0].ref.title,
            "parameters": {"content": "hunter2"},
            "secret_parameters": ["content"],
        }
    ]
}

texts = st.sampled_from(["", "a", "a.b", "trusted", "\0", "\ud800", "é\r\n", "9999-12-31T23:59:59-23:59"])
numbers = st.sampled_from([-1, 0, 1.5, 1e308, 2**31, 2**63, 10**400])
values = st.recursive(
    st.one_of(st.none(), st.booleans(), numbers, texts),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


def places(document):
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document)):
            yield document, key
            yield from places(document[key])


@pytest.fixture(scope="module")
def transaction(tmp_path_factory):
    layout = Layout(str(tmp_path_factory.mktemp("intake")))
    layout.create()
    with closing(Database(Storage.find(layout))) as database, database.writing() as opened:
        yield opened


def query_all(transaction, *entities):
    for entity in entities:
        json.dumps(answer_code(transaction, f"{entity} {{}}"), allow_nan=False)


@given(st.dictionaries(texts, values, max_size=3))
def test_facts_come_back_as_they_were_sent(transaction, sent):
    facts = Facts.parse("web", json.dumps({"name": "web", "values": sent}).encode())
    nodes.record_check_ins(transaction, [CheckIn("web", time.time(), facts.document, {})])
    fact_index.update(transaction, ["web"])
    assert json.dumps(nodes.facts(transaction, "web")) == json.dumps(sent | {"clientcert": "web"})
    query_all(transaction, "factsets", "fact_paths")


@given(st.integers(0, len(list(places(REPORT))) - 1), st.lists(values, max_size=1), st.booleans())
def test_a_report_with_one_value_changed_or_missing(transaction, place, replacement, is_redacted):
    report, record = copy.deepcopy(REPORT), None
    holder, key = list(places(report))[place]
    if replacement:
        holder[key] = replacement[0]
    else:
        del holder[key]
    with suppress(TrueupError):
        record = _prepare("web", json.dumps(report).encode(), None if is_redacted else CATALOG_WITH_A_SECRET)
    if record:
        nodes.erase_history(transaction, "web")
        assert list(reports.add(transaction, [record])) == [record.summary.id]
        query_all(transaction, "reports", "events")
