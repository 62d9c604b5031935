"""Recipes on real hosts, by `apply`."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.testbed import PROJECT, wait_until

DATA = Path(__file__).parent / "data" / "chef"
NGINX = ("trueup", "apply", "--cookbook-path", "/cookbooks", "--run-list", "nginx", "--detailed-exitcodes")
CONFIGURATION = "/etc/nginx/nginx.conf"
PROCESS = "systemctl is-enabled nginx; systemctl show -p MainPID nginx"


def page(host):
    code = "import urllib.request as u; print(u.urlopen('http://localhost').read().decode())"
    return host.run("python3", "-c", code, status=None).stdout


def test_the_example_converges_a_bare_host_and_keeps_it_so(network):
    host = network.up("web", binds=[f"{PROJECT}/examples/chef:/cookbooks"])
    host.run(*NGINX, "--noop", status=2)
    host.sh("test ! -e /etc/nginx")

    host.run(*NGINX, status=2)
    wait_until(lambda: "web runs debian" in page(host), "the page")
    process = host.sh(PROCESS)
    host.run(*NGINX, status=0)
    assert host.sh(PROCESS) == process

    wanted = host.read(CONFIGURATION)
    host.run("systemd-run", "--unit", "watch", *NGINX[:-1], "--watch")
    wait_until(lambda: "corrected 0 of" in host.sh("journalctl -u watch"), "the watcher's first run")
    host.write(CONFIGURATION, "tampered")
    wait_until(lambda: host.read(CONFIGURATION) == wanted, "the repair")
    wait_until(lambda: host.sh(PROCESS) != process, "the restart")
    host.down()


def test_a_manifest_a_playbook_and_a_recipe_give_the_same_files_and_report(network):
    def converge(name, *arguments):
        host = network.up(name, binds=[f"{DATA}/nginx:/code"])
        reports = []
        for status in (2, 0):
            host.run("trueup", "apply", *arguments, "--detailed-exitcodes", "--report=/root/r", status=status)
            reports.append(json.loads(host.read("/root/r")))
        wait_until(lambda: "8 workers" in page(host), "the page")
        state = host.sh(
            "cd /etc/nginx; find . -printf '%p %M %u %g %l\\n' | sort; cat nginx.conf;"
            "systemctl is-enabled nginx"
        )
        host.down()
        return state, [shape(report) for report in reports]

    def shape(report):
        """What is left without the names, which each dialect gives in its own way."""
        results = report["resource_statuses"].values()
        events = [event for result in results for event in result["events"]]
        return {
            "keys": report.keys() - {"catalog_uuid"},  # only a manifest has a catalog
            "status": (report["status"], report["report_format"], report["transaction_completed"]),
            "content": [event["desired_value"] for event in events if event["property"] == "content"],
            "ensure": [event["desired_value"] for event in events if event["property"] == "ensure"],
            "located": all(result["file"] and result["line"] for result in results if result["events"]),
        }

    runs = [
        ("puppet", "/code/site.pp"),
        ("ansible", "/code/site.yml"),
        ("chef", "--cookbook-path", "/code/cookbook", "--run-list", "site"),
    ]
    with ThreadPoolExecutor(2) as pool:
        manifest, playbook, recipe = pool.map(lambda run: converge(*run), runs)
    assert manifest == playbook == recipe
    first, second = recipe[1]
    assert (first["status"][0], len(first["content"]), first["located"]) == ("changed", 1, True)
    assert second["status"][0] == "unchanged"


def apply(host, recipe, *options, status=2):
    host.write("/root/recipe.rb", recipe)
    return host.run("trueup", "apply", "/root/recipe.rb", "--detailed-exitcodes", *options, status=status)


def test_the_resources_of_a_whole_host(host):
    recipe = (DATA / "host.rb").read_text()
    host.write("/root/templates/answers.erb", "hello hello/who string <%= @who %>\n")
    host.sh("mkdir /root/files; cp -L /usr/share/keyrings/debian-archive-trixie-stable.gpg /root/files/key")
    snapshot = "find /etc /srv /mnt -newer /root/recipe.rb"
    apply(host, recipe, "--noop")
    assert host.sh(snapshot) == ""
    apply(host, recipe)
    apply(host, recipe, status=0)

    answers = {
        "apt-mark showhold": "hello",
        "cat /etc/apt/pref*/hello_xwildcard.pref": "Package: hello.x*\nPin: version 2.*\nPin-Priority: 700",
        "cat /etc/apt/sources.list.d/local-copy.list": (
            "deb      [trusted=yes signed-by=/etc/apt/keyrings/local-copy.gpg] file:/srv/repo/../repo ./"
        ),
        "cmp /root/files/key /etc/apt/keyrings/local-copy.gpg && debconf-show hello": "* hello/who: world",
        "cat /etc/locale.conf /etc/modprobe.d/blacklist_none.conf": "LANG=C.UTF-8\nblacklist none",
        "id app": "uid=2301(app) gid=2300(deploy) groups=2300(deploy),50(staff)",
        "getent shadow app guest absent | cut -d: -f2,7": "$6$salt$hash:7\n!$6$salt$hash:",
        "getent group staff": "staff:x:50:app",
        "stat -c %a /srv/app/who; cat /srv/app/who": "600\napp deploy",
        "systemctl show --value -p Environment idle; ls /run/reloaded": "A=1 B=2\n/run/reloaded",
        "systemctl is-active idle cron; systemctl is-enabled idle cron": "active\ninactive\nenabled\nmasked",
        "crontab -u app -l": '# Chef Name: report\nMAILTO="root"\n*/5 * * * 1 /bin/true',
        "tail -n+2 /etc/cron.d/nightly-job": "A=b\\ c\n\n@daily root /bin/true",
        "tail -n+2 /etc/cron.allow": "app\nroot",
        "runuser -u app -- sudo -n /bin/true && ls /etc/sudoers.d/deploy__ers": "/etc/sudoers.d/deploy__ers",
        "tail -n+3 /etc/sec*/*/app_limits.conf": "app - core 0\napp soft nofile 1024\napp hard nofile 4096",
        "cat /etc/ssh/ssh_known_hosts": "[db]:2222 ssh-ed25519 AAAA",
        "cat /proc/sys/net/ipv4/ip_local_port_range": "20000\t30000",
        "cat /etc/sysctl.d/99-chef-*": "net.ipv4.ip_local_port_range = 20000 30000",
        "realpath /etc/localtime /usr/bin/greeter": "/usr/share/zoneinfo/Europe/Oslo\n/usr/bin/hello",
        "findmnt -no FSTYPE /mnt/scratch": "tmpfs",
        "grep scratch /etc/fstab": "tmpfs\t/mnt/scratch\ttmpfs\tsize=1m\t0\t0",
    }
    assert {
        question: host.run("sh", "-c", question, status=None).stdout.strip() for question in answers
    } == answers

    refused = apply(host, "sudo('bad') { users 'app'; commands ['not absolute'] }", status=4)
    assert "refused the new content" in refused.stdout + refused.stderr
    host.sh("test ! -e /etc/sudoers.d/bad")

    undoing = (DATA / "undo.rb").read_text()
    apply(host, undoing)
    apply(host, undoing, status=0)
    left = host.sh(
        "ls -d /usr/bin/hello /usr/bin/greeter /srv/app /etc/cron.d/nightly-job /etc/sudoers.d/deploy__ers"
        " /etc/systemd/system/idle.service /etc/apt/sources.list.d/local-copy.list"
        " /etc/sysctl.d/99-chef-* || true;"
        " grep -h -e scratch -e deploy /etc/fstab /proc/mounts /etc/group || true"
    )
    assert left == ""
    assert host.sh("hostname; tail -n1 /etc/hosts; getent shadow guest | cut -d: -f2").splitlines() == [
        "renamed",
        "127.0.1.1 renamed.test renamed renamed",
        "$6$salt$hash",
    ]


def test_a_package_from_a_file(host):
    host.sh("cp /srv/repo/tree_*.deb /root/tool.deb")
    apply(host, "dpkg_package '/root/tool.deb'")
    apply(host, "dpkg_package('tool') { source '/root/tool.deb' }\npackage %w(tree dpkg)", status=0)
    apply(host, "package('tree') { version '0.1'; action :remove }", status=0)
    apply(host, "package('tree') { action :purge }")
    host.sh("test ! -e /usr/bin/tree")
