"""What Ruby reads is recorded, and nothing that it does outlives its compile."""

import pytest

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.file_cache import FileCache
from trueup.puppet.node import Node
from trueup.puppet.options import Limits
from trueup.puppet.rubyapi import type_reader

FACTS = {"os": {"family": "Debian", "release": "13"}, "uptime": 1}


def erb(code):
    return f"inline_template('<%= {code} %>')"


def function(body):
    source = (
        f"Puppet::Functions.create_function(:'app::run') do\n  def run(*values)\n    {body}\n  end\nend\n"
    )
    return {"modules/app/lib/puppet/functions/app/run.rb": source}


@pytest.mark.parametrize(
    ("code", "matters", "does_not_matter"),
    [
        ('@facts["os"]["family"]', {"os": {"family": "RedHat"}}, {"os": {"family": "Debian"}, "uptime": 2}),
        ('@os.fetch("family")', {"os": {"family": "RedHat"}}, {"os": {"family": "Debian"}}),
        ('scope["::facts"].dig("os", "family")', {"os": "text"}, {"os": {"family": "Debian"}}),
        ('@facts.key?("uptime")', {"uptime": None, "os": {}}, {"uptime": 2}),
        ('@facts["role"]', {"role": "web"}, {"uptime": 2}),
        ("@role", {"role": "web"}, {"uptime": 2}),
        ("@app_tier", {"app-tier": "front"}, {"uptime": 2}),
        ("@os ? 1 : 2", {"os": False}, {"uptime": 2}),
        ('@facts["os"].is_a?(Hash)', {"os": "Debian"}, {"uptime": 2}),
        ("@os.size", {"os": {}}, {"uptime": 2}),
        ("@os.to_json", {"os": {"family": "Debian"}}, {"uptime": 2}),
        ('scope.call_function("keys", [@os])', {"os": {}}, {"uptime": 2}),
        ('scope.to_hash["uptime"]', {"uptime": 2}, {"os": {}}),
        ("scope.to_hash.size", {"role": "web"}, {}),
    ],
)
def test_facts_are_recorded_by_path(tmp_path, code, matters, does_not_matter):
    def node(changes):
        return Node(
            "web1", {name: value for name, value in {**FACTS, **changes}.items() if value is not None}
        )

    site = Site(tmp_path)
    site.evaluate(erb(code), **FACTS)
    assert not site.last.record.holds_for_node(node(matters))
    assert site.last.record.holds_for_node(node(does_not_matter))


@pytest.mark.parametrize(
    "code",
    [
        "Time.now",
        "rand(5)",
        "`true`",
        "File.mtime(__dir__)",
        "File.lstat(__FILE__).size",
        "File.executable?(__FILE__)",
        "File.stat(__FILE__).mode",
        "File.world_readable?(__FILE__)",
        "Facter.value(:kernel)",
    ],
)
def test_what_cannot_be_checked_later_is_not_cached(tmp_path, code):
    site = Site(tmp_path, function(f"{code}.to_s"))
    site.evaluate("app::run()")
    assert not site.last.record.cacheable


@pytest.mark.parametrize("code", ['File.exist?("PATH")', '(File.read("PATH") rescue 0)', 'Dir.glob("PATH*")'])
def test_files_found_absent_are_recorded(tmp_path, code):
    site = Site(tmp_path, {"extra/other": ""})
    site.evaluate(erb(code.replace("PATH", f"{tmp_path}/extra/file")))
    assert site.last.record.cacheable
    assert site.last.record.holds_for_files(FileCache())
    site.write({"extra/file": "here"})
    assert not site.last.record.holds_for_files(FileCache())


def test_no_state_passes_to_the_next_compile(tmp_path):
    body = "seen = [$leak, ''.respond_to?(:leak), values[0].size]"
    body += "; $leak = 1; String.define_method(:leak) {}; seen"
    site = Site(tmp_path, {**function(body), "hiera.yaml": "version: 5", "data/common.yaml": "list: [1]"})
    code = f"with(lookup(list)) |$list| {{ [app::run($list), {erb('@list << 2')}] }}"
    assert site.evaluate(code) == site.evaluate(code) == [[None, False, 1], "[1, 2]"]


def test_trueups_own_settings_are_hidden(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_DATABASE", "postgresql://user:password@db")
    monkeypatch.setenv("SITE_COLOUR", "blue")
    assert (
        Site(tmp_path).evaluate(erb('[ENV["TRUEUP_DATABASE"], ENV["SITE_COLOUR"]].inspect'))
        == '[nil, "blue"]'
    )
    assert (
        Site(tmp_path).evaluate("generate('/bin/sh', '-c', 'echo $TRUEUP_DATABASE$SITE_COLOUR')") == "blue\n"
    )


def test_a_template_keeps_its_line_ends(tmp_path):
    site = Site(tmp_path, {"modules/app/templates/a.erb": b"\xef\xbb\xbfcaf\xc3\xa9 <%= 1 -%>\r\nend\r\n"})
    assert site.evaluate("template('app/a.erb')") == "café 1end\r\n"


@pytest.mark.parametrize(
    ("expression", "ruby_place"), [("template('app/a.erb')", "a.erb:2"), ("app::run()", "run.rb:3")]
)
def test_an_error_names_both_the_ruby_and_the_call(tmp_path, expression, ruby_place):
    site = Site(tmp_path, {**function("nil.upcase"), "modules/app/templates/a.erb": "one\n<%= nil.upcase %>"})
    with pytest.raises(TrueupError, match="upcase") as refusal:
        site.evaluate(expression)
    assert ruby_place in refusal.value.diagnostic.render()
    assert "site.pp:1" in refusal.value.diagnostic.render()


@pytest.mark.parametrize(
    "body",
    ["loop { }", "call_function('app::run') rescue 1", "a = []; a << a", "'x' * 10**10"],
    ids=["loop", "recursion through Puppet", "value that holds itself", "huge string"],
)
def test_runaway_ruby_meets_a_limit(tmp_path, body):
    with pytest.raises(LimitError):
        Site(tmp_path, function(body), limits=Limits(seconds=0.3)).evaluate("app::run()")


def test_an_endless_loop_in_a_template_ends_at_its_line_without_waiting_for_the_clock(tmp_path):
    template = {"modules/app/templates/a.erb": "text\n<% while true do end %>"}
    with pytest.raises(LimitError, match=r"a\.erb:2.*limit of 50,000 steps"):
        Site(tmp_path, template, limits=Limits(ruby_steps=50_000)).evaluate("template('app/a.erb')")


def test_a_part_of_puppet_that_we_lack_fails_by_name(tmp_path):
    with pytest.raises(TrueupError, match="Puppet::Indirector"):
        Site(tmp_path, function("require 'puppet/indirector'; Puppet::Indirector")).evaluate("app::run()")


def test_a_type_is_run_again_only_when_a_file_that_it_reads_changes(tmp_path, monkeypatch):
    runs = []
    read = type_reader.read_declaration
    monkeypatch.setattr(type_reader, "read_declaration", lambda *given: runs.append(1) or read(*given))
    declaration = "require 'puppet_x/app'\nPuppet::Type.newtype(:thing) { newparam(:name); newparam(EXTRA) }"

    def compile_in_a_fresh_process(attribute):
        files = {
            "modules/app/lib/puppet/type/thing.rb": declaration,
            "modules/app/lib/puppet_x/app.rb": f"EXTRA = :{attribute}",
        }
        site = Site(tmp_path / "site", files, cache_dir=f"{tmp_path}/cache")
        return site.compile(f"thing {{ a: {attribute} => 1 }}").record

    for attribute, expected_runs in [("size", 1), ("size", 1), ("colour", 2), ("colour", 2), ("size", 2)]:
        record = compile_in_a_fresh_process(attribute)
        assert len(runs) == expected_runs
        assert f"{tmp_path}/site/modules/app/lib/puppet_x/app.rb" in record.files
