"""Whatever the change, and however old a footprint is, skipping gives the verdict that compiling gives."""

import json
import random
from collections import Counter

import pytest

from tests.plan.versions import FLEETS, OPTIONS, lay_out
from trueup.model.diagnostics import TrueupError
from trueup.plan.comparison import Comparison
from trueup.plan.footprint import take_footprint
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.node import Node

ROLES = {
    "data": "notify { 'a': message => lookup('list', undef, 'unique', []) }",
    "erb": "file { '/erb': content => template('app/t.erb') }",
    "epp": "file { '/epp': content => epp('app/t.epp') }",
    "file": "notify { 'a': message => file('app/own', 'app/usual') }",
    "source": "file { '/s': source => ['puppet:///modules/app/own', 'puppet:///modules/app/usual'] }",
    "tree": "file { '/t': source => 'puppet:///modules/app', recurse => true, source_permissions => use }",
    "ruby": "notify { 'a': message => app::f() }",
    "listing": "notify { 'a': message => app::names(module_directory('app')) }",
    "class": "if defined('extra') { include extra }",
    "settings": "notify { 'a': message => [$settings::modulepath, $settings::config_version] }",
    "export": "@@host { 'h': comment => String(lookup('other', undef, undef, $os)) }",
}
HIERA = """
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: os, path: "os/%{facts.os}.yaml"}
  - {name: extra, glob: "extra/*/*.yaml"}
  - {name: common, path: common.yaml}
"""
FUNCTION = "Puppet::Functions.create_function(:'app::%s') do\n def %s(*given)\n %s\n end\nend"
APP = "modules/app"
START = {
    "manifests/site.pp": "",
    "hiera.yaml": HIERA,
    "data/common.yaml": "list: [0]",
    f"{APP}/templates/t.erb": "<%= @os %>",
    f"{APP}/templates/t.epp": "<%= $os %>",
    f"{APP}/files/usual": "usual",
    f"{APP}/files/tree/a": "a",
    f"{APP}/lib/puppet/functions/app/f.rb": FUNCTION % ("f", "f", "require 'app_x'; AppX::V"),
    f"{APP}/lib/puppet/functions/app/names.rb": FUNCTION
    % (
        "names",
        "names",
        "Dir.glob(given[0] + '/files/tree/*').map { |f| f[-3..] }",
    ),
    f"{APP}/lib/app_x.rb": "module AppX; V = 0; end",
    **{
        f"modules/role/manifests/r_{name}.pp": f"class role::r_{name} {{ {code} }}"
        for name, code in ROLES.items()
    },
}
DATA = ["list: [1]", "list: [2]", "other: 1", None]
EDITS = {
    "data/common.yaml": DATA,
    "data/nodes/data.yaml": DATA,
    "data/nodes/export.yaml": DATA,
    "data/os/b.yaml": DATA,
    "data/extra/x/y.yaml": DATA,
    "hiera.yaml": [HIERA, HIERA.replace("os/", "nodes/")],
    "manifests/more.pp": ["notify { 'more': }", "# nothing", None],
    "environment.conf": [
        "modulepath = site:modules",
        "config_version = /bin/true",
        "manifest = other.pp",
        None,
    ],
    "other.pp": ["notify { 'other': }", None],
    f"{APP}/templates/t.erb": ["<%= @os %>!", "<%= @facts['more'] %>", "<% raise 'no' %>"],
    f"{APP}/templates/t.epp": ["<%= $os %>!", "<%= $os %>", None],
    f"{APP}/files/own": ["own", "other", ["usual"], None],
    f"{APP}/files/usual": ["usual", "changed", None],
    f"{APP}/files/tree/a": ["a", ("a",), "b", ["../usual"]],
    f"{APP}/files/tree/new": ["new", None],
    f"{APP}/lib/app_x.rb": ["module AppX; V = 1; end", "module AppX; V = 2; end"],
    f"{APP}/lib/puppet/functions/app/f.rb": [
        FUNCTION % ("f", "f", "7"),
        START[f"{APP}/lib/puppet/functions/app/f.rb"],
    ],
    "modules/role/hiera.yaml": ["version: 5", None],
    "modules/extra/manifests/init.pp": ["class extra { notify { 'extra': } }", "class extra {}", None],
    "site/extra/manifests/init.pp": ["class extra { notify { 'site': } }", None],
    "site/app/files/usual": ["hides the other module", None],
    "README": ["a", "b"],
}


def edited(chance, files, count):
    paths = chance.sample(sorted(EDITS), count)
    return {
        path: content
        for path, content in (files | {p: chance.choice(EDITS[p]) for p in paths}).items()
        if content is not None
    }


def nodes(chance):
    facts = ({"os": chance.choice("aaab"), "more": chance.choice("aaab")} for _ in ROLES)
    return [Node(name, own, classes={f"role::r_{name}": {}}) for name, own in zip(ROLES, facts, strict=True)]


def footprint(compiler, node):
    try:
        result = compiler.compile(node, fleet=FLEETS[0])
    except TrueupError:
        return None
    return take_footprint(result.record, result.catalog, compiler.environment, compiler.options)


def check(tmp_path, options, chance, versions, counts):
    recorded, before, after = (
        lay_out(tmp_path / name, files) for name, files in zip("abc", versions, strict=True)
    )
    compiler, both = Compiler(recorded, options), Comparison(before, after, options)
    for then, now in zip(nodes(chance), nodes(chance), strict=True):
        quick = both.verdict(now, FLEETS, footprint(compiler, then))
        if not quick.compiles:
            thorough = both.verdict(now, FLEETS)
            assert thorough.outcome == "unaffected", json.dumps([now.name, thorough.to_wire()], indent=1)
        counts[quick.outcome if quick.compiles else f"skipped {now.name}"] += 1


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return OPTIONS._replace(cache_dir=str(tmp_path_factory.mktemp("parsed")))


def test_each_single_edit(tmp_path, options):
    chance, counts = random.Random(0), Counter()
    for path, contents in EDITS.items():
        for content in contents[:2]:
            check(tmp_path, options, chance, [START, START, START | {path: content}], counts)
    assert {f"skipped {name}" for name in ROLES} <= counts.keys()
    assert counts["changed"] > 30


def test_generated_changes_with_older_footprints(tmp_path, options):
    chance, counts = random.Random(1), Counter()
    for _ in range(40):
        recorded = edited(chance, START, 6)
        before = edited(chance, recorded, chance.randint(0, 1))
        check(
            tmp_path,
            options,
            chance,
            [recorded, before, edited(chance, before, chance.randint(1, 3))],
            counts,
        )
    assert sum(count for outcome, count in counts.items() if outcome.startswith("skipped")) > 60
    assert counts["changed"] > 20


@pytest.mark.parametrize("damage", [b"", b"not zlib", b"x\x9c\x8b\x8e\x05\x00\x01\x15\x00\xb9"])
def test_a_damaged_footprint_spares_nothing(tmp_path, options, damage):
    environment = lay_out(tmp_path / "a", START)
    assert Comparison(environment, environment, options).verdict(Node("a"), FLEETS, damage).compiles == 2
