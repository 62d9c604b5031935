import os
import subprocess
import sys

import pytest


def values(site, source, *names):
    site.add("lib/facter/demo.rb", source)
    facts = site.facts()
    return [facts.get(name) for name in names]


def warnings(site):
    return [each.message for each in site.said if each.severity == "warning"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("setcode { { :a => [:b, 1.5, false] } }", {"a": ["b", 1.5, False]}),
        ("setcode { false }", False),
        ("setcode { [File.exists?('/dev/null'), Dir.exists?('/dev/null')] }", [True, False]),
        ("setcode 'echo one | tr o O'", "One"),
        ("setcode 'true'", None),
        ("setcode 'no-such-program'", None),
        ("confine kernel: :linux; setcode { 1 }", 1),
        ("confine 'kernel' => ['AIX', /^lin/]; setcode { 1 }", 1),
        ("confine kernel: 'windows'; setcode { raise }", None),
        ("confine missing: 'x'; setcode { raise }", None),
        ("confine(:kernel) { |name| name == 'linux' }; setcode { 1 }", 1),
        ("confine { File.read('/no/such/file') }; setcode { 1 }", None),
        ("setcode { Facter.value('os.family') == Facter.fact(:osfamily).value }", True),
        ("setcode { Facter::Core::Execution.execute('sh -c \"exit 3\"'); $?.exitstatus }", 3),
        ("setcode { Facter::Core::Execution.execute('nowhere', on_fail: 'no') }", "no"),
        ("setcode { Facter::Core::Execution.execute('sleep 5', timeout: 0.05, on_fail: 'slow') }", "slow"),
        ("setcode { Facter::Util::Resolution.which('sh').end_with?('/sh') }", True),
        ("setcode { Facter::Util::Resolution.with_env('A' => 'b') { `printenv A` } }", "b\n"),
        ("setcode { Puppet::Type.type(:exec).new(name: 'x')[:command] }", "x"),
    ],
)
def test_a_resolution(site, body, expected):
    assert values(site, f"Facter.add(:Answer) do\n{body}\nend", "answer") == [expected]
    assert warnings(site) == []


def test_the_heaviest_resolution_with_a_value_wins_and_a_core_fact_beats_weight_zero(site):
    source = """
        Facter.add(:a) { setcode { 'light' } }
        Facter.add(:a) { confine kernel: 'Linux'; setcode { 'confined' } }
        Facter.add(:a) { has_weight 9; setcode { nil } }
        Facter.add(:kernel) { setcode { 'mine' } }
        Facter.add(:timezone, weight: 1) { setcode { 'mine' } }
    """
    assert values(site, source, "timezone", "a", "kernel") == ["mine", "confined", "Linux"]


def test_a_fact_without_a_value_exists_and_can_be_flushed(site):
    source = """
        count = 0
        Facter.add(:counter) { setcode { count if (count += 1) > 1 } }
        f = Facter.fact(:counter)
        Facter.add(:a) { setcode { [f.value, f.value, f.flush, f.value, Facter[:no]] } }
    """
    assert values(site, source, "a") == [[None, None, None, 2, None]]


def test_chunks_are_merged_or_aggregated(site):
    source = """
        Facter.add(:merged, type: :aggregate) do
          chunk(:second, require: :first) { |first| { 'list' => [first['list'].size + 1] } }
          chunk(:first) { { 'list' => [1], 'x' => 'y' } }
        end
        Facter.add(:sum, type: :aggregate) do
          chunk(:a) { 1 }
          chunk(:b) { 2 }
          aggregate { |chunks| chunks.values.sum }
        end
    """
    assert values(site, source, "merged", "sum") == [{"list": [1, 2], "x": "y"}, 3]


def test_a_file_may_read_a_fact_of_a_later_file_as_it_loads(site):
    site.add(
        "lib/facter/a.rb", 'Facter.value(:disks_z).each { |d| Facter.add("has_#{d}") { setcode { true } } }'
    )
    site.add("lib/facter/z.rb", "Facter.add(:disks_z) { setcode { [Facter.value(:kernel).downcase] } }")
    assert site.facts()["has_linux"] is True


def test_a_broken_fact_is_a_warning_that_costs_no_other(site):
    site.add("lib/facter/a.rb", "def (")
    site.add("lib/facter/b.rb", "\nFacter.add(:raises) { setcode { raise 'no luck' } }")
    site.add("lib/facter/c.rb", "Facter.add(:writes) { setcode { File.write('HOST/x', '') } }")
    site.add("lib/facter/d.rb", "Facter.add(:sound) { setcode { 1 } }")
    assert dict(site.facts()).keys() & {"raises", "writes", "sound"} == {"sound"}
    places = [(os.path.basename(each.location.file), each.location.line) for each in site.said]
    assert places == [("a.rb", 1), ("b.rb", 2), ("c.rb", 1)]
    assert site.files() == {}


@pytest.mark.parametrize("code", ["loop {}", "`flock HOST/lock sleep 600`"])
def test_a_fact_and_its_commands_end_at_the_time_limit(site, code):
    assert values(site, f"Facter.add(:slow, timeout: 0.1) {{ setcode {{ {code} }} }}", "slow") == [None]
    assert "limit of 0.1 seconds" in warnings(site)[0]
    subprocess.run(["flock", "--timeout", "60", site.host / "lock", "true"], check=True)


def test_a_manifest_sees_the_facts_and_they_see_the_run(site):
    site.add(
        "lib/facter/a.rb",
        "v = Facter.value(:puppetversion); Facter.add(:a) { setcode { [v[0], Puppet[:vardir]] } }",
    )
    site.converge("file { 'HOST/a': content => $facts['a'].join(' ') }")
    assert site.files() == {"a": f"8 {site.root}/state"}


def test_a_run_without_ruby_plugins_does_not_load_the_interpreter(site):
    site.add("manifests/init.pp", "class demo { notify { 'hello': } }")
    arguments = [
        "apply",
        "-e",
        "include demo",
        "--modulepath",
        site.modulepath,
        "--state-dir",
        str(site.host),
    ]
    program = f"import sys; from trueup.cli.main import main; main({arguments}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "trueup.engine.run" in done.stdout
    assert {"trueup.ruby.runtime", "dataclasses", "inspect"}.isdisjoint(done.stdout.split())
