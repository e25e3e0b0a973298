"""The manual names every setting, route, command and strategy, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from morelike.cli import app
from morelike.learning.strategies import STRATEGIES
from morelike.settings import Settings
from tests.server import Server

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def missing_from(page, names):
    text = (ROOT / "docs" / page).read_text()
    return [name for name in names if name not in text]


def test_every_setting_command_and_strategy_is_documented():
    commands = [each.callback.__name__.replace("_", "-") for each in app.registered_commands]
    assert missing_from("settings.md", [f"`morelike {name}" for name in commands]) == []
    variables = [f"`MORELIKE_{name.upper()}`" for name in Settings.model_fields]
    assert missing_from("settings.md", variables) == []
    assert missing_from("strategies.md", [f"`{name}`" for name in STRATEGIES]) == []


def test_every_route_is_documented(tmp_path):
    with Server(tmp_path, tmp_path / "data") as server:
        paths = server.get("/openapi.json")["paths"]
    routes = [
        f"`{method.upper()} {re.sub(r'{[a-z]+_id}', '{id}', path)}"
        for path, methods in paths.items()
        for method in methods
    ]
    assert len(routes) > 30 and missing_from("api.md", routes) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
