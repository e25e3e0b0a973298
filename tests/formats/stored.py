"""What a server says it has stored, asked in ways that every version must answer."""

import hashlib

_IMAGE = ("id", "path", "copies", "companions", "width", "height", "taken_at", "missing")


def what_is_stored(server):
    images = [{field: image[field] for field in _IMAGE} for image in server.items("/api/images")]
    return {"images": images, "searches": [_search(server, s) for s in _searches(server)]}


def what_undo_leaves(server):
    """Undo every round of every search, and return the labels after each."""
    steps = []
    for search in _searches(server):
        url = f"/api/sessions/{search['id']}"
        for _ in range(search["round"]):
            left = server.post(f"{url}/undo")["session"]["round"]
            steps.append({"search": search["id"], "round": left, "labels": _labels(server, url)})
    return steps


def as_far_as(expected, found):
    """Leave out of `found` the fields that later versions have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: as_far_as(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [as_far_as(*pair) for pair in zip(expected, found, strict=True)]
    return found


def _searches(server):
    return sorted(server.items("/api/sessions"), key=lambda search: search["id"])


def _labels(server, url):
    labels = server.items(f"{url}/labels")
    return sorted([each["image"], each["label"], each["round"]] for each in labels)


def _search(server, search):
    url = f"/api/sessions/{search['id']}"
    pictures = [server.http.get(f"{url}/pictures/{n}").content for n in range(search["pictures"])]
    audit = server.get(f"{url}/audit")
    return {
        "settings": {key: value for key, value in search.items() if key != "notice"},
        "labels": _labels(server, url),
        "pictures": [hashlib.sha256(png).hexdigest() for png in pictures],
        "audit": {"waiting": [i["id"] for i in audit["items"]], "audited": audit["audited"]},
        "estimate": server.get(f"{url}/estimate")["remaining"] if audit["audited"] else None,
        "in_scope": sorted(image["id"] for image in server.items(f"{url}/results")),
    }
