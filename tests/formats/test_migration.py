"""When a data folder is migrated and when it is left alone, and what a failure leaves."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from morelike.catalog import migration
from morelike.catalog.backup import back_up
from morelike.catalog.data_folder import InUseError, own_data_folder
from morelike.catalog.database import FORMAT_VERSION, peek, stored_format
from morelike.data_files import DATABASE
from morelike.errors import ConflictError, NotFoundError, StorageError
from morelike.indexing.collection import find_collection, open_collection, visit_collection
from morelike.settings import Settings
from tests.formats.killing import ROOT
from tests.server import run

KEPT = "morelike.format-1.db"


def dump(data):
    with peek(data) as connection:
        return stored_format(data), list(connection.iterdump())


def dump_of_kept(data):
    with closing(sqlite3.connect(f"{(data / KEPT).as_uri()}?immutable=1", uri=True)) as kept:
        return kept.execute("PRAGMA user_version").fetchone()[0], list(kept.iterdump())


def files(folder):
    """A folder's time shows even a file that came and went."""
    paths = [folder, *folder.rglob("*")]
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}


def own(data):
    with own_data_folder(ROOT, data, Settings()):
        pass


def visit(old, name="searched"):
    with visit_collection(Settings(folder=old / "photos", data_dir=old / name)) as collection:
        return len(collection.catalog)


def test_migrated_and_new_folders_have_the_same_tables(old):
    def tables(data):
        own(data)
        with peek(data) as connection:
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
            return set(connection.execute("SELECT name, sql FROM sqlite_master"))

    assert tables(old / "searched") == tables(old / "indexed") == tables(old / "new")
    assert not (old / "new" / KEPT).exists()


def test_every_script_is_run():
    scripts = Path(migration.__file__).with_name("schema").glob("*.sql")
    assert sorted(int(script.stem) for script in scripts) == list(range(1, FORMAT_VERSION + 1))


def test_bursts_are_worked_out_again(old):
    bursts = "SELECT count(burst) FROM images"
    with peek(old / "searched") as connection:
        assert connection.execute(bursts).fetchone() == (3,)
    with own_data_folder(ROOT, old / "searched", Settings()) as database:
        assert (database.value(bursts), database.fact("bursts_due")) == (0, True)


@pytest.mark.skipif(sys.platform != "linux", reason="forks and sends SIGKILL")
@pytest.mark.parametrize("name", ["searched", "backup", "indexed", "imported", "dinov2"])
def test_a_kill_at_any_step_loses_nothing(old, tmp_path, name):
    def others(data):
        return {p.relative_to(data): p.read_bytes() for p in data.rglob("*.bin")}

    command = [sys.executable, "-m", "tests.formats.killing", old / name, tmp_path / "copies"]
    stride = "1" if name == "searched" else "4"  # all run the same statements
    subprocess.run([*command, stride], cwd=Path(__file__).parents[2], check=True)
    *killed, unharmed = sorted((tmp_path / "copies").iterdir())
    before, after, vectors = dump(old / name), dump(unharmed), others(old / name)
    assert {stored_format(data) for data in killed} == {1, FORMAT_VERSION}
    assert any(list(data.glob("*.partial")) for data in killed)
    for data in killed:
        assert dump(data) in (before, after), data
        own(data)
        assert (dump(data), dump_of_kept(data), others(data)) == (after, before, vectors), data
        assert not list(data.glob("*.partial*"))
        shutil.rmtree(data)


@pytest.mark.parametrize("fault", ["backup", "script"])
def test_a_migration_that_fails_changes_nothing(old, tmp_path, monkeypatch, fault):
    data, before = old / "searched", dump(old / "searched")
    if fault == "backup":
        (data / KEPT).mkdir()
    else:
        scripts = shutil.copytree(migration._SCRIPTS, tmp_path / "scripts")
        with (scripts / f"{FORMAT_VERSION}.sql").open("a") as last:
            last.write("DELETE FROM labels; INSERT INTO facts VALUES ('places', '');")
        monkeypatch.setattr(migration, "_SCRIPTS", scripts)
    with pytest.raises(StorageError, match="unchanged"):
        own(data)
    assert dump(data) == before


def test_visitors_at_once_migrate_once(old, monkeypatch):
    copies, keep, together = [], migration.keep_database, threading.Barrier(4)
    monkeypatch.setattr(migration, "keep_database", lambda *where: copies.append(keep(*where)))

    def visit_together(_):
        together.wait()
        return visit(old)

    with ThreadPoolExecutor(4) as visitors:
        assert list(visitors.map(visit_together, range(4))) == [34] * 4
    own(old / "searched")
    assert (len(copies), stored_format(old / "searched")) == (1, FORMAT_VERSION)


def test_beside_an_older_server_only_a_backup_works(old):
    data, before = old / "searched", dump(old / "searched")
    with FileLock(data / "morelike.lock"):
        refusal = run("searches", old / "photos", "--data-dir", data)
        assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
        assert f"An older morelike is using the data folder {data}" in refusal.stderr
        with pytest.raises(InUseError):
            own(data)
        back_up(data, old / "beside")
    back_up(data, old / "alone")
    assert dump(data) == dump(old / "beside") == dump(old / "alone") == before
    assert not (data / KEPT).exists()


def make_newer(data, only_in_the_log):
    with closing(sqlite3.connect(data / DATABASE)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
        as_after_a_crash = {path: path.read_bytes() for path in data.glob(f"{DATABASE}*")}
    if only_in_the_log:
        for path, content in as_after_a_crash.items():
            path.write_bytes(content)


@pytest.mark.parametrize("only_in_the_log", [False, True])
def test_a_newer_folder_is_refused_by_name_and_untouched(old, only_in_the_log):
    data = shutil.move(old / "searched", old / "home" / "searched")
    make_newer(data, only_in_the_log)
    # The pictures have moved as well, so the folder must be recognised to be refused.
    before, settings = files(old / "home"), Settings(folder=old / "photos", data_home=old / "home")
    refusal = f"searched was written by a newer morelike .format {FORMAT_VERSION + 1}"
    for opening in (open_collection, visit_collection):
        with pytest.raises(ConflictError, match=refusal), opening(settings):
            pass
    with pytest.raises(ConflictError, match=refusal):
        back_up(data, old / "copy")
    assert files(old / "home") == before


@pytest.mark.parametrize("name", ["searched", "backup", "dinov2", "dinov2 without -shm"])
def test_finding_a_collection_writes_nothing(old, name):
    home = old / "home"
    data = shutil.move(old / name.split()[0], home / "wanted")
    if "-shm" in name:
        (data / f"{DATABASE}-shm").unlink()
    for other, content in (("damaged", b"overwritten" * 1000), ("empty", b"")):
        (home / other).mkdir()
        (home / other / DATABASE).write_bytes(content)
    before = files(home)
    for folder in (ROOT, old / "photos"):  # where it was, and where it has moved
        assert find_collection(Settings(folder=folder, data_home=home))[1] == data
    assert not find_collection(Settings(folder=old / "indexed", data_home=home))[1].exists()
    nowhere = Settings(folder=old / "nowhere", data_dir=data)
    with pytest.raises(NotFoundError), open_collection(nowhere):
        pass
    assert files(home) == before


def test_exporting_from_a_backup_leaves_it_as_it_is(old, command):
    place, before = (old / "photos", "--data-dir", old / "backup"), files(old / "backup")
    searches = [line.split()[0] for line in command("searches", *place).out.decode().splitlines()]
    exports = [command("export", *place, "-s", each, "-f", "labels") for each in searches[1:]]
    assert {done.code for done in exports} == {0} and any(b"relevant" in d.out for d in exports)
    assert files(old / "backup") == before
