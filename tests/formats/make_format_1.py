"""Make format_1.tar.xz, by running the last version that wrote format 1 (commit a1bcf7a).

Usage: PYTHON -m tests.formats.make_format_1, with the Python of an environment that holds that
version and its semantic extra. It works in /srv/morelike, so that no path of yours is stored.
"""

import json
import os
import shutil
import signal
import tarfile
from pathlib import Path

import numpy as np

from morelike.library.database import FORMAT_VERSION
from tests.archives import anonymous
from tests.formats.stored import what_is_stored, what_undo_leaves
from tests.pictures import TINTS, picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server, parsed, run

WORK = Path("/srv/morelike")
PHOTOS = WORK / "photos"


def command(*arguments):
    outcome = run(*arguments)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


def stop_cleanly(server):
    server.process.send_signal(signal.SIGINT)
    server.process.wait(60)


def answer(search, images, tint="red"):
    search.mark({i["id"]: "relevant" if tint in i["path"] else "irrelevant" for i in images})


def audit(search, size, answered):
    answer(search, search.server.post(f"{search.url}/audit", {"size": size})["items"][:answered])


def teach_reds(server, first="red/0.jpg"):
    search = Search(server, name="reds", examples=[ids(server)[first]], batch_size=4, seed=1)
    for _ in range(3):
        answer(search, search.batch())
        server.get(f"{search.url}/progress")  # stores the round's top
    return search


def search_in_every_way(server):
    at, reds = ids(server), teach_reds(server)
    reds.mark({at["green/1.jpg"]: "relevant", at["blue/1.jpg"]: "skip", at["gone.jpg"]: "relevant"})
    reds.mark({at["blue/2.jpg"]: "relevant"})
    server.post(f"{reds.url}/undo")
    reds.mark({at["green/1.jpg"]: "irrelevant", at["blue/1.jpg"]: None}, key="sent-once")
    parsed(server.http.post(f"{reds.url}/labels/import", content="path,label\nblue/3.jpg,skip\n"))
    audit(reds, 5, answered=5)
    audit(reds, 4, answered=2)
    reds.change(cut=0.25)

    copy = server.post(f"{reds.url}/copy")["id"]
    parsed(server.http.patch(f"/api/sessions/{copy}", json={"name": "copied", "mode": "collect"}))
    change = [{"image": at["red/0.jpg"], "label": "irrelevant"}]
    server.post(f"/api/sessions/{copy}/labels", {"labels": change})

    uploads = [
        parsed(server.http.post("/api/uploads", content=path.read_bytes()))["id"]
        for path in (save(WORK / "upload.png", picture(n, "blue")) for n in (100, 101))
    ]
    box = {"x": 0.25, "y": 0.25, "width": 0.5, "height": 0.5}
    boxes = [{"image": at["blue/0.jpg"], **box}, {"upload": uploads[0], **box}]
    blues = Search(server, name="blues", uploads=uploads[:1], boxes=boxes, batch_size=5, seed=2)
    answer(blues, blues.batch(), "blue")

    dates = {"folder": "green", "taken_from": "2020-01-03", "taken_to": "2020-01-08"}
    tuning = {"strategy": "most-relevant", "C": 5, "kernel_width": 2, "learn_weights": False}
    Search(server, name="dated", examples=[at["green/0.jpg"]], scope=dates, cut=-0.5, **tuning)
    Search(server, name="listed", scope={"paths": ["red/1.jpg", "blue/1.jpg", "nowhere.jpg"]})
    Search(server, name="misspelt", scope={"folder": "horsse"})
    server.http.delete(Search(server, examples=[at["red/2.jpg"]]).url)
    (PHOTOS / "gone.jpg").unlink()
    rescan(server)
    return uploads


def record(name):
    """Ask a copy, since undoing changes it."""
    shutil.copytree(WORK / name, copy := WORK / "copy")
    with Server(PHOTOS, copy, env={"MORELIKE_MODEL": ""}, quiet=True) as server:
        found = {"stored": what_is_stored(server), "undone": what_undo_leaves(server)}
    shutil.rmtree(copy)
    return found


def make():
    write_photos(PHOTOS, each=10)
    save(PHOTOS / "gone.jpg", picture(50))
    shutil.copy(PHOTOS / "red/9.jpg", PHOTOS / "red/9 copy.jpg")
    # That version joins all three into a burst, although something has walked into the last.
    for n in range(3):
        shot = picture(60, "green").point(lambda value, n=n: value + n)
        if n == 2:
            shot.paste((20, 15, 10), (40, 28, 50, 36))
        save(PHOTOS / f"trap/{n}.jpg", shot, f"2021:05:01 06:00:0{n}", quality=95)

    with Server(PHOTOS, WORK / "searched", quiet=True) as server:
        assert len(server.items(f"/api/images/{ids(server)['trap/0.jpg']}/burst")) == 3
        uploads = search_in_every_way(server)
        command("backup", PHOTOS, WORK / "backup", "--data-dir", WORK / "searched")
        stop_cleanly(server)
    concept, searched = WORK / "reds.concept", ["--data-dir", WORK / "searched"]
    command("export", PHOTOS, "-s", "reds", "-o", concept, *searched)

    command("index", PHOTOS, "--model", "none", "--data-dir", WORK / "indexed")
    applied = command("apply", concept, PHOTOS, "--relative", "--data-dir", WORK / "indexed")
    shutil.rmtree(WORK / "indexed")
    command("index", PHOTOS, "--model", "none", "--data-dir", WORK / "indexed")

    rng, paths = np.random.default_rng(0), [f"{t}/{n}.jpg" for t in TINTS for n in range(10)]
    np.save(WORK / "v.npy", rng.normal(size=(3, 32)).repeat(10, 0) + rng.normal(0, 0.3, (30, 32)))
    (WORK / "v.txt").write_text("\n".join(paths))
    imported = ["--root", PHOTOS, "--data-dir", WORK / "imported"]
    command("import-vectors", WORK / "v.npy", WORK / "v.txt", *imported)
    with Server(PHOTOS, WORK / "imported", quiet=True) as server:
        teach_reds(server)
        command("backup", PHOTOS, WORK / "imported-backup", "--data-dir", WORK / "imported")
        stop_cleanly(server)

    # Killed, so that its labels are still in the write-ahead log.
    with Server(PHOTOS, WORK / "dinov2", "--model", "facebook/dinov2-small", quiet=True) as server:
        teach_reds(server)

    expected = {name: record(name) for name in ("searched", "indexed", "imported", "dinov2")}
    expected |= {"uploads": uploads, "applied": applied.splitlines()}
    (WORK / "expected.json").write_text(json.dumps(expected))
    for scrap in ("upload.png", "v.npy", "v.txt"):
        (WORK / scrap).unlink()


if __name__ == "__main__":
    assert FORMAT_VERSION == 1, "Run this with the version that wrote format 1."
    WORK.mkdir()
    try:
        make()
        with tarfile.open(Path(__file__).with_name("format_1.tar.xz"), "w:xz") as archive:
            for name in sorted(os.listdir(WORK)):
                archive.add(WORK / name, name, filter=anonymous)
    finally:
        shutil.rmtree(WORK)
