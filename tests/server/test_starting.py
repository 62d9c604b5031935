import pytest

from tools.server_rig import Server


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--listen", "a:b"], "HOST:PORT"),
        (["--services", "ca,dns"], "no service 'dns'"),
        (["--services", "compile"], "needs --code"),
        (["--code", "/nonexistent"], "no code folder"),
        (["--services", "ca", "--mount-allow", "apps=*"], "no --mount"),
        (["--services", "ca", "--mount", "apps=/nonexistent"], "no folder"),
        (["--services", "ca", "--autosign", "/nonexistent/policy"], "no autosign file"),
        (["--services", "ca", "--database", "mysql://me:hunter2@db/x"], "me:***@db"),
        (["--tls-key", "key.pem"], "all of"),
        (["--report-webhook", "example.com"], "http://"),
        (["--external-nodes", "'unclosed"], "split into words"),
        (["--report-command", "/nonexistent"], "can be run"),
        (["--workers", "0"], "1 or more"),
    ],
)
def test_a_wrong_setting_is_named(trueup, tmp_path, arguments, cause):
    assert cause in trueup("server", "--listen", "127.0.0.1:0", *arguments, state_dir=tmp_path, status=1)


def test_a_second_server_can_take_neither_the_state_folder_nor_the_port(server, trueup, tmp_path):
    only_ca = ["server", "--services", "ca", "--listen"]
    assert "a server is running" in trueup(*only_ca, "127.0.0.1:0", status=1)
    assert "cannot listen" in trueup(*only_ca, server.address, state_dir=tmp_path, status=1)


def test_each_service_can_have_a_server_of_its_own(server, fleet):
    private = server.state_dir / "server"
    shared = [f"--database=sqlite:///{private}/trueup.db", f"--storage-key={private}/storage.key"]
    # The name is too long for a socket's address.
    reports = Server(fleet, server.code, "--services=reports", *shared, name="reports" * 20)
    node = server.node("split.test")
    assert (node.at(reports).report().status, node.at(reports).catalog().status) == (200, 404)
    assert len(server.items("reports", node=node.name)) == 1
    reports.api("POST", "certificates", node.name, "revoke")
    fleet.wait_until(lambda: node.catalog().status == 403, "the other server to hear of it")
