import json

import pytest

from tests.plan.versions import FLEETS, comparison, lay_out, verdict
from trueup.plan.code import Code
from trueup.plan.document import Change, Detail
from trueup.puppet.node import Node

SITE = "manifests/site.pp"
SERVICE = "service { 'nginx': ensure => running }"
EYAML = """
version: 5
hierarchy: [{name: s, lookup_key: eyaml_lookup_key, path: s.eyaml, options: {pkcs7_private_key: /no/key}}]
"""


def lines(found):
    return [str(change) for change in found.changes]


def test_resources_are_added_changed_and_dropped(tmp_path):
    found = verdict(
        tmp_path,
        "package { 'a': ensure => '1' } package { 'b': }",
        "package { 'a': ensure => '2' } package { 'c': ensure => absent }",
    )
    assert found.outcome == "changed"
    assert found.changes == [
        Change("Package[a]", "changed", (Detail("ensure", '"1"', '"2"'),)),
        Change("Package[c]", "added", (Detail("ensure", None, '"absent"'),)),
        Change("Package[b]", "unmanaged"),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("file { '/a': mode => '644' }", "\n\nfile { '/a': mode => '0644', tag => x }"),
        (
            "file { '/a': } file { '/b': }",
            "class c ($unused = 1) { file { '/b': } } include c file { '/a': }",
        ),
        ("file { '/a': content => \"x\\n\" }", "file { '/a': source => 'puppet:///modules/m/x' }"),
        (
            "notify { 'a': message => module_directory('m') }",
            "notify { 'a': message => module_directory('m') }",
        ),
    ],
)
def test_what_changes_nothing_on_the_node_is_no_change(tmp_path, before, after):
    found = verdict(tmp_path, {SITE: before, "modules/m/files/x": "x\n"}, after)
    assert (found.outcome, lines(found)) == ("unaffected", [])


def test_a_served_file_is_shown_with_what_it_restarts(tmp_path):
    site = f"""
      class config {{ file {{ '/etc/n': source => ['puppet:///modules/m/own', 'puppet:///modules/m/n'] }} }}
      class run {{ {SERVICE} service {{ 'off': ensure => stopped }} file {{ '/other': }} }}
      include config, run
      Class[config] ~> exec {{ '/bin/check': refreshonly => true }} ~> Class[run]
    """
    found = verdict(tmp_path, {SITE: site, "modules/m/files/n": "a\nb\n"}, {"modules/m/files/own": "a\nc\n"})
    assert lines(found) == [
        "File[/etc/n] changes",
        "Exec[/bin/check] is refreshed",
        "Service[nginx] restarts",
    ]
    assert found.changes[0].details == (Detail("content", diff="@@ -1,2 +1,2 @@\n a\n-b\n+c\n"),)


@pytest.mark.parametrize("attributes", ["backup => false", "mode => '0600', noop => true"])
def test_what_does_not_act_restarts_nothing(tmp_path, attributes):
    found = verdict(tmp_path, *(f"file {{ '/a': {each} }} ~> {SERVICE}" for each in ("", attributes)))
    assert lines(found) == ["File[/a] changes"]


def test_a_served_folder_is_compared_file_by_file(tmp_path):
    site = "file { '/d': source => 'puppet:///modules/m/d', recurse => true, ignore => '*.bak' }"
    before = {SITE: site, "modules/m/files/d/gone": "x", "modules/m/files/d/same": "x"}
    after = {"modules/m/files/d/gone": None, "modules/m/files/d/bin": b"\0\1", "modules/m/files/d/a.bak": "x"}
    (change,) = verdict(tmp_path, before, after).changes
    assert list(map(str, change.details)) == [
        "content of bin: 2 bytes with the SHA-256 b413f47d13ee",
        "content of gone: a file -> (not set)",
    ]


def test_fragments_are_shown_as_their_file(tmp_path):
    site = f"""
      concat_file {{ '/etc/c': }} ~> {SERVICE}
      concat_fragment {{ 'one': target => '/etc/c', content => "one\\n", order => '%d' }}
      concat_fragment {{ 'two': target => '/etc/c', source => 'puppet:///modules/m/two', order => '2' }}
      concat_fragment {{ 'end': target => '/etc/c', source => '/on/the/node', order => '9' }}
    """
    types = {
        f"modules/concat/lib/puppet/type/concat_{name}.rb": f"Puppet::Type.newtype(:concat_{name}) do\n"
        + "".join(f"newparam(:{each})\n" for each in ("name", "target", "content", "source", "order"))
        + "end"
        for name in ("file", "fragment")
    }
    found = verdict(tmp_path, {SITE: site % 1, "modules/m/files/two": "two\n", **types}, site % 3)
    assert lines(found) == ["File[/etc/c] changes", "Service[nginx] restarts"]
    assert found.changes[0].details[0].diff.endswith("+two\n one\n-two\n <the content of /on/the/node>\n")


def test_a_modules_type_is_refreshed_only_if_it_can_be(tmp_path):
    declaration = "Puppet::Type.newtype(:%s) do\n newparam(:id, namevar: true)\n %s\nend"
    files = {
        "modules/m/lib/puppet/type/live.rb": declaration % ("live", "def refresh; end"),
        "modules/m/lib/puppet/type/inert.rb": declaration % ("inert", ""),
    }
    site = (
        "live { 'a': id => 'b' } inert { 'a': } file { '/a': content => '%s', notify => [Live[b], Inert[a]] }"
    )
    assert lines(verdict(tmp_path, {SITE: site % 1, **files}, site % 2))[1:] == ["Live[a] is refreshed"]


def test_order_is_reported_where_a_dependency_decides_it(tmp_path):
    resources = f"{SERVICE} package {{ 'p': }} file {{ '/a': }}\n"
    found = verdict(
        tmp_path, resources + "Package[p] ~> Service[nginx]", resources + "File['/a'] -> Package[p]"
    )
    assert {(change.subject, str(detail)) for change in found.changes for detail in change.details} == {
        ("Service[nginx]", "no longer waits for: Package[p]"),
        ("Package[p]", "now waits for: File[/a]"),
        ("Package[p]", "no longer refreshes: Service[nginx]"),
    }


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("\ninclude missing", "manifests/site.pp:2:1: could not find class missing"),
        (
            "file { '/a': } -> file { '/b': } -> File['/a']",
            "manifests/site.pp:1:1: these resources depend on",
        ),
        ("service { 'a': ensure => sideways }", "manifests/site.pp:1:1: Service[a]: 'ensure' must be"),
    ],
)
def test_a_failure_has_its_file_and_line(tmp_path, code, problem):
    broken, mended = verdict(tmp_path, "", code), verdict(tmp_path, code, "")
    assert (broken.outcome, mended.outcome) == ("broken", "mended")
    assert broken.problem.startswith(problem)
    assert mended.problem == broken.problem
    assert verdict(tmp_path, code, code + " notify { 'a': }").outcome == "unknown"


def test_a_link_that_cannot_be_followed_hides_no_other_file_of_its_tree(tmp_path):
    files = {"d/a": "a", "d/near": ["../e"], "d/far": ["/only/on/nodes"], "e/b": "b"}
    code = Code(lay_out(tmp_path, {f"modules/m/files/{name}": each for name, each in files.items()}))
    assert [entry.relative_path for entry in code.followed("modules/m/d")] == [".", "a", "near", "near/b"]


def test_a_source_that_goes_missing_breaks_the_node(tmp_path):
    before = {SITE: "file { '/a': source => 'puppet:///modules/m/a' }", "modules/m/files/a": ""}
    found = verdict(tmp_path, before, {"modules/m/files/a": None})
    assert found.outcome == "broken"
    assert found.problem == "manifests/site.pp:1:1: File[/a]: there is no file at puppet:///modules/m/a"


def test_exports_are_compared(tmp_path):
    found = verdict(
        tmp_path, "@@host { 'a': ip => '192.0.2.1' } @@host { 'b': }", "@@host { 'a': ip => '::1' }"
    )
    assert lines(found) == ["exported Host[a] changes", "exported Host[b] is removed"]


@pytest.mark.parametrize(
    "code",
    [
        "file { '/a': content => Sensitive(\"%s\\n\") }",
        "file { '/a': content => \"%s\\n\", show_diff => false }",
        "file { '/a': content => \"%s\\n\", show_diff => no }",
        "user { 'a': password => '%s' }",
        "notify { 'a': message => Deferred('join', [[Sensitive('%s')]]) }",
        "exec { '/a': environment => ['A=1', Sensitive('B=%s')] }",
        "@@notify { 'a': message => {'k' => Sensitive('%s')} }",
        "class c ($s) { file { '/a': content => \"${s.unwrap}\\n\" } } class { 'c': s => Sensitive('%s') }",
        "class c ($s) { notify { $s.unwrap: message => [$s.unwrap] } } class { 'c': s => Sensitive('%s') }",
    ],
)
def test_a_secret_that_changes_is_a_change_and_is_not_shown(tmp_path, code):
    found = verdict(tmp_path, code % "hunter2", code % "hunter3")
    assert found.outcome == "changed"
    assert "hunter" not in json.dumps([change.to_wire() for change in found.changes])


@pytest.mark.parametrize(
    "code",
    [
        "setting { 'a': value => '%s', show_diff => false }",
        "concat_file { '/a': format => json, show_diff => false }"
        " concat_fragment { 'a': target => '/a', content => 'no JSON: %s' }",
    ],
)
def test_show_diff_also_hides_a_modules_setting_and_fragments_that_cannot_be_joined(tmp_path, code):
    types = {
        "setting": ("value", "show_diff"),
        "concat_file": ("format", "show_diff"),
        "concat_fragment": ("target", "content"),
    }
    module = {
        f"modules/m/lib/puppet/type/{name}.rb": (
            f"Puppet::Type.newtype(:{name}) {{ newparam(:name); newparam(:{one}); newparam(:{other}) }}"
        )
        for name, (one, other) in types.items()
    }
    found = verdict(tmp_path, {SITE: code % "hunter2", **module}, code % "hunter3")
    assert found.outcome == "changed", found.problem
    assert "hunter" not in json.dumps([change.to_wire() for change in found.changes])


def test_an_encrypted_value_is_compared_without_its_key(tmp_path):
    site = "file { '/a': content => \"user=%s\\npassword=${lookup('p')}\\n\" }"
    before = {SITE: site % "a", "hiera.yaml": EYAML, "data/s.eyaml": "p: ENC[PKCS7,AAAABBBB]"}
    assert (
        verdict(tmp_path, before, {"data/s.eyaml": "p: >\n  ENC[PKCS7,AAAA\n  BBBB]"}).outcome == "unaffected"
    )
    (change,) = verdict(tmp_path, before, site % "b").changes
    assert change.details[0].diff == "@@ -1,2 +1,2 @@\n-user=a\n+user=b\n password=[redacted]\n"
    (change,) = verdict(tmp_path, before, {"data/s.eyaml": "p: ENC[PKCS7,CCCC]"}).changes
    assert change.details[0].diff.endswith("-password=[redacted]\n+password=[redacted]\n")


def test_a_modules_type_shows_no_encrypted_value(tmp_path):
    before = {
        SITE: "login { 'a': word => lookup('p'), url => \"db://a:${lookup('p')}@b\" }",
        "modules/m/lib/puppet/type/login.rb": (
            "Puppet::Type.newtype(:login) { newparam(:name); newparam(:word); newparam(:url) }"
        ),
        "hiera.yaml": EYAML,
        "data/s.eyaml": "p: ENC[PKCS7,AAAABBBB]",
    }
    (change,) = verdict(tmp_path, before, {"data/s.eyaml": "p: ENC[PKCS7,CCCC]"}).changes
    assert change.details == (
        Detail("word", '"[redacted]"', "[redacted], another value"),
        Detail("url", '"db://a:[redacted]@b"', "[redacted], another value"),
    )


RUBY_TYPE = """
Puppet::Type.newtype(:login) do
  newparam(:name)
  newproperty(:pin) do
    sensitive true
  end
  newparam(:shell) { sensitive false }
  newparam(:admin_password)
  newparam(:secret)
end
"""
PYTHON_TYPE = """
from trueup.api import Namevar, Parameter, Property, Resource, Text

class Login(Resource):
    type_name = "login"
    name = Namevar(Text, "Whose.")
    pin = Property(Text, "Four digits.", secret=True)
    shell = Parameter(Text, "Its path.")
    admin_password = Parameter(Text, "For the server.")
"""


@pytest.mark.parametrize("exported", ["", "@@"])
@pytest.mark.parametrize(
    "files",
    [{"puppet/type/login.rb": RUBY_TYPE}, {"trueup/types/login.py": PYTHON_TYPE}],
    ids=["ruby", "python"],
)
def test_what_a_modules_type_keeps_secret_is_not_shown(tmp_path, files, exported):
    site = exported + "login { 'a': pin => '%(it)s', shell => '%(it)s', admin_password => '%(it)s' }"
    before = {SITE: site % {"it": "old"}} | {f"modules/m/lib/{path}": text for path, text in files.items()}
    (change,) = verdict(tmp_path, before, site % {"it": "new"}).changes
    assert change.details == (
        Detail("pin", "[redacted]", "[redacted], another value"),
        Detail("shell", '"old"', '"new"'),
        Detail("admin_password", "[redacted]", "[redacted], another value"),
    )


def test_a_resource_that_calls_itself_secret_shows_no_value(tmp_path):
    site = "login { 'a': shell => '%s', secret => true }"
    before = {SITE: site % "old", "modules/m/lib/puppet/type/login.rb": RUBY_TYPE}
    (change,) = verdict(tmp_path, before, site % "new").changes
    assert change.details == (Detail("shell", "[redacted]", "[redacted], another value"),)


def test_plugins_are_compared(tmp_path):
    before = {
        SITE: "",
        "modules/m/lib/facter/a.rb": "1\n",
        "modules/m/facts.d/b": "",
        "modules/m/lib/c.rb": "",
    }
    after = {"modules/m/lib/facter/a.rb": "2\n", "modules/m/facts.d/b": ("",), "modules/m/lib/c.rb": None}
    both = comparison(tmp_path, before, after)
    assert both.verdict(Node("a"), FLEETS).outcome == "unaffected"
    assert list(map(str, both.plugin_changes())) == [
        "facts.d/b changes",
        "lib/c.rb is removed",
        "lib/facter/a.rb changes",
    ]


def test_a_compile_that_reads_the_clock_is_noted(tmp_path):
    code = "notify { 'a': message => String(Timestamp()) }"
    assert "read the clock" in verdict(tmp_path, code, code).notes[0]
