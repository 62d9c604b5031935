import itertools

import pytest

from tools import invented_fleet
from tools.console_client import Visitor
from trueup.operations.local_fleet import LocalFleet

numbers = itertools.count()


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    """More nodes than one page lists. Tests may add their own, and leave these as they are."""
    root = tmp_path_factory.mktemp("console")
    with LocalFleet(root) as processes:
        started = invented_fleet.start(processes, root, size=60, runs=2)
        yield started
        assert "Traceback" not in started.server.log
        assert "tuo1." not in started.server.log
        assert "tuc1." not in started.server.log


@pytest.fixture(scope="session")
def visitor(invented):
    """Signs a new operator in."""

    def sign_in(role="admin", name=None):
        token = invented.server.api("PUT", "operators", name or f"{role}{next(numbers)}", role=role)["token"]
        return Visitor(invented.server).signed_in(token)

    return sign_in


@pytest.fixture(scope="module")
def viewer(visitor):
    return visitor("viewer")
