"""Classic types and providers. A `note` is a file in the host's folder."""

import json
import os

import pytest

from trueup.cli.main import main
from trueup.puppet.options import CompileOptions
from trueup.puppet.validation.validator import validate

NOTE = """
  @doc = 'A short text.'
  ensurable
  newparam(:name) { validate { |name| raise ArgumentError, 'no slashes' if name.include?('/') } }
  newproperty(:text) { desc 'What it says.'; munge(&:strip) }
"""
FILES = """
  def self.instances = Dir.children('HOST').map { |name| new(name: name) }
  def path = "HOST/#{name}"
  def exists? = File.exist?(path)
  def create = File.write(path, resource[:text])
  def destroy = File.delete(path)
  def text = File.read(path)
  def text=(text)
    File.open(path, 'w') { |file| text.each_char { |each| file << each } }
  end
"""


def notes(site, type_body="", provider_body=""):
    site.type("note", NOTE + type_body)
    site.provider("note", "files", FILES + provider_body)


def test_a_resource_is_created_changed_and_removed(site):
    notes(site)
    assert site.converge("note { 'a': text => ' one ' }") == ["Note[a]: created"]
    assert site.converge("note { 'a': text => 'two' }") == ["Note[a]: text changed 'one' to 'two'"]
    assert site.files() == {"a": "two"}
    assert site.converge("note { 'a': ensure => absent, text => 'x' }") == ["Note[a]: removed"]
    assert site.files() == {}


def test_noop_holds_changes_back_and_drift_is_corrective(site):
    notes(site)
    site.converge("note { 'a': text => 'one' }")
    (site.host / "a").write_text("drifted")
    assert site.apply("note { 'a': text => 'one' }", noop=True) == [
        "Note[a]: text changed 'drifted' to 'one' (noop)"
    ]
    assert site.files() == {"a": "drifted"}
    site.apply("note { 'a': text => 'one' }")
    assert [event.corrective for result in site.report.resources for event in result.events] == [True]


@pytest.mark.parametrize(
    ("type_body", "code", "complaint"),
    [
        ("", "note { 'b/c': }", "'name' is not valid: no slashes"),
        ("", "note { 'b': ensure => maybe }", "is not one of present, absent"),
        ("validate { fail 'needs text' unless self[:text] }", "note { 'b': }", "needs text"),
        ("def pre_run_check = catalog.resource(:note, 'z') || fail('needs z')", "", "needs z"),
    ],
)
def test_an_invalid_resource_stops_the_run_before_any_change(site, type_body, code, complaint):
    notes(site, type_body)
    site.apply(f"note {{ 'a': text => 'x' }} {code}")
    assert complaint in site.logged("err")[0]
    assert site.files() == {}


def test_defaults_array_matching_and_insync(site):
    site.type(
        "tally",
        """
        newparam(:name)
        newparam(:loose, boolean: true, parent: Puppet::Parameter::Boolean) do
          defaultto { resource[:name] == 'b' }
        end
        newproperty(:any) { def retrieve = 'y'; def sync = nil }
        newproperty(:all, array_matching: :all) do
          def retrieve = %w[x y]
          def insync?(current) = resource.loose? ? current.sort == should.sort : super
          def sync = nil
        end
        """,
    )
    assert site.apply("tally { ['a', 'b']: any => [x, y], all => [y, x] }") == [
        "Tally[a]: all changed ['x', 'y'] to ['y', 'x']"
    ]


def test_a_value_may_have_its_own_action_and_words(site):
    site.type(
        "lamp",
        """
        newparam(:name)
        newproperty(:state) do
          newvalue(:lit) { File.write('HOST/lamp', 'lit') }
          aliasvalue(:bright, :lit)
          def retrieve = File.exist?('HOST/lamp') ? :lit : :dark
          def change_to_s(*) = 'switched on'
        end
        """,
    )
    assert site.converge("lamp { 'a': state => bright }") == ["Lamp[a]: switched on"]


def test_prefetch_runs_once_and_flush_after_each_changed_resource(site):
    site.type("pair", "ensurable; newparam(:name); newproperty(:left); newproperty(:right)")
    site.provider(
        "pair",
        "store",
        """
        mk_resource_methods
        def self.prefetch(resources)
          notice "prefetch #{resources.keys.join}"
          resources['a'].provider = new(name: 'a', ensure: :present, left: '1', right: '2')
          resources['b'].provider = new(name: 'b', ensure: :present, left: '0', right: '0')
        end
        def self.post_resource_eval = notice('done')
        def exists? = @property_hash[:ensure] == :present
        def flush = notice("flush #{name} #{left}#{right}")
        """,
    )
    assert len(site.apply("pair { ['a', 'b']: left => '1', right => '2' }")) == 2
    said = [message for message in site.logged("notice") if "changed" not in message]
    assert said == ["prefetch ab", "flush b 12", "done"]


def test_a_failed_prefetch_fails_its_resources_rather_than_take_them_for_absent(site):
    notes(site, provider_body="def self.prefetch(_) = raise('store is down')")
    site.apply("note { ['a', 'b']: text => 'x' }")
    assert ["store is down" in failure for failure in site.failures] == [True, True]
    assert site.files() == {}


def test_one_property_may_fail_while_the_others_change(site):
    notes(site, "newproperty(:mood) { def retrieve = 'sad'; def sync = raise('cannot cheer up') }")
    (site.host / "a").write_text("one")
    site.apply("note { 'a': text => 'two', mood => 'glad' }")
    assert site.files() == {"a": "two"}
    assert site.failures[0].endswith("note.rb:7: cannot cheer up")


def test_automatic_relationships_and_refresh(site):
    notes(
        site,
        """
        autorequire(:file) { 'HOST/needed' }
        autorequire(:no_such_type) { raise }
        autosubscribe(:note) { catalog.resources.select { |r| r.type == :note && r[:text] == 'source' } }
        def refresh = File.write("HOST/#{name}.refreshed", File.read('HOST/needed'))
        """,
    )
    site.converge(
        "note { 'a': text => 'x'; 'b': text => 'source' } file { 'HOST/needed': content => 'here' }"
    )
    assert site.files() == {"a": "x", "b": "source", "needed": "here", "a.refreshed": "here"}


@pytest.mark.parametrize("hook", ["generate", "eval_generate"])
def test_a_resource_may_generate_built_in_and_ruby_ones(site, hook):
    notes(site)
    site.type(
        "bundle",
        f"""
        newparam(:name)
        def {hook}
          [Puppet::Type.type(:file).new(path: 'HOST/f', content: name, ensure: :file),
           Puppet::Type.type(:note).new(name: 'n', text: name),
           Puppet::Type.type(:note).new(name: 'taken', text: name)]
        end
        """,
    )
    site.converge("bundle { 'made': } note { 'taken': text => 'declared' }")
    assert site.files() == {"f": "made", "n": "made", "taken": "declared"}


def test_a_resource_may_read_and_amend_a_built_in_one(site):
    site.type(
        "filler",
        """
        newparam(:name)
        newproperty(:word) do
          def retrieve
            file = resource.catalog.resource('File[target]')
            seen = [file[:mode], file[:ensure].inspect, resource[:before].first.title]
            file[:content] = [should, *seen].join(' ')
            should
          end
        end
        """,
    )
    site.converge(
        "file { 'HOST/first': content => '' } filler { 'a': word => 'filled', before => File['target'] }"
        "file { 'target': ensure => file, path => 'HOST/t', mode => '0600', content => 'empty' }"
    )
    assert site.files()["t"] == "filled 0600 :file target"


def test_unmanaged_resources_are_purged(site):
    notes(site)
    (site.host / "stray").write_text("x")
    site.converge("note { 'mine': name => 'a', text => 'x' } resources { 'note': purge => true }")
    assert site.files() == {"a": "x"}


def test_the_default_provider_is_the_most_specific_suitable_one(site):
    notes(site)
    parent = "{ parent: :files }"
    site.provider(
        "note", "unfit", "defaultfor kernel: :linux, is_virtual: [true, false]; commands x: 'nowhere'", parent
    )
    site.provider("note", "fit", "defaultfor kernel: /lin/; confine feature: :posix, true: -> { 1 }", parent)
    site.provider("note", "other", "defaultfor kernel: :aix", "{ parent: :fit }")
    site.converge("note { 'a': text => 'x' }")
    assert [each.provider for each in site.report.resources] == ["fit"]
    site.apply("note { 'a': text => 'x', provider => unfit }")
    assert "unfit: the command nowhere is missing" in site.failures[0]


def test_a_resource_waits_for_the_command_that_its_provider_needs(site):
    notes(
        site, provider_body="commands tool: 'HOST/tool'; def create = File.write(path, tool('-n', ['a', 1]))"
    )
    site.converge(
        "note { 'n': ensure => present }file { 'HOST/tool': content => '#!/bin/sh\necho $*', mode => '0755' }"
    )
    assert site.files()["n"] == "a 1"


def test_a_provider_may_inherit_from_that_of_another_type(site):
    notes(site)
    site.type("memo", NOTE)
    site.provider(
        "memo", "x", 'def path = "#{super}.memo"', "{ parent: Puppet::Type.type(:note).provider(:files) }"
    )
    site.converge("memo { 'a': text => 'x' }")
    assert site.files() == {"a.memo": "x"}


def test_an_attribute_whose_feature_the_provider_lacks_is_named(site):
    notes(site, "feature :colours, '', methods: [:paint]; newproperty(:colour, required_features: :colours)")
    site.converge("note { 'a': text => 'x', colour => red }")
    assert site.logged("warning") == ["the provider files does not support 'colour', so it is ignored"]


def test_a_provider_that_cannot_be_loaded_costs_only_its_own_resources(site):
    notes(site)
    site.provider("note", "broken", "require 'some_gem'")
    site.apply("note { 'a': text => 'x'; 'b': text => 'x', provider => broken }")
    assert site.files() == {"a": "x"}
    assert "broken.rb:2: cannot load such file -- some_gem" in site.failures[0]


def test_composite_namevars_come_from_the_title_and_must_be_unique(site):
    site.type(
        "grant",
        """
        newparam(:user, namevar: true)
        newparam(:table, namevar: true)
        def self.title_patterns = [[/^(\\w+)@(\\w+)$/, [[:user], [:table, :upcase.to_proc]]], [/.*/, []]]
        newproperty(:on) { def retrieve = nil; def sync = notice(resource.uniqueness_key.join(' ')) }
        """,
    )
    site.apply("grant { 'al@t': on => yes; 'other': user => al, table => u, require => Grant['al@t'] }")
    assert "T al" in site.logged("notice")


def test_a_deferred_value_may_come_from_a_ruby_function(site):
    notes(site, "validate { fail 'needs text' unless self[:text] }")
    site.add(
        "lib/puppet/functions/demo/twice.rb",
        "Puppet::Functions.create_function(:'demo::twice') { def twice(x) = x * 2 }",
    )
    site.converge("note { 'a': text => Deferred('demo::twice', ['ab']) }")
    assert site.files() == {"a": "abab"}


@pytest.mark.parametrize(
    ("type_body", "provider_body", "value"),
    [
        ("", "", "Sensitive('hunter2')"),
        ("", "def text=(text); execute(['sh', '-c', 'echo $0; exit 1', text]); end", "Sensitive('hunter2')"),
        ("", "def text=(text); execute(['nowhere', text.reverse]); end", "Sensitive('2retnuh')"),
        ("", "def text=(text); warning(text); puts text; raise text; end", "Sensitive('hunter2')"),
        ("propertybyname(:text).validate { |text| fail text.reverse }", "", "Sensitive('2retnuh')"),
        ("propertybyname(:text).sensitive true", "", "'hunter2'"),
        ("propertybyname(:text).class_eval { def change_to_s(*) = 'rotated' }", "", "'hunter2'"),
        (
            "propertybyname(:text).class_eval { def is_to_s(_) = 'old'; def should_to_s(_) = 'new' }",
            "",
            "'hunter2'",
        ),
    ],
)
def test_secrets_reach_no_output(site, type_body, provider_body, value):
    notes(site, type_body, provider_body)
    (site.host / "a").write_text("hunter1")
    site.apply(f"note {{ 'a': text => {value} }}")
    assert site.report.status != "unchanged"
    assert "hunter" not in site.everything_said()


@pytest.mark.parametrize(
    "deed",
    [
        "File.write('HOST/new', 'made')",
        "File.write('HOST/kept', 'more', mode: 'a')",
        "File.delete('HOST/kept')",
        "FileUtils.mv('HOST/kept', Dir.mktmpdir)",
        "File.symlink('HOST/kept', link = Dir.mktmpdir + '/link'); File.write(link, 'lost', mode: 'a')",
    ],
)
def test_no_file_may_be_changed_while_reading(site, deed):
    notes(site, provider_body=f"def exists?; {deed}; end")
    (site.host / "kept").write_text("whole")
    site.apply("note { 'a': ensure => present }", noop=True)
    assert "may not change files while the host is only being read" in site.failures[0]
    assert site.files() == {"kept": "whole"}


def test_tidying_up_while_reading_is_put_off_and_held_back_by_noop(site):
    tidy = "File.write(path, 'tidy'); File.chmod(0o600, path); File.read(path) == 'untidy'"
    notes(site, provider_body=f"def exists?; {tidy}; end")
    file = site.host / "a"
    file.write_text("untidy")
    file.chmod(0o644)
    assert site.apply("note { 'a': ensure => present }", noop=True) == []
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("untidy", 0o644)
    assert site.apply("note { 'a': ensure => present }") == []
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("tidy", 0o600)


def test_temporary_files_may_be_used_while_reading(site):
    notes(
        site,
        provider_body="def exists? = Tempfile.create { |f| f << 'x'; execute(['cat', f.path]) == 'x' }",
    )
    assert site.apply("note { 'a': ensure => present }", noop=True) == []


def test_a_file_is_replaced_whole_with_its_mode_and_a_backup(site):
    notes(site)
    file = site.host / "a"
    file.write_text("old")
    file.chmod(0o640)
    with file.open() as earlier:
        site.apply("note { 'a': text => 'new' }")
        assert earlier.read() == "old"
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o640)
    assert site.report.resources[0].kept


def test_commands_see_what_was_written_to_a_file_that_is_still_open(site):
    create = "File.open(path, 'w', 0o600) { |f| f << 'a'; f << `cat #{path}`; f.chmod(0o640); f << 'b' }"
    notes(site, provider_body=f"def create = {create}")
    site.converge("note { 'n': ensure => present }")
    assert (site.files(), (site.host / "n").stat().st_mode & 0o777) == ({"n": "aab"}, 0o640)


def test_execute_gives_output_and_status_in_a_plain_environment(site, monkeypatch):
    monkeypatch.setenv("TRUEUP_TOKEN", "t")
    line = "'echo $LC_ALL $HOME $TRUEUP_TOKEN $X $PWD; echo no >&2; exit 4'"
    run = f"out = execute({line}, custom_environment: {{ X: 1 }}, cwd: '/')"
    notes(
        site,
        provider_body=f"def create; {run}; File.write(path, [out, out.exitstatus, $?.exitstatus].join); end",
    )
    site.converge("note { 'n': ensure => present }")
    assert site.files() == {"n": "C 1 /\n44"}


def test_a_provider_may_fetch_a_served_file(site):
    site.add("files/motto", "be kind")
    find = "Puppet::FileServing::Content.indirection.find('puppet:///modules/demo/motto')"
    notes(site, provider_body=f"def create = File.write(path, {find}.content)")
    site.converge("note { 'n': ensure => present }")
    assert site.files() == {"n": "be kind"}


def test_resource_and_describe_know_a_module_type(site, capsys):
    notes(site)

    def ask(*arguments):
        assert main([*arguments, "--modulepath", site.modulepath, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    state = ("--state-dir", os.fspath(site.root / "state"))
    ask("resource", "note", "a", "text=hello", *state)
    expected = {"ensure": "present", "provider": "files", "text": "hello"}
    assert ask("resource", "note", "a", *state)[0]["attributes"] == expected
    assert [each["attributes"]["text"] for each in ask("resource", "note", *state)] == ["hello"]
    entry = ask("describe", "note")
    assert entry["doc"] == "A short text."
    assert {each["name"]: each["doc"] for each in entry["attributes"]}["text"] == "What it says."
    assert [each["name"] for each in entry["providers"]] == ["files"]


def test_validate_names_what_cannot_be_loaded_and_runs_no_program(site):
    notes(site, provider_body="system('touch HOST/ran')\ndef create = Net::FTP.open('x')")
    site.provider("note", "broken", "require 'some_gem'")
    site.provider("package", "my_gem", "", "{ parent: :gem }")
    site.type("faulty", "newparam(:a); newparam(:a)")
    findings = validate([f"{site.modulepath}/demo/lib"], CompileOptions(), [site.modulepath])
    said = {os.path.basename(each.location.file): each.message for each in findings.problems}
    assert said.keys() == {"files.rb", "broken.rb", "my_gem.rb", "faulty.rb"}
    assert "Net" in said["files.rb"]
    assert (
        said["broken.rb"] == "the provider broken of note cannot be loaded: cannot load such file -- some_gem"
    )
    assert "built-in package provider gem" in said["my_gem.rb"]
    assert said["faulty.rb"] == "the type faulty cannot be loaded: faulty declares a twice"
    assert site.files() == {}
