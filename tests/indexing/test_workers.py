"""A file that hangs or crashes its decoder costs that file only."""

import os
import time
from contextlib import closing

from morelike.decoding.workers import Workers
from morelike.errors import UnreadableError


def decode(job):
    if job == "hangs":
        time.sleep(600)
    if job == "crashes":
        os.abort()
    return job.upper()


def test_the_other_files_are_read_in_order():
    with closing(Workers(2, timeout=3)) as workers:
        jobs = ["a", "crashes", "b", "hangs", "c"]
        a, crashed, b, hung, c = (outcome for _, outcome in workers.map(decode, jobs))
    assert (a, b, c) == ("A", "B", "C")
    assert isinstance(crashed, UnreadableError) and "crashed" in str(crashed)
    assert isinstance(hung, UnreadableError) and "over 3 seconds" in str(hung)
