import pytest

from tests.engine.harness import Node
from tests.engine.things import World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def node(tmp_path, world):
    return Node(tmp_path / "state", types=[world.type])
