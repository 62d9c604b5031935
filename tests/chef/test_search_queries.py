import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.chef.search.documents import node_fields
from trueup.chef.search.query import parse
from trueup.model.diagnostics import FormatError, LimitError

NODES = [
    {
        "name": "web1",
        "chef_environment": "live",
        "run_list": ["role[web]", "recipe[ntp::client]"],
        "default": {"app": {"port": 80, "tls": False}},
        "override": {"app": {"port": 443}},
        "automatic": {"network": {"eth0": {"addresses": {"10.0.0.1": {"family": "inet"}}}}},
    },
    {"name": "web2", "run_list": ["role[web]"], "normal": {"tags": ["a b", "x*y"], "app": {"port": 80}}},
    {
        "name": "db-1",
        "chef_environment": "live",
        "run_list": ["role[db]"],
        "normal": {"app": {"name": "web9"}},
    },
]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("*:*", "web1 web2 db-1"),
        ("role:web AND chef_environment:live", "web1"),
        ("role:web && !name:web1", "web2"),
        ("role:web NOT name:web1", "web2"),
        ("role:web -name:web1", "web2"),
        ("NOT role:web", "db-1"),
        ("NOT role:web OR name:web2", "web2 db-1"),
        ("name:web2 OR role:db AND chef_environment:live", "web2 db-1"),
        ("(name:web2 OR role:db) AND chef_environment:live", "db-1"),
        ("name:web2 name:db-1", "web2 db-1"),
        ("name:(web1 OR db*)", "web1 db-1"),
        ("name:web?", "web1 web2"),
        ("name:WEB1", ""),
        (r"recipe:ntp\:\:client", "web1"),
        (r"run_list:role\[db\]", "db-1"),
        ('recipe:"ntp::client"', "web1"),
        ('tags:"a b"', "web2"),
        (r"tags:x\*y", "web2"),
        (r"tags:a\*", ""),
        ("app_port:80", "web2"),
        ("port:443 AND tls:false", "web1"),
        ("app:tls", "web1"),
        ("addresses:10.0.0.*", "web1"),
        ("network_*_family:inet", "web1"),
        ("tags:*", "web2"),
        ("name:[db-1 TO web1]", "web1 db-1"),
        ("name:{db-1 TO *}", "web1 web2"),
    ],
)
def test_a_query_finds(query, names):
    assert [node["name"] for node in NODES if parse(query).matches(node_fields(node))] == names.split()


@pytest.mark.parametrize(
    "query", ["web", "role:", "a:b AND", "(a:b", "a:b)", "a:b::c", 'a:"b', "a:b~2", "a:[1 2]"]
)
def test_a_wrong_query_is_refused(query):
    with pytest.raises(FormatError, match="should be"):
        parse(query)


@pytest.mark.parametrize("query", ["(" * 100 + "a:b" + ")" * 100, "a:b " * 5000])
def test_a_query_has_limits(query):
    with pytest.raises(LimitError):
        parse(query)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'()[]{}:"\\*?+-! ', " AND ", " OR ", "NOT ", " TO ", "name", "name:w*"])))
def test_any_text_is_a_query_or_is_refused(pieces):
    with contextlib.suppress(FormatError):
        assert parse("".join(pieces)).matches(node_fields(NODES[0])) in (True, False)
