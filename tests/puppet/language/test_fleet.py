import pytest

from tests.puppet.site_builder import Site
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.puppet.fleet import ExportedResource
from trueup.puppet.node import Node

CODE = """
define member($port, $key) { notify { "member ${title}": message => $port } }
node /^web/ {
  @@member { $trusted['certname']: port => 80, key => Sensitive('k'), tag => $facts['pool'] }
  @@host { $trusted['certname']: ip => '192.0.2.1' }
}
node web3 { @@host { 'web3': ip => '192.0.2.3' } Host <<| |>> }
node balancer {
  Member <<| tag == 'blue' |>> { port => 8080 } -> notify { 'reload': }
  Member <<| title == 'web1' |>>
}
node clash { host { 'web1': } Host <<| |>> }
node curious { notify { n: message => puppetdb_query('nodes {}') } }
"""


class Store:
    """Keeps each node's exports as a server does, in their wire form."""

    def __init__(self, site):
        self.site = site
        self.exports = {}

    def check_in(self, name, **facts):
        result = self.site.compiler.compile(Node(name, facts), fleet=self)
        self.exports[name] = [each.to_wire(mark_secrets=True) for each in result.exports]
        return result

    def exported_resources(self, type_name, except_node):
        return [
            ExportedResource(node, CatalogResource.from_wire(each))
            for node, exports in self.exports.items()
            for each in exports
            if node != except_node and each["type"] == type_name
        ]

    def query(self, query):
        return [query, *self.exports]


@pytest.fixture
def store(tmp_path):
    store = Store(Site(tmp_path, {"manifests/site.pp": CODE}, storeconfigs=True))
    store.check_in("web1", pool="blue")
    store.check_in("web2", pool="green")
    return store


def declared(result):
    return {str(each.ref): each for each in result.catalog.resources[4:]}


def test_a_collector_gets_what_other_nodes_export(store):
    resources = declared(store.check_in("balancer"))
    assert list(resources) == ["Notify[reload]", "Member[web1]", "Notify[member web1]"]
    assert resources["Member[web1]"].parameters == {
        "port": 8080,
        "key": Sensitive("k"),
        "tag": "blue",
        "before": ["Notify[reload]"],
    }
    assert not resources["Member[web1]"].exported


def test_an_export_is_applied_by_its_own_node_only_if_that_collects_it(store):
    assert all(each.exported for each in declared(store.check_in("web1", pool="blue")).values())
    result = store.check_in("web3")
    assert {ref: each.exported for ref, each in declared(result).items()} == dict.fromkeys(
        ["Host[web3]", "Host[web1]", "Host[web2]"], False
    )
    assert [str(each.ref) for each in result.exports] == ["Host[web3]"]


def test_a_clash_with_an_export_names_the_node(store):
    with pytest.raises(TrueupError, match=r"site.pp:12.*Host\[web1\], which web1 exports"):
        store.check_in("clash")


@pytest.mark.parametrize("node", ["balancer", "curious"])
def test_the_record_follows_the_fleet(store, node):
    record = store.site.compiler.compile(Node(node), fleet=store).record
    store.check_in("web2", pool="green")
    assert record.holds_for_fleet(store)
    store.check_in("web4", pool="blue")
    assert not record.holds_for_fleet(store)


def test_a_query_needs_a_server(store):
    with pytest.raises(TrueupError, match="only a server"):
        store.site.compiler.compile(Node("curious"))


def test_a_secret_in_an_export_stays_marked_in_all_that_it_reaches(store):
    member = store.exports["web1"][0]
    member["parameters"]["port"], member["secret_parameters"] = "decrypted", ["port"]
    store.site.write({"manifests/site.pp": CODE + "node plain { Member <<| title == 'web1' |>> }"})
    marked = {ref: each.secret_parameters for ref, each in declared(store.check_in("plain")).items()}
    assert marked == {"Member[web1]": {"port"}, "Notify[member web1]": {"message"}}
