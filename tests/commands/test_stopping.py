import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.pictures import write_photos
from tests.searching import Search, ids
from tests.server import Server


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_stopped_server_leaves_every_label_in_the_database_file(tmp_path, stop):
    def as_in_a_terminal():
        signal.signal(stop, signal.SIG_DFL)

    photos, data = write_photos(tmp_path / "photos", each=4), tmp_path / "data"
    with Server(photos, data, before_start=as_in_a_terminal) as server:
        search = Search(server)
        for image in ids(server).values():
            search.mark({image: "relevant"})
        os.killpg(server.process.pid, stop)
        assert server.process.wait(60) == (130 if stop == signal.SIGINT else -signal.SIGTERM)
        assert "Traceback" not in server.output()
    assert not any(log.stat().st_size for log in data.glob("*-wal"))
    with closing(sqlite3.connect(shutil.copy(data / "morelike.db", tmp_path))) as copy:
        assert copy.execute("SELECT count(*) FROM labels").fetchone() == (12,)
