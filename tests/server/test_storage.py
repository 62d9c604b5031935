import asyncio
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event

from tests.server import every_table
from tools.server_rig import Server
from trueup.model.diagnostics import TrueupError
from trueup.server import documents
from trueup.server.code.admission import admit
from trueup.server.layout import Layout
from trueup.server.store import catalogs, engines, nodes, schema, transfer
from trueup.server.store.catalogs import CatalogRecord
from trueup.server.store.database import Database, Storage
from trueup.server.store.deployments import Deployment
from trueup.server.store.nodes import CheckIn
from trueup.server.store.store import Store
from trueup.server.store.vault import Vault, VaultError


@pytest.fixture
def storage(tmp_path):
    layout = Layout(str(tmp_path))
    layout.create()
    return Storage.find(layout)


@pytest.fixture
def database(storage):
    with closing(Database(storage)) as opened:
        yield opened


def check_in(at, version, **fields):
    packed = documents.compress(documents.encode([version]))
    record = CatalogRecord("production", version, version, False, packed, packed, {"Host": packed})
    return CheckIn("web", at, b'{"values": {}}', {}, record, **fields)


def test_the_migrations_make_the_schema(database):
    with database.reading() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction.connection), schema.metadata) == []


def test_a_newer_database_is_refused_by_every_command_and_by_a_server_that_is_running(
    storage, database, trueup, tmp_path
):
    store, state = Store(database), storage.key_file.parents[1]
    transfer.back_up(storage.url, tmp_path / "backup")
    for file in (tmp_path / "backup", storage.url.database):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    for command in (
        ["server", "--services=ca", "--listen=127.0.0.1:0"],
        ["database", "backup", tmp_path / "another"],
        ["database", "restore", tmp_path / "backup"],
        ["database", "move", f"sqlite:///{tmp_path}/moved"],
    ):
        assert "a newer trueup wrote this database" in trueup(*command, state_dir=state, status=1)
    with closing(store), pytest.raises(TrueupError, match="a newer trueup"):
        asyncio.run(store.refresh())
        asyncio.run(store.write(nodes.deactivate, "web"))
    assert not store.reachable


def test_a_newer_state_folder_is_refused_and_left_alone(trueup, tmp_path):
    layout = Layout(str(tmp_path))
    layout.create()
    layout.storage.write_text('{"format": 2}')
    refusal = trueup("server", "--services=ca", "--listen=127.0.0.1:0", state_dir=tmp_path, status=1)
    assert "upgrade trueup" in refusal
    assert not (layout.database.exists() or layout.key.exists())


@pytest.mark.parametrize(
    ("name", "way_out"),
    [
        ("storage.json", "delete it"),
        ("storage.key", "copy server/storage.key"),
        ("trueup.db", "database restore"),
    ],
)
def test_a_file_that_was_cut_short_is_refused_with_the_way_out(trueup, tmp_path, name, way_out):
    layout = Layout(str(tmp_path))
    layout.create()
    Database(Storage.find(layout)).close()
    Storage.find(layout).remember(layout)
    os.truncate(layout.root / name, (layout.root / name).stat().st_size // 2)
    assert way_out in trueup("server", "--services=ca", "--listen=127.0.0.1:0", state_dir=tmp_path, status=1)


def test_a_backup_with_no_room_says_so_and_leaves_nothing(storage, database, tmp_path):
    def cramp(connection, _record):
        connection.execute("PRAGMA max_page_count = 5")  # a file that is larger already stays as it is

    (tmp_path / "backups").mkdir()
    event.listen(Engine, "connect", cramp)
    try:
        with pytest.raises(TrueupError, match="backups has no room"):
            transfer.back_up(storage.url, tmp_path / "backups/new")
    finally:
        event.remove(Engine, "connect", cramp)
    assert not any((tmp_path / "backups").iterdir())


def test_a_missing_or_wrong_key_is_refused_and_no_new_one_is_made(storage, database):
    storage.key_file.unlink()
    with pytest.raises(VaultError, match="there is no key"):
        Database(storage)
    assert not storage.key_file.exists()
    Vault.create(storage.key_file)
    with pytest.raises(VaultError, match="not the key of this database"):
        Database(storage)


def test_a_sealed_value_opens_only_in_its_own_place():
    vault = Vault(bytes(32))
    sealed = vault.seal(b"secret", "catalog of a")
    assert vault.unseal(sealed, "catalog of a") == b"secret"
    for damaged, place in [
        (sealed, "catalog of b"),
        (sealed[:-1], "catalog of a"),
        (sealed[:3], "catalog of a"),
    ]:
        with pytest.raises(VaultError):
            vault.unseal(damaged, place)


def test_a_delayed_check_in_undoes_neither_a_later_one_nor_a_removal(database):
    with database.writing() as transaction:
        nodes.record_check_ins(transaction, [check_in(20, "new", delayed=False)])
        nodes.record_check_ins(transaction, [check_in(10, "old")])
        assert catalogs.exported(transaction, "Host") == [("web", ["new"])]
        nodes.record_check_ins(transaction, [check_in(30, "old")])  # from the cache of another server
        assert (nodes.pin(transaction, "web").code_id, catalogs.get(transaction, "web")) == ("old", ["old"])
        nodes.deactivate(transaction, "web")
        nodes.record_check_ins(transaction, [check_in(40, "new", delayed=False)])
        assert (catalogs.exported(transaction, "Host"), nodes.summaries(transaction)) == ([], [])


def test_exports_on_trial_are_published_when_their_commit_goes_live_without_a_rollout(database):
    old, new = (Deployment("production", "production", commit, 0.0) for commit in ("old", "new"))
    with database.writing() as transaction:
        admit(transaction, "ada", "production", None, old, ())
        nodes.record_check_ins(transaction, [check_in(10, "new")])
        assert catalogs.exported(transaction, "Host") == []
        admit(transaction, "ada", "production", old, new, ())
        nodes.record_check_ins(transaction, [check_in(20, "new")])
        assert catalogs.exported(transaction, "Host") == [("web", ["new"])]


def test_a_backup_of_a_running_server_holds_no_plain_secret_and_restores_the_fleet(
    site, fleet, trueup, tmp_path
):
    site.write("manifests/site.pp", "@@notify { 'x': message => 'classified' } notify { 'classified': }")
    node, backup, state = site.node(), tmp_path / "backup", fleet.state_dir("server")
    node.catalog()
    node.report()
    trueup("database", "backup", backup)
    assert "exists already" in trueup("database", "backup", backup, status=1)
    assert backup.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(backup)) as copy:
        for table in ("authority", "catalogs", "exports", "reports"):
            cells = [
                cell
                for row in copy.execute(f"SELECT * FROM {table}")
                for cell in row
                if isinstance(cell, bytes)
            ]
            assert cells
            assert not any(cell.startswith(b"\x1f\x8b") or b"PRIVATE KEY" in cell for cell in cells)
    assert b"classified" not in backup.read_bytes()

    assert "there is no key" in trueup("database", "restore", backup, state_dir=state, status=1)
    shutil.copy(site.server.state_dir / "server/storage.key", state / "server")
    trueup("database", "restore", backup, state_dir=state)
    assert "holds a fleet already" in trueup("database", "restore", backup, state_dir=state, status=1)
    trueup("database", "move", f"sqlite:///{tmp_path}/moved.db", state_dir=state)
    (state / "server/trueup.db").unlink()
    restored = Server(fleet, site.server.code)
    assert restored.items("reports", node=node.name) == site.server.items("reports", node=node.name)
    assert list(node.at(restored).resources()) == ["Notify[classified]"]
    assert restored.stop() == 0
    assert not (state / "server/address").exists()


def test_a_backup_a_restore_and_a_move_leave_no_table_behind(storage, tmp_path):
    every_table.fill(storage)
    transfer.back_up(storage.url, tmp_path / "backup")
    # Without a write-ahead log, whose merging would fail in silence on a nearly full disk.
    assert (tmp_path / "backup").read_bytes()[18:20] == b"\1\1"
    spare = Layout(str(tmp_path / "spare"))
    transfer.restore(tmp_path / "backup", spare, Storage.find(spare, key_file=str(storage.key_file)))
    transfer.move(spare, Storage.find(spare), engines.sqlite_url(tmp_path / "moved"))
    spare.database.unlink()
    assert every_table.contents(Storage.find(spare)) == every_table.contents(storage)


def test_what_is_no_backup_is_refused(trueup, tmp_path):
    for content in (b"", b"not a database, and long enough to have a header" * 10):
        (tmp_path / "file").write_bytes(content)
        assert "not a " in trueup("database", "restore", tmp_path / "file", state_dir=tmp_path, status=1)
    assert "no database" in trueup("database", "backup", tmp_path / "new", state_dir=tmp_path, status=1)
