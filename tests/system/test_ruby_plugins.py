"""Modules' Ruby on a real host: by pull, as another user, through Augeas; and the open suite's, loaded."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tools.catalogs.suite import OPEN_SUITE, Suite
from tools.testbed import wait_until

MODULES = {
    "base/lib/puppet_x/base/words.rb": "module PuppetX; module Base; GREETING = 'hello'; end; end",
    "base/lib/facter/greeting.rb": """
        require 'puppet_x/base/words'
        Facter.add(:greeting) { setcode { "#{PuppetX::Base::GREETING} #{`hostname`.strip}" } }
    """,
    "base/lib/puppet/functions/base/shout.rb": """
        Puppet::Functions.create_function(:'base::shout') { def shout(text) = text.upcase }
    """,
    "notes/lib/puppet/type/note.rb": """
        Puppet::Type.newtype(:note) { ensurable; newparam(:name); newparam(:text); newparam(:author) }
    """,
    "notes/lib/puppet/provider/note/shell.rb": """
        Puppet::Type.type(:note).provide(:shell) do
          def exists? = File.exist?(name)
          def create
            return File.write(name, resource[:text]) unless resource[:author]
            execute(['sh', '-c', 'echo "$1" >"$0"', name, resource[:text]], uid: resource[:author])
          end
        end
    """,
    "notes/lib/puppet/type/knob.rb": "Puppet::Type.newtype(:knob) { newparam(:name); newproperty(:value) }",
    "notes/lib/puppet/provider/knob/augeas.rb": """
        Puppet.features.add(:augeas, libs: ['augeas'])
        Puppet::Type.type(:knob).provide(:augeas) do
          confine feature: :augeas
          def tree
            @tree ||= Augeas.open(nil, nil, Augeas::NO_MODL_AUTOLOAD).tap do |tree|
              tree.transform(lens: 'Sysctl.lns', incl: '/etc/knobs')
              tree.load!
              tree.context = '/files/etc/knobs'
            end
          end
          def value = name == 'eager' ? tree.set(name, '1') && tree.save : tree.get(name)
          def value=(value); tree.set(name, value); end
          def flush = tree.save!
        end
    """,
}
SITE = """
    note { '/tmp/note':
      ensure => present, text => Deferred('base::shout', [$facts['greeting']]), author => nobody,
    }
"""
CODE = "/srv/code/environments/production"


@pytest.fixture(scope="module")
def node(host):
    for path, source in MODULES.items():
        host.write(f"{CODE}/modules/{path}", source)
    return host


def apply(node, manifest, *options, status):
    return node.apply(manifest, "--modulepath", f"{CODE}/modules", *options, status=status)


def test_an_agent_runs_the_types_facts_and_functions_that_it_has_synced(network, node):
    node.write(f"{CODE}/manifests/site.pp", SITE)
    node.run("systemd-run", "trueup", "server", "--code", "/srv/code", "--autosign", "*.test")
    wait_until(lambda: node.sh("ss -Hltn sport = 8140"), "the server's port")
    agent = network.up("agent")
    for status in (2, 0):
        agent.run("trueup", "agent", "--server", node.fqdn, "--once", "--detailed-exitcodes", status=status)
    assert agent.sh("cat /tmp/note; stat -c %U /tmp/note") == "HELLO AGENT\nnobody\n"


def test_a_provider_does_not_write_through_a_planted_link(node):
    node.sh("install -d -o nobody /srv/home; runuser -u nobody -- ln -s /etc/planted /srv/home/note")
    assert "link" in apply(node, "note { '/srv/home/note': ensure => present, text => x }", status=4).stderr
    node.sh("test ! -e /etc/planted")


def test_a_provider_edits_through_augeas_but_not_while_it_only_reads(node):
    node.write("/etc/knobs", "# mine\na = 1\n")
    manifest = "knob { 'a': value => '2' } package { ['libaugeas0', 'augeas-lenses']: }"
    apply(node, manifest, status=2)
    apply(node, manifest, status=0)
    assert "only being read" in apply(node, "knob { 'eager': value => '1' }", "--noop", status=4).stderr
    assert node.read("/etc/knobs") == "# mine\na = 2\n"


def test_every_type_and_provider_of_the_open_suite_loads():
    modules = Path(Suite(OPEN_SUITE, []).modules)
    command = [Path(sys.executable).with_name("trueup"), "validate", "--json", "--modulepath", modules]
    findings = json.loads(subprocess.check_output([*command, *modules.glob("*/lib")]))
    assert findings["files"] == len(list(modules.glob("*/lib/**/*.rb"))) > 400
    assert [each for each in findings["problems"] if "cannot be loaded" in each["message"]] == []
