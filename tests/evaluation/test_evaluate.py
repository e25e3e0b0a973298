"""`morelike evaluate`"""

import csv
import re
from base64 import b64decode

import pytest
from bs4 import BeautifulSoup

from morelike.assets import SAMPLE_IMAGES
from tests.pictures import write_photos
from tests.server import run


def evaluate(folder, work, *arguments):
    options = ("--data-dir", work / "data", "--model", "none", "--output", work / "out")
    return run("evaluate", folder, *options, *arguments)


def figures(work):
    with (work / "out" / "evaluation.csv").open(encoding="utf-8-sig") as file:
        return {(r["strategy"], r["class"], int(r["round"])): r for r in csv.DictReader(file)}


def assert_needs_no_other_file(page):
    addresses = [tag[name] for name in ("src", "href") for tag in page(attrs={name: True})]
    assert all(address.startswith("data:") for address in addresses)
    assert not page("script") and not re.search(r"@import|url\(", str(page))


def test_the_default_learns_and_beats_random_batches_on_real_photographs(tmp_path):
    done = evaluate(SAMPLE_IMAGES, tmp_path, "--strategy", "random", "--searches", 60)
    assert done.returncode == 0 and "informative" in done.stdout
    found = figures(tmp_path)
    assert float(found["informative", "", 3]["map"]) > 0.75
    assert float(found["informative", "", 0]["map"]) < 0.6
    assert float(found["random", "", 3]["map_difference_high"]) < 0
    page = BeautifulSoup((tmp_path / "out" / "evaluation.html").read_text(), "html.parser")
    assert_needs_no_other_file(page)
    chart = b64decode(page.img["src"].removeprefix("data:image/svg+xml;base64,")).decode()
    assert ">informative<" in chart and ">random<" in chart
    for row in page.tbody("tr"):
        stored = [float(found[row.th.text, "", number]["map"]) for number in range(4)]
        assert [float(cell.text) for cell in row("td")[:4]] == pytest.approx(stored, abs=0.001)


def test_a_table_of_classes_is_used_seeded_and_kept_as_text(tmp_path):
    photos = write_photos(tmp_path / "photos", each=6)
    names = {"red": "=1+1", "green": "<b>leaf", "blue": "sea"}
    lines = [f"{tint}/{n}.jpg;{name}" for tint, name in names.items() for n in range(6)]
    (tmp_path / "classes.csv").write_text("\n".join(["File;Class", *lines, "gone.jpg;sea"]))
    options = ("--classes", tmp_path / "classes.csv", "--searches", 9, "--wrong-labels", 0.2)
    runs = []
    for _ in range(2):
        assert "gone.jpg" in evaluate(photos, tmp_path, *options, "--batch-size", 3).stderr
        runs.append({key: row["map"] for key, row in figures(tmp_path).items()})
    assert runs[0] == runs[1]
    assert len({strategy for strategy, *_ in runs[0]}) == 9
    assert {name for _, name, _ in runs[0]} == {"", "'=1+1", "'<b>leaf", "sea"}
    assert "<b>leaf" not in (tmp_path / "out" / "evaluation.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((), "two classes"), (("--strategy", "best"), "strategy"), (("--text", "a dog"), "{}")],
)
def test_what_cannot_be_evaluated_gets_one_line(tmp_path, arguments, cause):
    done = evaluate(write_photos(tmp_path / "photos", each=2) / "red", tmp_path, *arguments)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
