import base64
import hashlib
import os

import pytest

from trueup.ansible.modules.call import ModuleCall, Outcome, Upload
from trueup.ansible.modules.entry import run_module


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def call(tmp_path_factory):
    """Runs a module as the controller does. `data` is uploaded, and `withheld` is only announced."""
    state = str(tmp_path_factory.mktemp("state"))

    def run(name, arguments, *, data=None, withheld=None, **fields):
        if (content := data or withheld) is not None:
            encoded = data and base64.b64encode(data).decode()
            fields["upload"] = Upload("sent", hashlib.sha1(content).hexdigest(), encoded)
        given = {
            key: str(value) if isinstance(value, os.PathLike) else value for key, value in arguments.items()
        }
        return Outcome.from_wire(run_module(ModuleCall(name, given, state_dir=state, **fields).to_wire()))

    run.state = state
    return run
