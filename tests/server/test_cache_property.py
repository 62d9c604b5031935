"""Whatever changes between check-ins, a node gets the catalog that a new compiler would make for it."""

import asyncio
import random
import shutil
from collections import Counter
from contextlib import closing

import pytest

from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.fleet import ExportedResource
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.options import CompileOptions
from trueup.server import documents, stamps
from trueup.server.ca.trust import Peer
from trueup.server.facts import Facts
from trueup.server.layout import Layout
from trueup.server.parts import assemble
from trueup.server.settings import CompileSettings, ServerSettings
from trueup.server.store import groups
from trueup.server.store.database import Database, Storage
from trueup.server.store.store import Store

STEPS = 80
SETTLING = 0.02  # seconds, in place of two, so that the timestamps get their turn

HIERA = """
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: os, path: "os/%{facts.os.family}.yaml"}
  - {name: extra, glob: "extra/*/*.yaml"}
  - {name: common, path: common.yaml}
"""
SITE = """
include app
@@notify { "from ${trusted['certname']}": message => $facts.dig('net', 'ip'), tag => 'peers' }
if $trusted['certname'] == 'a' { Notify <<| tag == 'peers' |>> }
notify { 'site': message => [getvar('tier'), 'flag' in $facts, lookup('list', undef, 'unique', [])] }
"""
APP = """
class app ($port = 0) {
  file { '/erb': content => template('app/conf.erb') }
  file { '/file': content => file('app/special', 'app/usual') }
  notify { 'app': message => [$port, app::mark(), defined('app::extra'), %s] }
}
"""
# Each file's possible contents. None is absence, and several differ without changing size.
FILES = {
    "hiera.yaml": [HIERA, HIERA.replace("os/", "so/")],
    "environment.conf": [None, "modulepath = site:modules", "modulepath = modules:site"],
    "manifests/site.pp": [SITE, SITE.replace("'site'", "'SITE'")],
    "manifests/more/z.pp": [None, "notify { 'z': }", "notify { 'y': message => $facts['net'].keys }"],
    "data/common.yaml": [None, "app::port: 1", "app::port: 2", "list: [c]"],
    "data/os/Debian.yaml": [None, "app::port: 3", "app::port: '%{facts.net.ip}'"],
    "data/nodes/a.yaml": [None, "app::port: 4", "list: [n]"],
    "data/extra/one/x.yaml": [None, "list: [x]"],
    "modules/app/manifests/init.pp": [APP % "1", APP % "2", APP % "$facts['os']"],
    "modules/app/manifests/extra.pp": [None, "class app::extra {}"],
    "modules/app/functions/mark.pp": ["function app::mark() { 1 }", "function app::mark() { 2 }"],
    "modules/app/templates/conf.erb": [
        "<%= @facts['os']['family'] %>",
        "<%= @flag.inspect %>",
        "<%= @port %>",
    ],
    "modules/app/files/usual": ["usual", "USUAL"],
    "modules/app/files/special": [None, "special"],
    "site/app/manifests/init.pp": [None, None, "class app { notify { 'shadow': } }"],
}
FACTS = {
    "os": [{"family": "Debian"}, {"family": "RedHat"}, {"family": "Debian", "release": 13}],
    "net": [{"ip": 1}, {"ip": 1.0}, {"ip": True}, {"ip": 1, "mtu": 9}, {"mtu": 9, "ip": 1}, {}],
    "flag": [None, False, "on"],
}
GROUPS = [{}, {"parameters": {"tier": "gold"}}, {"parameters": {"tier": "iron", "flag": "set"}}]


class World:
    """The code on disk, and what the server ought to know. It is the reference compiler's `Fleet`."""

    def __init__(self, code, seed):
        self.code, self.root, self.random = code, code / "environments/production", random.Random(seed)
        self.facts = {name: {"os": FACTS["os"][0], "net": FACTS["net"][0]} for name in "ab"}
        self.parameters, self.exports = {}, {}
        for path, contents in FILES.items():
            self.put(path, contents[0])

    def put(self, path, content):
        file = self.root / path
        if content is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)
        elif path.startswith(("site/", "manifests/more", "data/extra")):
            shutil.rmtree(self.root / "/".join(path.split("/")[:2]), ignore_errors=True)
        else:
            file.unlink(missing_ok=True)

    async def change(self, store):
        pick = self.random.choice
        kind = pick(["file", "file", "file", "fact", "fact", "group", "nothing"])
        if kind == "file":
            path = pick(list(FILES))
            self.put(path, pick(FILES[path]))
        elif kind == "fact":
            facts, name = self.facts[pick("ab")], pick(list(FACTS))
            facts[name] = pick(FACTS[name])
            if facts[name] is None:
                del facts[name]
        elif kind == "group":
            group = pick(GROUPS)
            self.parameters = group.get("parameters", {})
            await store.write(groups.put, "all", {"pins": ["a", "b"], **group})

    def exported_resources(self, type_name, except_node):
        others = [(node, found) for node, found in sorted(self.exports.items()) if node != except_node]
        return [ExportedResource(node, resource) for node, found in others for resource in found]

    def expected(self, node):
        compiler = Compiler(
            Environment.from_code_directory(str(self.code)), CompileOptions(storeconfigs=True)
        )
        result = compiler.compile(node._replace(parameters=self.parameters), fleet=self)
        self.exports[node.name] = result.exports
        return [resource.to_wire() for resource in result.catalog.resources if not resource.exported]


async def check_in(world, service, name):
    values = {**world.facts[name], "uptime": world.random.random()}
    facts, trusted = Facts.parse(name, documents.encode({"values": values})), trusted_facts(name)
    delivery = await service.catalog(Peer(name, trusted, None, 0, 0), facts, None)
    served = documents.unpack(delivery.product.for_stock_agents)["resources"]
    # Compared as text, because 1 == 1.0 == True.
    assert documents.encode(served) == documents.encode(world.expected(Node(name, facts.values, trusted)))
    return delivery.cached


async def run(world, parts):
    await parts.classifier.start()
    reused = Counter()
    try:
        for _ in range(STEPS):
            await world.change(parts.store)
            reused.update([await check_in(world, parts.catalogs, name) for name in "ba"])
            if world.random.random() < 0.6:
                await asyncio.sleep(SETTLING * 1.5)
                assert await check_in(world, parts.catalogs, "a"), "nothing changed but the uptime"
    finally:
        await parts.catalogs.pool.stop()
    return reused


@pytest.mark.parametrize("seed", [1, 2])
def test_cached_equals_fresh(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(stamps, "SETTLING_NS", int(SETTLING * 1e9))
    world, layout = World(tmp_path / "code", seed), Layout(str(tmp_path))
    layout.create()
    settings = ServerSettings(str(tmp_path), str(world.code), compile=CompileSettings(workers=1))
    with closing(Store(Database(Storage.find(layout)))) as store:
        reused = asyncio.run(run(world, assemble(settings, layout, store)))
    assert min(reused[True], reused[False]) > STEPS / 4
