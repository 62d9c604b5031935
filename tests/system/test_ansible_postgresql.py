"""The modules for PostgreSQL, on a real server."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.ansible.modules.scenarios import with_trueup

ANN = "an\"n's"
STEPS = [
    ("user", {"name": ANN, "password": "fir\\st'", "role_attr_flags": "CREATEDB"}),
    ("user", {"name": ANN, "password": "second", "conn_limit": 3}),
    ("db", {"name": "app", "encoding": "UTF-8", "template": "template0"}),
    ("db", {"name": "app", "owner": ANN}),
    ("schema", {"name": "own", "db": "app", "owner": ANN}),
    ("ext", {"name": "plpgsql", "db": "app", "state": "absent"}),
    ("ext", {"name": "plpgsql", "db": "app"}),
    ("privs", {"db": "app", "roles": ANN, "type": "schema", "objs": "public", "privs": "CREATE"}),
    ("privs", {"db": "app", "roles": ANN, "type": "default_privs", "objs": "TABLES", "privs": "SELECT"}),
    ("privs", {"db": "app", "roles": ANN, "type": "group", "objs": "pg_monitor"}),
    ("privs", {"db": "app", "roles": "PUBLIC", "type": "database", "privs": "ALL", "state": "absent"}),
    ("db", {"name": "app", "state": "absent"}),
    ("user", {"name": ANN, "state": "absent"}),
]


@pytest.fixture
def socket_folder():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "postgres")

        def run(program, *arguments):
            command = [programs / program, "-D", os.path.join(folder, "data"), *arguments]
            subprocess.run(command, user="postgres", cwd="/", check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--no-sync", "--encoding=UTF8")
        options = f"-c listen_addresses= -c fsync=off -p 5432 -k {folder}"
        run("pg_ctl", "start", "--wait", f"--log={folder}/log", f"--options={options}")
        yield folder
        run("pg_ctl", "stop", "--wait", "--mode=immediate")


def test_each_change_is_foreseen_and_made_once(socket_folder):
    for module, arguments in STEPS:
        given = {**arguments, "login_unix_socket": socket_folder}
        results = [with_trueup(f"postgresql_{module}", given, check) for check in (True, False, False)]
        outcomes = [result["msg"] if result.get("failed") else result["changed"] for result in results]
        assert outcomes == [True, True, False], arguments
