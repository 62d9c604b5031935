import pytest

from trueup.ansible.connection import Connection
from trueup.push.ssh import Sessions


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The home of sessions with this machine, which are child processes and need no SSH."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        patch.setenv("XDG_CACHE_HOME", str(folder / ".cache"))
        patch.setenv("TRUEUP_STATE_DIR", str(folder / "state"))
        patch.setenv("TRUEUP_CONFIG", "/dev/null")
        patch.setenv("PATH", "/usr/bin:/bin")
        yield folder


@pytest.fixture
def session(home):
    opened = Sessions().open(Connection("here", "here", local=True))
    yield opened
    opened.close()
