import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ansible.comparison import CASES
from trueup.ansible.connection import connection_of
from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.words import split_arguments
from trueup.model.diagnostics import TrueupError
from trueup.model.target import Become


@pytest.mark.parametrize(
    ("pattern", "hosts"),
    [
        ("site", "web1 web2 web3 db1"),
        ("db:web[0]", "db1 web1"),
        ("web[1:]", "web2 web3"),
        ("web[-1]", "web3"),
        ("!web2,&web", "web1 web3"),
        ("*1", "web1 db1"),
        ("~web[12]", "web1 web2"),
        ("nothing", ""),
    ],
)
def test_patterns(pattern, hosts):
    assert load_inventory([str(CASES / "hosts.ini")]).select(pattern) == hosts.split()


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("web, ! db", "needs them between all its terms"),
        ("web:!web1,db", "needs them between all its terms"),
        ("web:! db", "a name must follow '!' directly"),
        ("all:!web[9]", "there is no host web.9. to leave out"),
        ("web[-2:]", "cannot begin below 0"),
    ],
)
def test_a_pattern_that_would_select_more_than_in_ansible_is_refused(pattern, message):
    with pytest.raises(TrueupError, match=message):
        load_inventory([str(CASES / "hosts.ini")]).select(pattern)


@pytest.mark.parametrize(
    ("limit", "hosts"),
    [
        ("db", "db"),
        ("!db", "a db"),
        ("&db", "b"),
        ("db[0]", "b"),
        ("~(?:a|b)$,fe80::1", "a b"),
        ("@some", "a"),
    ],
)
def test_limits_with_a_host_named_like_a_group(project, limit, hosts):
    project.write("some", "a\r\n\r\n# not b\r\n")
    inventory = load_inventory([str(project.write("hosts", "a\ndb\n[db]\nb"))])
    assert inventory.select("all", limit) == hosts.split()


def test_all_formats_say_the_same(project):
    listing = {"web": ["a01"], "site": {"children": ["web"], "vars": {"ansible_user": "{{ 'ann' }}"}}}
    listing["_meta"] = {"hostvars": {"a01": {"ansible_port": 2222}}}
    project.write("program", f"#!/bin/sh\ncat <<'END'\n{json.dumps(listing)}\nEND\n").chmod(0o755)
    project.write(
        "ini",
        b"\xef\xbb\xbf[web]\r\na[01:01]:2222\r\n[site:children]\r\nweb\r\n[site:vars]\r\nansible_user=ann",
    )
    project.write("a.yml", "site: {vars: {ansible_user: ann}, children: {web: {hosts: {'a01:2222': }}}}")
    for source in ("program", "ini", "a.yml"):
        inventory = load_inventory([source])
        assert inventory.select("site") == ["a01"]
        connection = connection_of(inventory, "a01", {"remote_user": "bob", "become": True})
        assert (connection.user, connection.port, connection.become) == ("ann", 2222, Become("root"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb novalue", "hosts:2: a variable is written NAME=VALUE"),
        ("[a:vars]\nx=1", "hosts:1: the group 'a' has no section"),
        ("[a:children]\nb\n[b:children]\na", "hosts:4: the group 'a' would contain itself"),
        ("a[1:999999999]", "more than 100,000 hosts"),
        ("plugin: aws_ec2", "the inventory plugin aws_ec2 is not supported"),
    ],
)
def test_a_faulty_inventory_is_refused_with_its_line(project, text, message):
    with pytest.raises(TrueupError, match=message):
        load_inventory([str(project.write("hosts", text))])


@settings(max_examples=60)
@given(st.dictionaries(st.text("abc", min_size=1), st.text("ab ='\n")))
def test_quoted_arguments_come_back_whole(values):
    line = " ".join(f'{name}="{value}"' for name, value in values.items())
    assert split_arguments(line) == (values, "")
