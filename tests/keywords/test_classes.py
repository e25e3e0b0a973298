"""A search that sorts writes each picture's class."""

import pytest

import morelike
from tests.keywords.sidecars import lists_in, sidecars_in


def test_each_picture_gets_its_class_and_exchanges_it_when_that_changes(library):
    def written():
        found = sidecars_in(library.root).items()
        return {name.removesuffix(".xmp"): lists_in(data)[1] for name, data in found}

    tints = ["red", "green", "blue"]
    search = library.images.search(classes=tints, seed=1)
    search.label({f"{tint}/{n}.jpg": tint for tint in tints for n in range(4)})
    assert search.write_keywords(marked=True, dry_run=True).keywords == dict.fromkeys(tints, 4)
    assert search.write_keywords(min_confidence=1, dry_run=True).changed >= 12
    search.write_keywords("Tint")
    expected = {f"{tint}/{n}.jpg": [f"Tint|{tint}"] for tint in tints for n in range(6)}
    assert expected.items() <= written().items()
    before = sidecars_in(library.root)

    search.label({"red/0.jpg": "blue", "red/1.jpg": False})
    changes = {c.path: (c.added, c.removed) for c in search.write_keywords("Tint").changes}
    assert changes["red/0.jpg.xmp"] == (["Tint|blue"], ["Tint|red"])
    assert (written()["red/0.jpg"], "red/1.jpg" in written()) == (["Tint|blue"], False)
    library.images.undo_keywords()
    assert sidecars_in(library.root) == before

    # What the model wrote, and no longer believes, goes even if nothing takes its place.
    search.label(
        {f"{t}/{n}.jpg": o for t, o in (("green", "red"), ("red", "green")) for n in range(4)}
    )
    search.write_keywords("Tint", marked=True)
    assert ("green/5.jpg" in written(), written()["blue/5.jpg"]) == (False, ["Tint|blue"])


def test_classes_are_checked_for_the_program_and_taken_back_singly_or_by_their_parent(library):
    search = library.images.search(classes=["red, dark", "blue"], seed=1)
    search.label({"red/0.jpg": "red, dark", "red/1.jpg": "red, dark", "blue/0.jpg": "blue"})
    with pytest.raises(morelike.MorelikeError, match="split it at the comma"):
        search.write_keywords("Tint", marked=True, program="darktable")
    search.write_keywords("Tint", marked=True)
    assert [library.images.take_back_keyword(k).changed for k in ("Tint|blue", "Tint")] == [1, 2]
    assert sidecars_in(library.root) == {}


def test_a_saved_sorter_writes_its_classes(library, command, tmp_path):
    tints = ["red", "green", "blue"]
    search = library.images.search(classes=tints, seed=1)
    search.label({f"{tint}/{n}.jpg": tint for tint in tints for n in range(4)})
    search.export(tmp_path / "tints.concept")
    assert command("apply", tmp_path / "tints.concept", *library.place, "-f", "xmp").code == 0
    assert lists_in((library.root / "green/5.jpg.xmp").read_bytes()) == [["green"]] * 3
