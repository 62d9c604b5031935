"""`trueup push` and `trueup run` over real OpenSSH and sudo, to a host that has only Python."""

import json

import pytest

SETUP = """
apt-get install -y sudo
useradd -m deploy
useradd --system --home-dir /nonexistent homeless
echo deploy:opensesame | chpasswd
install -d -o deploy ~deploy/.ssh
install -o deploy /root/.ssh/authorized_keys ~deploy/.ssh
echo 'deploy ALL=(ALL) ALL' > /etc/sudoers.d/deploy
sed -i '1i printf "Welcome, "' ~deploy/.bashrc
"""
AS_DEPLOY = "target ansible_user=deploy ansible_become=true ansible_become_password=opensesame"


@pytest.fixture(scope="module")
def target(network):
    bare = network.up_bare("target")
    bare.sh(SETUP)
    return bare


def trueup(host, inventory, *words, status=0):
    host.write("/root/hosts", inventory)
    done = host.run("trueup", *words, "-i", "/root/hosts", status=status)
    return done.stdout + done.stderr


def step(host, inventory, command, *options, status=0):
    [node] = json.loads(trueup(host, inventory, "run", command, "--json", *options, status=status))[
        "nodes"
    ].values()
    return node["steps"][0]


def logins(target):
    return target.sh("journalctl --sync; journalctl -u ssh -o cat").count("Accepted")


def test_a_manifest_converges_a_bare_host_in_one_session(host, target):
    host.write("/root/modules/m/files/motd", "pushed\n")
    manifest = (
        "package { 'hello': } file { \"/etc/${networking[hostname]}\": source => 'puppet:///modules/m/motd' }"
    )
    host.write("/root/site.pp", manifest)
    push = ["push", "/root/site.pp", "--modulepath", "/root/modules", "--detailed-exitcodes"]
    before = logins(target)
    assert "target: corrected 2 of 2" in trueup(host, AS_DEPLOY, *push, status=2)
    assert logins(target) == before + 1
    assert target.sh("hello; cat /etc/target") == "Hello, world!\npushed\n"
    output = trueup(host, f"{AS_DEPLOY}\nclosed ansible_host=target ansible_port=9", *push, status=4)
    assert "target: corrected 0 of 2" in output
    assert "1 ok; 1 unreachable: closed" in output


def test_a_playbook_changes_user_from_task_to_task(host, target):
    def task(user):
        return {"command": f"touch /tmp/by-{user}", "become_user": user}

    play = {"hosts": "all", "gather_facts": False, "tasks": [task("root"), task("homeless"), task("deploy")]}
    host.write("/root/site.yml", json.dumps([play]))
    trueup(host, AS_DEPLOY, "push", "/root/site.yml")
    assert target.sh("stat -c %U /tmp/by-*").split() == ["deploy", "homeless", "root"]
    assert target.sh("find /tmp -name 'trueup-*'") == ""


def test_sudo_says_why_it_refuses(host, target):
    wrong = step(host, AS_DEPLOY.replace("opensesame", "guess"), "id", status=1)
    assert (wrong["status"], wrong["message"]) == ("failed", "could not become root: the password is wrong")
    assert "a password is required" in step(host, "target", "id", "-u", "deploy", "-b", status=1)["message"]


def test_a_password_logs_in(host, target):
    inventory = "target ansible_password=opensesame ansible_ssh_extra_args='-o PubkeyAuthentication=no'"
    assert step(host, inventory, "id -un", "-u", "deploy")["stdout"] == "deploy\n"


def test_a_host_with_an_unknown_key_is_not_entered(host, target):
    inventory = "target ansible_ssh_common_args='-o UserKnownHostsFile=/dev/null'"
    refused = step(host, inventory, "id", status=1)
    assert refused["status"] == "unreachable"
    assert "Host key verification failed" in refused["message"]


def test_ssh_config_and_jump_hosts_hold(host, target):
    host.write("/root/.ssh/config", "Host inner\n HostName 127.0.0.1\n User deploy\n ProxyJump root@target\n")
    assert step(host, "inner", "echo $USER $(hostname -s)")["stdout"] == "deploy target\n"


def test_a_kept_login_serves_later_runs_until_a_playbook_resets_it(host, target):
    inventory = f"{AS_DEPLOY} ansible_ssh_args='-o ControlMaster=auto -o ControlPersist=5m'"
    as_user = inventory.replace("ansible_become=true", "")
    before = logins(target)
    assert [step(host, as_user, "id -Gn")["stdout"] for _ in range(2)] == ["deploy\n"] * 2
    tasks = [{"user": {"name": "deploy", "groups": "users"}}, {"meta": "reset_connection"}]
    host.write("/root/site.yml", json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    trueup(host, inventory, "push", "/root/site.yml")
    assert logins(target) == before + 1
    assert step(host, as_user, "id -Gn")["stdout"] == "deploy users\n"


def test_a_host_without_python_fails_and_says_so(host, target):
    target.sh("cd /usr/bin; mkdir /hidden; mv python3* /hidden")
    try:
        result = step(host, "target", "id", status=1)
    finally:
        target.sh("mv /hidden/* /usr/bin")
    assert result["status"] == "failed"
    assert result["message"].startswith("the host has no Python 3.9 or later")
