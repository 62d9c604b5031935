import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import LimitError, TrueupError, UnsupportedError
from trueup.puppet.file_cache import FileCache
from trueup.puppet.hiera.checks import check_config
from trueup.puppet.hiera.keys import bury, dig, split_key
from trueup.puppet.node import Node

CONFIG = """\
version: 5
hierarchy:
  - name: System
    path: "os/%{facts.os.family}.yaml"
  - name: Teams
    glob: "teams/*.yaml"
  - name: Json
    data_hash: json_data
    path: common.json
  - name: Common
    path: common.yaml
"""
DEBIAN = {"family": "Debian", "release": "13"}


def site_with(tmp_path, common, **options):
    return Site(tmp_path, {"hiera.yaml": CONFIG, "data/common.yaml": common}, **options)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"\n{text}\n\n".encode("utf-8-sig"),
    ],
    ids=["clean", "crlf", "bom"],
)
def test_files_as_people_save_them(tmp_path, save):
    files = {
        "hiera.yaml": CONFIG,
        "data/common.yaml": "---\nmotd: |\n  Grüße\n  café\n",
        "data/common.json": '{\n"ville": "Orléans"\n}\n',
        "data/teams/empty.yaml": "",
        "data/teams/comments.yaml": "---\n# nothing yet\n",
    }
    site = Site(tmp_path, {name: save(text) for name, text in files.items()})
    assert site.evaluate("[lookup(motd), lookup(ville)]") == ["Grüße\ncafé\n", "Orléans"]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("data/common.yaml", b"a: 1\nb: [\nc: }\n", 3),
        ("data/common.yaml", "a: 1\nb: café\n".encode("latin-1"), None),
        ("data/common.json", b'{\n"a": }', 2),
        ("hiera.yaml", b"version: 5\nhierarchy:\n  - name: A\n    pth: a.yaml\n", 4),
        ("hiera.yaml", b"version: 5\nhierarchy:\n  - name: A\n    paths: a.yaml\n", 4),
        ("hiera.yaml", b"# Ours\nversion: 6\n", 2),
        ("hiera.yaml", b"# Ours\nversion: '5'\n", 2),
    ],
)
def test_a_bad_file_is_named_by_lookups_and_by_validation(tmp_path, name, content, line):
    site = Site(tmp_path, {"hiera.yaml": CONFIG, name: content})
    with pytest.raises(TrueupError) as refusal:
        site.evaluate("lookup(a)")
    (problem,) = check_config(f"{tmp_path}/hiera.yaml", "environment")
    for place in (refusal.value.location, problem.location):
        assert place.file == f"{tmp_path}/{name}"
        assert line in (None, place.line)


def test_validation_reaches_the_files_of_every_node(tmp_path):
    Site(
        tmp_path,
        {"hiera.yaml": CONFIG, "data/os/RedHat.yaml": "a: 1\nlisten: ::1\n", "data/unused.yaml": "["},
    )
    assert [str(each.location) for each in check_config(f"{tmp_path}/hiera.yaml", "environment")] == [
        f"{tmp_path}/data/os/RedHat.yaml:2"
    ]


def test_a_hiera_3_back_end_is_refused_by_name(tmp_path):
    site = Site(
        tmp_path, {"global.yaml": ":backends:\n  - yaml\n  - redis\n"}, hiera_config=f"{tmp_path}/global.yaml"
    )
    with pytest.raises(UnsupportedError, match=r"global.yaml:3: .*'redis'"):
        site.evaluate("lookup(a)")


def test_the_record_holds_only_the_facts_and_files_that_were_used(tmp_path):
    site = site_with(tmp_path, "a: common")
    assert site.evaluate("lookup(a)", os=DEBIAN, uptime=1) == "common"
    record = site.last.record
    assert record.holds_for_node(Node("web1", {"os": {**DEBIAN, "release": "14"}, "uptime": 2}))
    assert not record.holds_for_node(Node("web1", {"os": {**DEBIAN, "family": "RedHat"}}))


@pytest.mark.parametrize("name", ["data/common.yaml", "data/os/Debian.yaml", "data/teams/new.yaml"])
def test_a_changed_or_new_file_is_noticed(tmp_path, name):
    site = site_with(tmp_path, "a: old")
    site.evaluate("lookup(a)", os=DEBIAN)
    record = site.last.record
    assert record.holds_for_files(FileCache())
    site.write({name: "a: new"})
    assert not record.holds_for_files(FileCache())
    assert site.evaluate("lookup(a)", os=DEBIAN) == "new"


def test_a_warm_disk_cache_needs_no_yaml_parser(tmp_path, monkeypatch):
    def fresh_process():
        return site_with(tmp_path / "site", "a: {b: [1, 2.5, ~]}", cache_dir=f"{tmp_path}/cache")

    first = fresh_process().evaluate("lookup(a)")
    monkeypatch.delattr(sys.modules["trueup.ruby.formats.yaml_load"], "load")
    assert fresh_process().evaluate("lookup(a)") == first == {"b": [1, 2.5, None]}


@pytest.mark.parametrize("expression", ["%{facts.role}", "%{::role}", "%{scope('facts')}"])
def test_a_fact_cannot_make_hiera_read_another_key(tmp_path, expression):
    site = site_with(tmp_path, f'motd: "{expression}"\npassword: hunter2')
    with pytest.raises(TrueupError, match="from a node"):
        site.evaluate("lookup(motd)", role="%{lookup('password')}")


def test_an_error_in_a_value_names_the_lookup_and_the_data(tmp_path):
    with pytest.raises(TrueupError) as refusal:
        site_with(tmp_path, 'a: 1\nb: "%{nope}"').evaluate("lookup(b)")
    assert "site.pp:1" in refusal.value.diagnostic.render()
    assert "common.yaml:2" in refusal.value.diagnostic.render()


def test_an_undefined_variable_is_empty_when_not_strict(tmp_path):
    site = site_with(tmp_path, 'a: "<%{nope}>"', strict="warning")
    assert site.evaluate("lookup(a)") == "<>"
    assert any("nope" in message.message for message in site.last.messages)


@pytest.mark.parametrize(
    "data",
    [
        "".join(f"k{n}: \"%{{lookup('k{n + 1}')}}\"\n" for n in range(100)),
        "k9: [x]\n" + "".join(f"k{n}: {[f'''%{{alias('k{n + 1}')}}'''] * 20}\n" for n in range(9)),
        "k9: &k9 [x]\n" + "".join(f"k{n}: &k{n} [{f'*k{n + 1}, ' * 20}]\n" for n in reversed(range(9))),
    ],
    ids=["deep lookups", "alias function bomb", "yaml alias bomb"],
)
def test_runaway_data_meets_a_limit(tmp_path, data):
    with pytest.raises(LimitError):
        site_with(tmp_path, data).evaluate("lookup(k0)")


@settings(max_examples=100)
@given(st.lists(st.integers(0, 5) | st.text("ab. 1'", min_size=1), max_size=4))
def test_quoted_segments_survive_splitting(path):
    key = ".".join(["root", *(str(each) if isinstance(each, int) else f'"{each}"' for each in path)])
    root, found = split_key(key)
    assert (root, list(found)) == ("root", path)
    assert dig(bury("value", found), found, key) == "value"


def test_a_misspelt_lookup_option_is_a_warning(tmp_path):
    site = Site(
        tmp_path, {"hiera.yaml": CONFIG, "data/common.yaml": "lookup_options: {a: {mrege: deep}}\na: 1"}
    )
    assert site.evaluate("lookup(a)") == 1
    (warning,) = site.last.messages
    assert "'mrege' is ignored" in warning.message


@pytest.mark.parametrize(
    ("data", "cause"),
    [("a:\n\tb: 1\n", "indented with a tab"), ("a:\xa01\nb: 2\n", "line 1 has a no-break space")],
)
def test_a_fault_that_an_editor_hides_is_named(tmp_path, data, cause):
    with pytest.raises(TrueupError, match=cause):
        site_with(tmp_path, data).evaluate("lookup('a')", os=DEBIAN)


def test_a_search_through_folders_follows_no_link(tmp_path):
    files = {
        "hiera.yaml": "version: 5\nhierarchy: [{name: All, glob: '**/*.yaml'}]",
        "data/teams/web.yaml": "a: [web]",
        "data/.old/web.yaml": "a: [hidden]",
        "retired/web.yaml": "a: [retired]",
    }
    site = Site(tmp_path, files)
    (tmp_path / "data/link").symlink_to("../retired")
    (tmp_path / "data/loop").symlink_to(".")
    assert site.evaluate("lookup(a, Array, unique)") == ["web"]
