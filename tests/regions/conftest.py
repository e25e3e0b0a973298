from types import SimpleNamespace

import pytest

from tests.detectors import save_turned, with_patch
from tests.pictures import save
from tests.searching import ids
from tests.server import Server, parsed


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """Red pictures in all eight orientations, blue ones in other formats, and green ones."""
    home = tmp_path_factory.mktemp("traps")
    root, data = home / "photos", home / "data"
    for turn in range(1, 9):
        save_turned(root / "red" / f"{turn}.jpg", with_patch(turn), turn)
        save(root / "green" / f"{turn}.jpg", with_patch(turn, "green"), quality=95)
    for seed, name in enumerate(["1.tif", "1.png", "2.webp", "café.jpg", "\udce9.jpg"]):
        save(root / "blue" / name, with_patch(seed, "blue"), quality=95)
    save(root / "blue" / "large.tif", with_patch(9, "blue", (2560, 640)))
    with Server(root, data, "--workers", 1, env={"MORELIKE_WATCH": "false"}) as server:

        def send(body, **query):
            return server.http.post("/api/detections", content=body, params=query)

        yield SimpleNamespace(
            root=root,
            data=data,
            place=(root, "--data-dir", data),
            server=server,
            ids=ids(server),
            send=send,
            take=lambda body, **query: parsed(send(body, **query)),
        )


@pytest.fixture
def traps(served):
    """Without any import."""
    for each in served.server.get("/api/detections")["imports"]:
        served.server.http.delete(f"/api/detections/{each['id']}")
    return served
