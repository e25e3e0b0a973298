"""`morelike import-vectors`, and searching what it made."""

import csv
import io
import os

import numpy as np
import pytest

from morelike.errors import ConflictError, MorelikeError
from morelike.indexing.collection import open_collection, visit_collection
from morelike.indexing.importing.job import import_collection
from morelike.settings import Settings
from tests.learning.worlds import BLOCKS, World
from tests.pictures import picture, save
from tests.searching import Search
from tests.server import Server, run

PATHS = ["a/1.jpg", "a/2.jpg", "b/é 3.jpg"]
VECTORS = np.eye(3, 16, dtype=np.float32)


def write(folder, vectors, paths):
    np.save(folder / "vectors.npy", vectors)
    listed = paths if isinstance(paths, bytes) else "".join(f"{p}\n" for p in paths).encode()
    (folder / "paths.txt").write_bytes(listed)
    return folder / "vectors.npy", folder / "paths.txt"


def settings(folder):
    return Settings(folder=folder / "photos", data_dir=folder / "data")


def imports(folder, vectors=VECTORS, paths=PATHS, append=False):
    files = write(folder, vectors, paths)
    return import_collection(settings(folder), *files, append, None, lambda *_: None)


def stored(folder):
    with visit_collection(settings(folder)) as collection:
        rows = np.arange(len(collection.catalog))
        paths = [image.path for image in collection.catalog.images(rows)]
        return paths, collection.snapshots.current().vectors.take(rows).tolist()


@pytest.mark.parametrize(
    "listed",
    [
        "\r\n".join(PATHS).encode("utf-8-sig"),
        "\r\n".join(PATHS).encode("utf-16"),
        "\r\n".join(PATHS).encode("cp1252"),
        "\n".join(["path", *PATHS, "", ""]).encode(),
        "\n".join(f"./{path}" for path in PATHS).encode(),
        "\n".join(f'"{path}"' for path in PATHS).replace("/", "\\").encode(),
    ],
    ids=["notepad", "powershell", "excel", "header", "find", "explorer"],
)
def test_lists_as_people_save_them_give_the_same_collection(tmp_path, listed):
    imports(tmp_path, paths=listed)
    assert stored(tmp_path) == (PATHS, VECTORS.tolist())


@pytest.mark.parametrize(
    ("vectors", "paths", "cause"),
    [
        (VECTORS, ["x.jpg", "y.jpg"], "3 vectors.*2 paths.*line 2"),
        (VECTORS[:2], ["x.jpg", "y.jpg", "z.jpg"], "line 3 is the first path without"),
        (VECTORS * [[1], [np.nan], [1]], ["x.jpg", "y.jpg", "z.jpg"], "Line 2.*NaN"),
        (VECTORS, ["x.jpg", "y.jpg", "./x.jpg"], "Line 3.*repeats line 1"),
        (VECTORS, ["x.jpg", "a/2.jpg", "z.jpg"], "Line 2.*already"),
        (VECTORS, ["x.jpg", "../y.jpg", "z.jpg"], "Line 2.*outside the root"),
        (VECTORS, ["/elsewhere/x.jpg", "y.jpg", "z.jpg"], "Line 1.*outside the root"),
        (VECTORS[:, :8], ["x.jpg", "y.jpg", "z.jpg"], "8 numbers each"),
        (VECTORS.astype(np.int8), ["x.jpg", "y.jpg", "z.jpg"], "float16 or float32"),
    ],
)
def test_a_fault_is_named_and_nothing_is_half_imported(tmp_path, vectors, paths, cause):
    imports(tmp_path)
    with pytest.raises(MorelikeError, match=cause):
        imports(tmp_path, vectors, paths, append=True)
    assert stored(tmp_path) == (PATHS, VECTORS.tolist())


def test_rows_are_added_only_when_asked(tmp_path):
    imports(tmp_path, VECTORS[:2].astype(np.float16), PATHS[:2])
    with pytest.raises(MorelikeError, match="--append"):
        imports(tmp_path, VECTORS[2:], PATHS[2:])
    assert imports(tmp_path, VECTORS[2:], PATHS[2:], append=True).total == 3
    assert stored(tmp_path) == (PATHS, VECTORS.tolist())


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Searched through the compressed index, while its folder is out of reach."""
    folder, world = tmp_path_factory.mktemp("large"), World(6000, BLOCKS[2:], kinds=20, noise=1.2)
    paths = [f"{kind}/{row}.jpg" for row, kind in enumerate(world.kinds["model"])]
    env, where = {"MORELIKE_EXACT_LIMIT": 1000}, ("--data-dir", folder / "data")
    files = write(folder, world.raw, paths)
    done = run("import-vectors", *files, "--root", folder / "photos", *where, env=env)
    assert done.returncode == 0 and list(folder.rglob("*.segment"))
    with Server(folder / "photos", folder / "data", env=env) as server:
        server.photos = folder / "photos"
        yield server


def taught(server, **start):
    example = server.get("/api/images", folder="3", limit=1)["items"][0]
    search = Search(server, examples=[example["id"]], seed=1, **start)
    for _ in range(3):
        search.answer_batch(lambda path: path.startswith("3/"))
    return search


def test_it_is_ready_without_its_files_and_shows_them_when_they_come(large):
    assert large.get("/api/status")["state"] == "ready"
    (image,) = large.get("/api/images", limit=1)["items"]
    assert large.http.get(f"/api/images/{image['id']}/thumbnail").status_code == 404
    save(large.photos / image["path"], picture(1))
    assert large.http.get(f"/api/images/{image['id']}/thumbnail").status_code == 200


def test_pages_list_every_image_once_and_the_export_agrees(large):
    search = taught(large)
    results = search.results()
    assert sum(image["path"].startswith("3/") for image in results[:100]) >= 95
    assert len({image["id"] for image in results}) == len(results)
    assert len(results) == 6000 - search.state()["pools"]["irrelevant"]
    exported = large.http.get(f"{search.url}/export").content.decode("utf-8-sig")
    wanted = {i["path"] for i in results if i["above_cut"] or i["label"] == "relevant"}
    assert {row["path"] for row in csv.DictReader(io.StringIO(exported))} == wanted


def test_an_audit_counts_what_is_left(large):
    search = taught(large)
    audit = large.post(f"{search.url}/audit", {"size": 400})["items"]
    search.mark(
        {i["id"]: "relevant" if i["path"].startswith("3/") else "irrelevant" for i in audit}
    )
    left = large.get("/api/images", folder="3")["total"] - search.state()["pools"]["relevant"]
    assert large.get(f"{search.url}/estimate")["remaining"]["best"] == pytest.approx(left, rel=0.3)


def test_one_name_in_an_old_encoding_does_not_garble_the_others(tmp_path):
    names = [b"caf\xe9.jpg", "é.jpg".encode(), b"plain.jpg"]
    (tmp_path / "photos").mkdir()
    for name in names:
        (tmp_path / "photos" / os.fsdecode(name)).touch()
    imports(tmp_path, paths=b"\n".join(names))
    assert stored(tmp_path)[0] == ["caf\\xe9.jpg", "é.jpg", "plain.jpg"]


def test_imported_vectors_are_searched_only_by_the_model_that_made_them(tmp_path):
    def model_of(folder, **given):
        with open_collection(settings(folder).model_copy(update=given)) as collection:
            return collection.status.model.name

    imports(tmp_path)
    assert model_of(tmp_path) is None
    (named := tmp_path / "named").mkdir()
    import_collection(settings(named), *write(named, VECTORS, PATHS), False, "a/b", lambda *_: None)
    assert model_of(named) == "a/b"
    with pytest.raises(ConflictError, match="made by a/b"):
        model_of(named, model="c/d")
