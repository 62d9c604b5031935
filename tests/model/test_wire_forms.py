import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.model import report_wire, values
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import FormatError, Location
from trueup.model.files import FileMetadata
from trueup.model.refs import Ref
from trueup.model.report import Event, LogEntry, Report, ResourceResult
from trueup.model.values import Deferred, Rich, Sensitive

quick = settings(max_examples=60)
scalars = st.none() | st.booleans() | st.integers() | st.text() | st.binary()
any_value = st.recursive(
    scalars | st.builds(Rich, st.just("Regexp"), st.fixed_dictionaries({"__pvalue": st.text()})),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text() | st.integers() | st.just("__ptype"), inner, max_size=3)
        | st.builds(Sensitive, inner)
        | st.builds(Deferred, st.text(), st.lists(inner, max_size=2), st.just(False))
    ),
    max_leaves=8,
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=4,
)


def through_json(data):
    return json.loads(json.dumps(data))


def sample_catalog():
    motd = CatalogResource(
        Ref("File", "/etc/motd"),
        {"content": Sensitive("hunter2"), "mode": "0644"},
        ["file"],
        Location("site.pp", 3),
        secret_parameters=frozenset({"mode"}),
    )
    entry = FileMetadata(
        "/m/files/a", None, "file", 0, 0, 0o644, "sha256", "ab", source="puppet:///modules/m/a"
    )
    return Catalog(
        "web1",
        resources=[motd],
        edges=[(Ref("Class", "main"), motd.ref)],
        metadata={"/a": entry},
        recursive_metadata={"/b": {"puppet:///modules/m/b": [entry]}},
    )


def sample_report():
    event = Event("success", "changed", "mode", "0600", "0644", corrective=True, diff="-a\n+b\n", time=1.5)
    result = ResourceResult(
        Ref("File", "/a"), Location("a.pp", 1), ["Stage[main]"], ["file"], "posix", [event]
    )
    logs = [LogEntry("notice", "hello", time=2.0)]
    return Report(
        "web1", "id", time=1.0, completed=True, resources=[result], logs=logs, timings={"total": 1.0}
    )


@quick
@given(any_value)
def test_every_value_survives_the_wire(value):
    assert values.from_wire(through_json(values.to_wire(value))) == value


def test_a_secret_does_not_print():
    assert "hunter2" not in f"{Sensitive('hunter2')} {[Sensitive('hunter2')]!r} {sample_catalog()}"


def test_a_catalog_survives_the_wire():
    assert Catalog.from_wire(through_json(sample_catalog().to_wire(mark_secrets=True))) == sample_catalog()


def test_a_sensitive_parameter_travels_as_puppet_sends_it():
    resource = sample_catalog().to_wire()["resources"][0]
    assert resource["parameters"]["content"] == "hunter2"
    assert resource["sensitive_parameters"] == ["content"]
    assert "secret_parameters" not in resource


def test_a_report_survives_the_wire():
    assert report_wire.from_wire(through_json(report_wire.to_wire(sample_report()))) == sample_report()


def test_a_run_that_puppet_calls_failed_stays_failed():
    wire = report_wire.to_wire(sample_report()) | {"status": "failed"}
    assert report_wire.from_wire(wire).status == "failed"


@pytest.mark.parametrize(
    ("statuses", "completed", "code"),
    [
        ([], True, 0),
        (["success"], False, 1),
        (["success"], True, 2),
        (["noop"], True, 2),
        (["failure"], True, 4),
        (["success", "failure"], True, 6),
    ],
)
def test_detailed_exit_codes(statuses, completed, code):
    results = [ResourceResult(Ref("Exec", status), events=[Event(status, "")]) for status in statuses]
    assert Report("a", "id", completed=completed, resources=results).detailed_exit_code == code


def places(data):
    for key in range(len(data)) if isinstance(data, list) else data if isinstance(data, dict) else ():
        yield data, key
        yield from places(data[key])


@settings(max_examples=300)
@given(st.booleans(), st.integers(0, 10_000), any_json)
def test_a_damaged_document_is_read_or_refused_but_never_crashes(is_report, place, damage):
    wire = through_json(report_wire.to_wire(sample_report()) if is_report else sample_catalog().to_wire())
    everywhere = list(places(wire))
    holder, key = everywhere[place % len(everywhere)]
    holder[key] = damage
    try:
        read = report_wire.from_wire(wire) if is_report else Catalog.from_wire(wire)
    except FormatError:
        return
    assert isinstance(read, Report if is_report else Catalog)


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("file[/a[1]]", ("File", "/a[1]")),
        ("apache::vhost[A]", ("Apache::Vhost", "A")),
        ("Class[::apache::mod]", ("Class", "Apache::Mod")),
        ("Class[Main]", ("Class", "main")),
    ],
)
def test_references_have_one_spelling(text, ref):
    assert Ref.parse(text) == ref


def test_the_resources_that_a_stock_agent_leaves_out_of_its_report_still_count():
    wire = {**report_wire.to_wire(sample_report()), "resource_statuses": {}}
    assert report_wire.from_wire(wire).unlisted == len(sample_report().resources) > 0
