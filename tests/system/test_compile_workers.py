"""Module code is anyone's who can push a branch, so a server started by root compiles it as somebody else."""

import pytest

from tools.server_rig import Server
from trueup.operations.local_fleet import LocalFleet


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("closed")
    root.chmod(0o700)
    (root / "beside").write_text("readable by all, in a folder that is not")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGPASSWORD", "hunter2")
        with LocalFleet(root) as fleet:
            yield Server(fleet, root / "code", "--workers=1")


@pytest.fixture(scope="module")
def evaluate(server):
    node = server.node("node")

    def run(expression):
        server.write("manifests/site.pp", f"notify {{ 'result': message => {expression} }}")
        reply = node.catalog()
        return reply.json()["resources"][-1]["parameters"]["message"] if reply.status == 200 else None

    return run


def test_a_worker_is_not_root_and_cannot_become_it(evaluate):
    status = evaluate("generate('/bin/cat', '/proc/self/status')").splitlines()
    fields = {name: value.split() for name, _, value in (line.partition(":") for line in status)}
    assert "0" not in [*fields["Uid"], *fields["Gid"], *fields["Groups"]]
    assert (fields["NoNewPrivs"], int(fields["CapPrm"][0], 16)) == (["1"], 0)


@pytest.mark.parametrize("name", ["storage.key", "trueup.db", "trueup.db-wal"])
def test_code_cannot_read_the_servers_files(server, evaluate, name):
    path = server.state_dir / "server" / name
    assert path.exists()
    assert evaluate(f"String(binary_file('{server.write('own', 'own')}'))") == "b3du"
    assert evaluate(f"String(binary_file('{path}'))") is None
    assert evaluate(f"generate('/bin/cat', '{path}')") is None


def test_a_worker_inherits_no_open_file_and_no_password(evaluate):
    held = evaluate("generate('/bin/sh', '-c', 'env; ls -l /proc/self/fd/')")
    assert "PATH=" in held
    assert not any(word in held for word in ("hunter2", "trueup.db", "lock", "TRUEUP_"))


def test_reaching_code_in_a_closed_folder_opens_nothing_else_there(server, evaluate):
    assert evaluate("1") == 1
    assert evaluate(f"file('{server.code.parent}/beside')") is None
    assert evaluate(f"String(find_file('{server.code.parent}/beside'))") is None  # fails: it is not absent


def test_a_code_folder_that_is_swapped_for_another_is_noticed(server, evaluate):
    assert evaluate("'old'") == "old"
    server.code.rename(server.code.with_name("former"))
    assert evaluate("'new'") == "new"
