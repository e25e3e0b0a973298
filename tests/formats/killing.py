"""Open copies of a data folder, and kill each STRIDE steps later than the last, until one finishes.

Usage: python -m tests.formats.killing DATA_FOLDER COPIES STRIDE
"""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

from morelike.catalog.data_folder import own_data_folder
from morelike.settings import Settings

ROOT = Path("/srv/morelike/photos")


def open_and_die(directory, fatal_step):
    """A step is a statement, also one inside SQLite's copy, or a flush, rename or removal."""
    steps, connect, fsync = itertools.count(), sqlite3.connect, os.fsync

    def step(*_):
        if next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        if not options.get("uri"):
            # As in a large database, unfinished changes must reach the disk.
            connection.execute("PRAGMA cache_size = 1")
        connection.set_trace_callback(step)
        return connection

    sqlite3.connect, os.fsync = watched, lambda file: step() or fsync(file)
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
    with own_data_folder(ROOT, directory, Settings()):
        os._exit(0)


if __name__ == "__main__":
    for number in itertools.count(step=int(sys.argv[3])):
        copy = shutil.copytree(sys.argv[1], Path(sys.argv[2], f"{number:04}"))
        if not (child := os.fork()):
            open_and_die(copy, number)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(code)
