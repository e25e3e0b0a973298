"""`morelike index --cluster`, with a real scheduler and real workers on loopback."""

import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client

from tests.models import tiny_model
from tests.pictures import write_photos
from tests.server import COMMAND, environment, free_port, run, wait_for
from tests.slow_link import slow_link

NO_MODEL = {"MORELIKE_MODEL": "none"}
MANUAL = (Path(__file__).parents[2] / "docs" / "cluster.md").read_text()


@contextmanager
def dask(*arguments, env=None):
    """With the options that the manual gives."""
    documented = re.search(rf"^dask {arguments[0]} .*10\.0\.0\.1\S*([^#\n]*)", MANUAL, re.M)[1]
    command = [sys.executable, "-m", "dask", *map(str, arguments), *documented.split()]
    process = subprocess.Popen(
        [*command, "--host", "127.0.0.1"],
        env=environment(env),
        cwd=tempfile.gettempdir(),  # away from the checkout's own record of the version
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def client():
    port = free_port()
    with (
        dask("scheduler", "--port", port),
        Client(f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def start_workers(client):
    def start(count, *arguments, env=None):
        options = (client.scheduler.address, "--nthreads", 1, "--no-nanny", *arguments)
        started = [running.enter_context(dask("worker", *options, env=env)) for _ in range(count)]
        client.wait_for_workers(count, 120)
        return started

    with ExitStack() as running:
        yield start
    wait_for(lambda: not client.nthreads())


def query(data, sql):
    with closing(sqlite3.connect(f"file:{data}/morelike.db?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def index_of(data):
    """Everything but the images' ids, which are random."""
    tables = ["files", "contents", "folders", "checksums"]
    rows = [query(data, f"SELECT * FROM {table}") for table in tables]
    rows += query(data, "SELECT row, path, width, height, taken_at, described, burst FROM images")
    return rows, {path.name: path.read_bytes() for path in (data / "vectors").glob("*.bin")}


def has_images(data):
    try:
        return bool(query(data, "SELECT 1 FROM images"))
    except sqlite3.OperationalError:
        return False


def index_on(address, tmp_path, *arguments, **env):
    photos = tmp_path / "photos"
    if not photos.exists():
        write_photos(photos, each=2)
    options = ("--data-dir", tmp_path / "data", "--cluster", address, *arguments)
    return run("index", photos, *options, env=NO_MODEL | env)


def assert_refused(result, cause):
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_a_cluster_index_equals_the_local_one_though_a_worker_is_killed_midway(
    client, start_workers, tmp_path
):
    photos = write_photos(tmp_path / "photos", each=130)
    (photos / "empty.jpg").touch()
    os.link(photos / "red/0.jpg", photos / os.fsdecode(b"caf\xe9.jpg"))
    assert run("index", photos, "--data-dir", tmp_path / "local", env=NO_MODEL).returncode == 0

    victim, _ = start_workers(2)
    data, address = tmp_path / "cluster", client.scheduler.address
    command = [*COMMAND, "index", photos, "--data-dir", data, "--cluster", address]
    with subprocess.Popen(command, env=environment(NO_MODEL)) as indexing:
        wait_for(lambda: has_images(data) or indexing.poll() is not None)
        busy_workers = sum(map(bool, client.processing().values()))
        decoders = psutil.Process(victim.pid).children()
        victim.kill()
    assert (indexing.returncode, busy_workers, len(decoders)) == (0, 2, 1)
    assert query(data, "SELECT count(*) FROM images") == [(390,)]
    assert index_of(data) == index_of(tmp_path / "local")


def test_the_model_runs_on_the_workers_and_gives_the_local_vectors(client, start_workers, tmp_path):
    tiny_model("Siglip", model := tmp_path / "model")
    start_workers(1, "--nthreads", 2)
    result = index_on(client.scheduler.address, tmp_path, "--model", model)
    assert result.returncode == 0, result.stderr
    run("index", tmp_path / "photos", "--data-dir", tmp_path / "local", "--model", model)
    for name in ("model", "regions"):
        there, here = (
            next(tmp_path.glob(f"{data}/vectors/{name}-*.bin")).read_bytes()
            for data in ("data", "local")
        )
        assert there == here != b""

    [regions] = tmp_path.glob("data/vectors/regions-*.bin")
    regions.unlink()
    with closing(sqlite3.connect(tmp_path / "data/morelike.db")) as database, database:
        database.execute("DELETE FROM checksums WHERE store LIKE 'regions%'")
    assert index_on(client.scheduler.address, tmp_path, "--model", model).returncode == 0
    assert regions.read_bytes() == here  # as a collection from before regions gains them


def test_the_manuals_commands_listen_only_where_they_are_told_to(client, start_workers):
    (worker,) = start_workers(1)
    for pid in (client.run_on_scheduler(os.getpid), worker.pid):
        sockets = psutil.Process(pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_results_arrive_over_a_slow_link(client, start_workers, tmp_path):
    start_workers(1)
    with slow_link(int(client.scheduler.address.rpartition(":")[2]), seconds_each_way=0.3) as port:
        result = index_on(f"127.0.0.1:{port}", tmp_path)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (0, "6 images ready.")


def test_a_cluster_that_loses_its_last_worker_midway_says_so(client, start_workers, tmp_path):
    def die_at_the_first_task():
        from morelike.indexing import cluster_tasks

        cluster_tasks.readable_size = lambda _: os._exit(1)

    start_workers(1)
    client.run(die_at_the_first_task)
    result = index_on(client.scheduler.address, tmp_path, MORELIKE_CLUSTER_SECONDS=2)
    assert_refused(result, "dask worker")
    assert "Task" not in result.stderr  # asyncio's complaint about one left behind


def test_a_worker_that_sees_another_folder_is_named_and_no_file_is_blamed(
    client, start_workers, tmp_path
):
    # One machine has one file system, so this worker is made to look under another root.
    def look_elsewhere():
        stat = os.stat

        def moved(path, **how):
            return stat(path.with_name("other") if str(path).endswith(".jpg") else path, **how)

        os.stat = moved

    start_workers(1)
    client.run(look_elsewhere)
    assert_refused(index_on(client.scheduler.address, tmp_path), "at the same path")
    assert query(tmp_path / "data", "SELECT * FROM files") == []


def test_a_worker_with_another_version_is_named(client, start_workers, tmp_path):
    record = Path(tmp_path, "site", "morelike-0.0.1.dist-info", "METADATA")
    record.parent.mkdir(parents=True)
    record.write_text("Name: morelike\nVersion: 0.0.1\n")
    start_workers(1, env={"PYTHONPATH": tmp_path / "site"})
    (address,) = client.nthreads()
    assert_refused(index_on(client.scheduler.address, tmp_path), f"{address} runs morelike 0.0.1")


def test_a_cluster_without_workers_is_not_awaited_for_ever(client, tmp_path):
    result = index_on(client.scheduler.address, tmp_path, MORELIKE_CLUSTER_SECONDS=2)
    assert_refused(result, "dask worker")


def test_an_unreachable_scheduler_is_named(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    result = index_on(address, tmp_path, MORELIKE_CLUSTER_SECONDS=0.2)
    assert_refused(result, f"No Dask scheduler answers at {address}")


def test_without_dask_the_extra_is_named(tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError")
    assert_refused(index_on(f"127.0.0.1:{free_port()}", tmp_path, PYTHONPATH=tmp_path), "[cluster]")
