"""A real agent converges a real host from a real server, both under the shipped systemd units."""

import pytest

from tools.testbed import PROJECT, wait_until

EXAMPLE = f"{PROJECT}/examples/nginx:/srv/example"
GET = "import urllib.request; print(urllib.request.urlopen('http://localhost').read().decode(), end='')"
ASK = """
import http.client, ssl, sys
keys = "/var/lib/trueup/agent/ssl"
context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
context.load_verify_locations(f"{keys}/ca.pem")
if sys.argv[1] == "signed":
    context.load_cert_chain(f"{keys}/certificate.pem", f"{keys}/key.pem")
link = http.client.HTTPSConnection("server.test", 8140, context=context)
target = f"/puppet/v3/{sys.argv[3]}?environment=production"
link.request(sys.argv[2], target, "{}", {"Content-Type": "application/json"})
print(link.getresponse().status)
"""


def install_unit(host, name, settings):
    unit = f"trueup-{name}.service"
    host.write(f"/etc/systemd/system/{unit}", (PROJECT / "packaging/systemd" / unit).read_text())
    host.write("/etc/trueup/trueup.toml", f"[{name}]\n{settings}\n")


def pull(host, status):
    return host.run("trueup", "agent", "--once", "--detailed-exitcodes", status=status)


def break_nginx(host):
    host.sh("echo '# by hand' >> /etc/nginx/nginx.conf; systemctl stop nginx")


def assert_nginx_serves(host):
    assert host.run("python3", "-c", GET).stdout == f"Hello from {host.name}\n"
    assert "by hand" not in host.read("/etc/nginx/nginx.conf")
    host.run("systemctl", "is-enabled", "nginx")


@pytest.fixture(scope="module")
def server(network):
    host = network.up("server", binds=[EXAMPLE])
    host.sh("cp -r /srv/example /srv/code; chmod -R a+rX /srv/code")
    install_unit(host, "server", 'code = "/srv/code"')
    host.run("systemctl", "start", "trueup-server")
    return host


@pytest.fixture(scope="module")
def web(network, server):
    host = network.up("web1")
    install_unit(host, "agent", 'server = "server.test"\ninterval = "2s"')
    assert "not signed yet" in pull(host, status=1).stderr
    assert "web1.test" in server.run("trueup", "ca", "list").stdout
    server.run("trueup", "ca", "sign", "web1.test")
    assert "corrected 3 of 3 resources" in pull(host, status=2).stdout
    return host


def test_a_bare_host_converges_and_then_stays(web):
    assert_nginx_serves(web)
    assert "corrected 0 of 3 resources" in pull(web, status=0).stdout


def test_drift_is_repaired_and_reported(server, web):
    break_nginx(web)
    assert "corrected 2 of 3 resources" in pull(web, status=2).stdout
    assert_nginx_serves(web)
    shown = server.run("trueup", "reports", "web1.test").stdout
    assert "File[/etc/nginx/nginx.conf]" in shown
    assert "Service[nginx]" in shown


def test_the_cached_catalog_holds_while_the_server_is_down(server, web):
    server.run("systemctl", "stop", "trueup-server")
    break_nginx(web)
    done = pull(web, status=2)
    server.run("systemctl", "start", "trueup-server")
    assert "from the cached catalog" in done.stdout
    assert_nginx_serves(web)


@pytest.mark.parametrize(
    ("who", "method", "route"),
    [
        ("signed", "POST", "catalog/db1.test"),
        ("signed", "PUT", "report/db1.test"),
        ("signed", "GET", "node/db1.test"),
        ("unsigned", "POST", "catalog/web1.test"),
        ("unsigned", "GET", "file_metadatas/plugins"),
    ],
)
def test_a_node_gets_only_what_is_its_own(web, who, method, route):
    assert web.run("python3", "-c", ASK, "signed", "GET", "node/web1.test").stdout == "200\n"
    assert web.run("python3", "-c", ASK, who, method, route).stdout == "403\n"


def test_the_daemon_repairs_by_itself(web):
    web.run("systemctl", "start", "trueup-agent")
    web.run("rm", "/etc/nginx/nginx.conf")
    wait_until(
        lambda: web.run("test", "-f", "/etc/nginx/nginx.conf", status=None).returncode == 0, "a repair"
    )
    web.run("systemctl", "stop", "trueup-agent")
    assert web.sh("systemctl show -P Result trueup-agent") == "success\n"


def test_the_same_code_works_with_apply(network):
    host = network.up("web2", binds=[EXAMPLE])
    apply = ["trueup", "apply", "--code", "/srv/example", "--detailed-exitcodes"]
    host.run(*apply, status=2)
    host.run(*apply, status=0)
    break_nginx(host)
    host.run(*apply, status=2)
    assert_nginx_serves(host)


def test_with_a_full_state_disk_a_change_waits_until_its_refresh_can_be_noted(web):
    web.sh(
        """
        cp -a /var/lib/trueup /root/state; mount -t tmpfs -o size=2m full /var/lib/trueup
        cp -a /root/state/. /var/lib/trueup; cat /dev/zero > /var/lib/trueup/ballast || true
        """
    )
    break_nginx(web)
    assert "refreshes.json: No space left" in pull(web, status=4).stderr
    assert "by hand" in web.read("/etc/nginx/nginx.conf")
    web.run("rm", "/var/lib/trueup/ballast")
    pull(web, status=2)
    assert_nginx_serves(web)


def test_a_cut_network_stops_no_repair_and_loses_no_change_or_report(server, web):
    web.write("/etc/trueup/trueup.toml", '[agent]\nserver = "server.test"\nsplay = "0s"\n')
    web.run("systemctl", "start", "trueup-agent")
    wait_until(lambda: "connected" in server.sh("trueup nodes"), "the agent's line")
    server.sh("trueup nodes --wait 1m; ip link set eth0 down")
    web.sh("echo '# in the dark' >> /etc/nginx/nginx.conf")
    wait_until(lambda: "in the dark" not in web.read("/etc/nginx/nginx.conf"), "a repair")
    server.sh("echo \"file { '/root/news': ensure => file }\" >> /srv/code/*/*/manifests/site.pp")
    server.sh("ip link set eth0 up")
    wait_until(lambda: "news" in web.sh("ls /root"), "the change", 120)
    wait_until(lambda: "in the dark" in server.sh("trueup drift --diff"), "the report", 120)
