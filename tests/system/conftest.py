import pytest

from tools.testbed import Network


@pytest.fixture(scope="module")
def network():
    """A bridge for one test module. `network.up(name, peers=True)` boots a host on it."""
    with Network() as bridge:
        yield bridge


@pytest.fixture(scope="module")
def host(network):
    """A bare host with trueup, shared by the tests of one module."""
    return network.up("node")


@pytest.fixture(scope="module")
def peer(network):
    """A host that also has real Puppet, Facter and Puppet Server, shared by the tests of one module."""
    return network.up("peer", peers=True)
