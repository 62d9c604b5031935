import pytest

from tests.engine.harness import Node


@pytest.fixture
def node(tmp_path):
    return Node(str(tmp_path / "state"))
