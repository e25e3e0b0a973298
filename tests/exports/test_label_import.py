import unicodedata

import pytest

from morelike.constants import MAX_IMPORTED_LABELS
from morelike.tables import as_text
from tests.searching import Search
from tests.server import parsed

ETE = "été 2024/海 #1 100%.jpeg"


def send(search, data):
    body = data.encode() if isinstance(data, str) else data
    return search.server.http.post(f"{search.url}/labels/import", content=body)


@pytest.fixture
def fresh(album):
    return Search(album.server)


@pytest.mark.parametrize("with_ids", [True, False])
def test_exported_labels_import_again_unchanged(album, awkward, fresh, with_ids):
    awkward.mark({album.ids["red/1.jpg"]: "irrelevant", album.ids["red/2.jpg"]: "skip"})
    data = album.server.http.get(f"{awkward.url}/export?format=labels").content
    report = parsed(send(fresh, data if with_ids else data.replace(b",id\r\n", b",other\r\n")))
    assert fresh.labels() == awkward.labels()
    assert (report["imported"], report["unmatched"]) == (18, [])
    assert parsed(send(fresh, data))["changed"] == 0


def test_predictions_in_exported_results_do_not_become_labels(album, reds, fresh):
    report = parsed(send(fresh, album.server.http.get(f"{reds.url}/export?k=20").content))
    assert (report["imported"], report["blank"]) == (4, 16)


@pytest.mark.parametrize(
    "data",
    [
        b"path,label\nred/1.jpg,relevant\nblue/1.jpg,irrelevant",
        b"path,label\rred/1.jpg,1\rblue/1.jpg,0\r",
        b'sep=;\r\n"Label";"File Name"\r\n"+1";"red/1.jpg"\r\n;\r\n"-1";"blue/1.jpg"\r\n',
        b'Birds, 6" and up\n\n,path,label,note\n,red/1.jpg, TRUE ,"a\nb"\n,blue/1.jpg,False,\n',
        b"path;label\nred\\1.JPG;1,0\n.\\Blue\\1.jpg;0,0\n",
        b"path,label\nC:\\Users\\me\\photos\\red\\1.jpg,yes\n/mnt/photos/blue/1.jpg,no\n",
        b"path,label\n1.DNG,y\npath,label\nblue/1.jpg,not relevant\nblue/1.jpg,n\nblue/2.jpg,\n",
        b"path,label\nred/1.jpg,Match\nblue/1.jpg,No match\n",
        b"File,RelativePath,DeleteFlag,Label\n1.jpg,red,false,true\n1.jpg,blue\\,false,false\n",
        b"Folder,File name,Label\nred,1.jpg,yes\nphotos\\blue,1.jpg,no\n",
        b"file,relative path,label\n1.jpg,red/1.jpg,yes\n1.jpg,blue/1.jpg,no\n",
        b"choice,id,image\nYes,1,/data/local-files/?d=photos/red/1.jpg\n"
        b"No,2,http://localhost:8080/data/local-files/?d=blue%2F1.jpg\n",
        b"choice,id,image\nYes,1,/data/upload/3/0a1b2c3d-1.DNG\nNo,2,blue/1.jpg\n",
        "path\tlabel\r\nred/1.jpg\tyes\r\nblue/1.jpg\tno\r\n".encode("utf-16"),
        "path,label,café\nred/1.jpg,yes,ÉÈÀÇ\nblue/1.jpg,no,\n".encode("cp1252"),
    ],
)
def test_files_as_people_save_them_give_the_same_labels(album, fresh, data):
    assert parsed(send(fresh, data))["unmatched"] == []
    wanted = {album.ids["red/1.jpg"]: "relevant", album.ids["blue/1.jpg"]: "irrelevant"}
    assert fresh.labels() == wanted


def test_an_image_may_be_named_in_many_ways(album, fresh):
    names = {
        unicodedata.normalize("NFD", ETE): ETE,
        f"{album.root}/red/2.jpg": "red/2.jpg",
        (album.root / "red/0 copy.jpg").as_uri(): "red/0.jpg",
        "'=1+1.jpg": "=1+1.jpg",
        album.ids["red/3.jpg"]: "red/3.jpg",
    }
    send(fresh, "image,label\n" + "".join(f"{name},yes\n" for name in names))
    assert set(fresh.labels()) == {album.ids[path] for path in names.values()}


def test_an_id_follows_a_file_that_was_renamed(album, fresh):
    send(fresh, f"path,label,id\nold name.jpg,yes,{album.ids['red/3.jpg']}\n")
    assert fresh.labels() == {album.ids["red/3.jpg"]: "relevant"}


def test_rows_that_match_nothing_are_reported_and_never_guessed(album, fresh):
    lines = ["gone.jpg,1,", "", "1.jpg,1,", "/elsewhere/red/1.jpg,1,", ",1,", "red/5.jpg,1,"]
    lines += [f"red/1.jpg,1,{album.ids['red/2.jpg']}"]
    report = parsed(send(fresh, "\n".join(["path,label,id", *lines])))
    assert [tuple(row.values()) for row in report["unmatched"]] == [
        (2, "gone.jpg", "No image has this path."),
        (4, "1.jpg", "3 images have this name. Give the exact path."),
        (5, "/elsewhere/red/1.jpg", "No image has this path."),
        (6, "", "The row has no path."),
        (8, "red/1.jpg", "Its path and its id belong to different images."),
    ]
    assert fresh.labels() == {album.ids["red/5.jpg"]: "relevant"}


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("red/2.jpg,maybe", "Line 3 has the label 'maybe'"),
        ("red/2.jpg,0.7", "Line 3 has the label '0.7'"),
        ("red/2.jpg,1,000", "Line 3 has more cells"),
        ("red/0 copy.jpg,no", "Line 2 says relevant and line 3 says irrelevant"),
        ("red/2.jpg,0\nred/3.jpg,-1", "either could mean unlabelled"),
        ('"red/2.jpg,yes\nred/3.jpg,no', "Line 3 is not valid CSV"),
        ("red/2.jpg;no", "Line 3 has no label"),
    ],
)
def test_one_bad_row_imports_nothing_and_is_named(fresh, rest, cause):
    response = send(fresh, f"path,label\nred/0.jpg,yes\n{rest}\n")
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert fresh.labels() == {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "needs a header row"),
        (b"red/0.jpg,yes\n", "needs a header row"),
        (b"path,label,Label\nred/0.jpg,yes,no\n", "twice"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00[Content_Types].xml", "not a CSV file"),
        (b"path,label\n" + b"a,1\n" * (MAX_IMPORTED_LABELS + 1), "up to 100,000 labels"),
    ],
    ids=["empty", "no header", "two label columns", "workbook", "too long"],
)
def test_a_file_that_is_no_table_of_labels_is_refused(fresh, data, cause):
    assert cause in send(fresh, data).json()["detail"]


def test_one_undo_takes_an_import_back(reds):
    before = reds.labels()
    assert (
        parsed(send(reds, "path,label\nred/0.jpg,no\nred/1.jpg,yes\nred/9.jpg,yes"))["changed"] == 2
    )
    reds.server.post(f"{reds.url}/undo")
    assert reds.labels() == before


@pytest.mark.parametrize("name", ["aŊaÜģ.jpg", "a⎓a„.jpg", "糆aaaaꪦa.jpg", "coding=cp1252 é.jpg"])
def test_valid_utf8_is_never_read_as_anything_else(name):
    assert as_text(f"path,label\n{name},yes\n".encode()) == f"path,label\n{name},yes\n"
