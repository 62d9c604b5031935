"""Stock Puppet agents run against trueup, and trueup's agent against a real Puppet Server."""

import pytest

pytestmark = pytest.mark.timeout(1200)  # Puppet Server takes minutes to start on a busy machine

CODE = "/etc/puppet/code/environments/production"
FILES = {
    "modules/m/lib/facter/shade.rb": "Facter.add(:shade) { setcode { 'teal' } }\n",
    "modules/m/files/a b.txt": "one file\n",
    "modules/m/files/tree/deep/leaf": "a tree\n",
    "manifests/site.pp": """
      file { '/srv/out': ensure => directory }
      file {
        '/srv/out/fact': content => "${facts['shade']} ${trusted['certname']}\\n";
        '/srv/out/source': source => 'puppet:///modules/m/a b.txt';
        '/srv/out/tree': source => 'puppet:///modules/m/tree', recurse => true;
        '/srv/out/secret': content => Sensitive("hunter2\\n");
        '/srv/out/binary': content => Binary('YmluYXJ5Cg==');
        '/srv/out/deferred': content => Deferred('join', [['made', 'here', "\\n"], ' ']);
      }
    """,
}
OUTPUTS = "cd /srv/out; cat fact source tree/deep/leaf secret binary deferred"


def assert_converged(host):
    assert host.sh(OUTPUTS) == f"teal {host.fqdn}\none file\na tree\nhunter2\nbinary\nmade here \n"


def puppet_agent(host, *options, status):
    quick_key = ["--keylength", "2048"]
    return host.run(
        "puppet", "agent", "--test", "--server", "server.test", *quick_key, *options, status=status
    )


def trueup_agent(host, *options, status):
    return host.run("trueup", "agent", "--test", "--server", "server.test", *options, status=status)


@pytest.fixture(scope="module")
def site(network):
    """A running Puppet site: its server, a stock agent, and a node that has moved to trueup's agent."""
    server, stock, moved = (
        network.up("server", peers=True),
        network.up("stock", peers=True),
        network.up("moved"),
    )
    for name, text in FILES.items():
        server.write(f"{CODE}/{name}", text)
    server.sh("puppet config set server server.test; puppet config set autosign true --section server")
    server.sh(
        "sed -i '/^JAVA_ARGS=/s/\"$/ -XX:TieredStopAtLevel=1\"/' /etc/default/puppetserver"
    )  # starts sooner
    server.write(
        "/etc/systemd/system/puppetserver.service.d/busy.conf", "[Service]\nTimeoutStartSec=infinity\n"
    )
    server.sh("systemctl daemon-reload; systemctl start puppetserver", timeout=900)
    puppet_agent(stock, status=2)
    trueup_agent(moved, status=2)
    return server, stock, moved


@pytest.fixture(scope="module")
def swapped(site):
    """The same site after its server was swapped for trueup."""
    server = site[0]
    server.run("systemctl", "stop", "puppetserver")
    server.run("trueup", "ca", "import", server.sh("puppet config print cadir").strip())
    command = ["trueup", "server", "--code", "/etc/puppet/code", "--autosign", "new.test"]
    server.run("systemd-run", "--unit", "trueup", "--service-type", "notify", *command)
    return site


def test_our_agent_runs_against_puppet_server(site):
    server, _, moved = site
    assert_converged(moved)
    assert "report" not in trueup_agent(moved, status=0).stderr
    assert '/puppet/v3/report/moved.test?environment=production HTTP/1.1" 200' in server.sh(
        "cat /var/log/puppetserver/puppetserver-access.log"
    )


def test_both_agents_keep_their_certificates_when_the_server_is_swapped(swapped):
    server, stock, moved = swapped
    for host, agent in ((stock, puppet_agent), (moved, trueup_agent)):
        agent(host, status=0)
        host.run("rm", "-r", "/srv/out")
        agent(host, status=2)
        assert_converged(host)
        shown = server.run("trueup", "reports", host.fqdn).stdout
        assert "File[/srv/out/source]" in shown
        assert "hunter2" not in shown


def test_a_stock_agent_enrols_and_renews(network, swapped):
    new = network.up("new", peers=True)
    puppet_agent(new, status=2)
    assert_converged(new)
    certificate = new.sh("puppet config print hostcert").strip()
    before = new.read(certificate)
    puppet_agent(new, "--hostcert_renewal_interval", "100y", status=0)
    assert new.read(certificate) != before


def test_our_agent_adopts_a_puppet_ssl_folder(swapped):
    _, stock, _ = swapped
    done = trueup_agent(stock, "--ssldir", stock.sh("puppet config print ssldir").strip(), status=0)
    assert "adopted the certificate of stock.test" in done.stdout
