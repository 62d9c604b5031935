"""The helpers and classes that cookbooks call, each through a real run."""

import http.server
import json
import threading
from pathlib import Path

import pytest

from tests.chef.encrypted_items import encrypted
from trueup.chef.library.local_sources import LocalSources
from trueup.chef.run import converge
from trueup.chef.settings import ChefRun
from trueup.dialect.run import Observer, Run
from trueup.engine.run import Engine
from trueup.engine.settings import Options

AUTOMATIC = {
    "platform": "ubuntu",
    "platform_family": "debian",
    "platform_version": "22.04",
    "os": "linux",
    "cpu": {"total": 2},
    "network": {"interfaces": {"eth0": {"routes": [{"destination": "default"}]}}},
    "kernel": {"machine": "aarch64"},
    "virtualization": {"system": "docker", "role": "guest", "systems": {"docker": "guest"}},
}
FILES = {
    "data_bags/users/ann.json": {"id": "ann", "groups": ["admin", "dev"], "keys": {"ssh": "k"}},
    "data_bags/users/bob.json": {
        "json_class": "Chef::DataBagItem",
        "raw_data": {"id": "bob", "groups": ["dev"]},
    },
    **{
        f"data_bags/keys/v{n}.json": {"id": f"v{n}", "pass": encrypted({"a": ["sésame"]}, "key", n)}
        for n in (1, 2, 3)
    },
    "nodes/db1.json": {"run_list": ["role[db]"], "automatic": {"ipaddress": "10.0.0.5", "platform": "rocky"}},
    "roles/db.json": {"description": "Databases", "run_list": ["recipe[pg]"], "default_attributes": {"a": 1}},
}


@pytest.fixture
def run_recipe(tmp_path):
    for name, document in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\ufeff" + json.dumps(document))
    (tmp_path / "secret").write_text("key\n")

    def run_it(code, *, noop=False):
        recipe, state = tmp_path / "recipe.rb", str(tmp_path / "state")
        recipe.write_text(f"dir = '{tmp_path}'; node.normal['answer'] = begin; {code}\nend.inspect")
        sources = LocalSources([str(tmp_path / "data_bags")], [str(tmp_path / "nodes")])
        settings = ChefRun(state, "here", {}, AUTOMATIC, sources, recipe_file=str(recipe))._replace(
            role_paths=[str(tmp_path / "roles")], secret_file=str(tmp_path / "secret")
        )
        run = Run("here", Options(noop=noop, diff=True), Observer(*[lambda _: None] * 3, lambda: False))
        with Engine(state) as engine:
            node = converge(settings, run, engine)
        return node["normal"]["answer"] if node else run.report.logs[-1].message, run.report

    return run_it


CASES = Path(__file__).with_name("library_cases.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("case", CASES.splitlines(), ids=lambda case: case[:40])
def test_a_cookbook_gets(run_recipe, case):
    code, _, expected = case.partition(" #=> ")
    assert run_recipe(code)[0] == expected


def test_what_was_decrypted_is_in_no_log_diff_or_error(run_recipe, tmp_path):
    key = "-----BEGIN KEY-----\nfirst line of the key\nsecond line of the key\n"
    (tmp_path / "data_bags/keys/tls.json").write_text(
        json.dumps({"id": "tls", "key": encrypted(key, "key", 3)})
    )
    (tmp_path / "out").write_text("old\n")
    _, report = run_recipe(
        """key = data_bag_item('keys', 'tls')['key']
        Chef::Log.warn(key.lines[1])
        file("#{dir}/out") { content "before\\n#{key}" }
        ruby_block('fails') { block { raise key } }"""
    )
    events = [event for result in report.resources for event in result.events]
    assert (tmp_path / "out").read_text() == f"before\n{key}"
    assert [event.status for event in events] == ["success", "failure"]
    assert "line of the key" not in str(
        [(e.message, e.diff) for e in events] + [e.message for e in report.logs]
    )


def test_noop_holds_for_commands_edits_and_requests_that_write(run_recipe, tmp_path):
    heard = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            heard.append(self.command)
            self.send_response(404 if self.path == "/gone" else 200)
            self.end_headers()
            self.wfile.write(b'{"a": 1}')

        do_GET = do_POST = answer  # noqa: N815

    (tmp_path / "f").write_text("a\n")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        code = f"""shell_out!("touch #{{dir}}/touched")
        Chef::Util::FileEdit.new("#{{dir}}/f").tap {{ |edit| edit.search_file_delete('a') }}.write_file
        web = Chef::HTTP::SimpleJSON.new('http://127.0.0.1:{server.server_port}')
        web.post('/', nil)
        [web.get('/'), (web.get('gone') rescue $!.response.code)]"""
        assert run_recipe(code, noop=True)[0] == '[{"a"=>1}, "404"]'
        assert (heard, (tmp_path / "f").read_text(), (tmp_path / "touched").exists()) == (
            ["GET"] * 2,
            "a\n",
            False,
        )
        run_recipe(code)
        assert (heard[2], (tmp_path / "f").read_text(), (tmp_path / "touched").exists()) == (
            "POST",
            "\n",
            True,
        )
        server.shutdown()


def test_a_broken_item_fails_only_those_who_read_it(run_recipe, tmp_path):
    (tmp_path / "data_bags/users/cat.json").write_text('{"id": "cat",\n"pass": hunter2}')
    assert run_recipe("[data_bag('users'), data_bag_item('users', 'ann')['id']]")[0] == (
        '[["ann", "bob", "cat"], "ann"]'
    )
    for code in ("data_bag_item('users', 'cat')", "search(:users)"):
        message, report = run_recipe(code)
        assert ("hunter2" in message, report.logs[-1].location[:2]) == (
            False,
            (str(tmp_path / "data_bags/users/cat.json"), 2),
        )


def test_a_key_that_ohai_would_have_is_never_nil(run_recipe):
    assert (
        run_recipe("[node['network']['interfaces']['eth0']['mine'], node.dig('cpu', 'total')]")[0]
        == "[nil, 2]"
    )
    for code, name in [
        ("node['cpu'][:numa_nodes]", "cpu.numa_nodes"),
        ("node.dig('network', 'interfaces', 'eth0', 'routes', 0, 'src')", "eth0.routes.0.src"),
    ]:
        assert f"{name}' is not supported" in run_recipe(code)[0]
    assert run_recipe("node.default['cpu']['numa_nodes'] = 1; node['cpu']['numa_nodes']")[0] == "1"
