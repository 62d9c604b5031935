"""The example's nginx recipe on bare hosts, by pull and by push."""

from tools.testbed import PROJECT, wait_until

COOKBOOKS = f"{PROJECT}/examples/chef:/cookbooks"
CONFIGURATION = "/etc/nginx/nginx.conf"
PULL = ("trueup", "agent", "--server", "server.test")
PUSH = ("trueup", "push", "--cookbook-path", "/cookbooks", "--run-list", "nginx", "--detailed-exitcodes")


def test_a_bare_host_converges_by_pull_and_is_then_kept(network):
    server, web = network.up("server", binds=[COOKBOOKS]), network.up("web")
    server.sh(
        "mkdir -p /srv/environments/production; cp -r /cookbooks /srv/environments/production;"
        "systemd-run -p Type=notify trueup server --code /srv --autosign web.test;"
        "trueup groups set web --pin web.test --run-list 'recipe[nginx]'"
    )
    web.run(*PULL, "--once", "--detailed-exitcodes", status=2)
    web.sh("systemctl is-enabled nginx && systemctl is-active nginx")
    web.run(*PULL, "--once", "--detailed-exitcodes", status=0)
    wanted, process = web.read(CONFIGURATION), web.sh("systemctl show -p MainPID nginx")

    web.run("systemd-run", *PULL, "--interval", "1h", "--splay", "0s")
    wait_until(lambda: "connected" in server.run("trueup", "nodes").stdout, "the daemon's first run")
    server.run("trueup", "nodes", "--wait", "50s")
    web.write(CONFIGURATION, "tampered")
    wait_until(lambda: web.read(CONFIGURATION) == wanted, "the repair")
    wait_until(lambda: web.sh("systemctl show -p MainPID nginx") != process, "the restart")
    wait_until(lambda: CONFIGURATION in server.run("trueup", "drift").stdout, "the report of drift")

    bare = network.up_bare("bare")
    refusal = server.run(*PUSH, "-i", "bare,", status=(1, 4))
    assert "nothing was changed: recipes need all of trueup" in refusal.stderr
    bare.sh("test ! -e /etc/nginx")
    server.run(*PUSH, "-i", "web,", status=(0, 2))
    assert "web: corrected 0 of" in server.run(*PUSH, "-i", "web,", status=0).stdout
