"""pyproject.toml and constraints.txt keep step with the code."""

import ast
import sys
import tomllib
from importlib.metadata import files
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]

DISTRIBUTIONS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "faiss": "faiss-cpu",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}
USED_FOR_THEIR_FILES = {"fastapi-offline"}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def imported_by(folder):
    modules = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    return {canonicalize_name(DISTRIBUTIONS.get(package, package)) for package in packages}


def test_the_dependencies_are_what_the_code_imports():
    declared = names(PROJECT["dependencies"] + EXTRAS["semantic"] + EXTRAS["cluster"])

    assert imported_by("app") | USED_FOR_THEIR_FILES == declared


def applying(lines, system):
    return [
        each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(system)
    ]


@pytest.mark.parametrize(
    ("platform", "machine"),
    [("linux", "x86_64"), ("darwin", "arm64"), ("darwin", "x86_64"), ("win32", "AMD64")],
)
def test_every_dependency_has_one_pin_within_its_bounds(platform, machine):
    system = {"sys_platform": platform, "platform_machine": machine}
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = applying([line for line in lines if not line.startswith("#")], system)

    for group in [PROJECT["dependencies"], *EXTRAS.values()]:
        for requirement in applying(group, system):
            if (name := canonicalize_name(requirement.name)) != PROJECT["name"]:
                [[pin]] = [each.specifier for each in pins if canonicalize_name(each.name) == name]
                assert pin.version in requirement.specifier


def test_notice_names_every_library_that_the_heic_decoder_brings():
    held = [file.name for file in files("pillow-heif") if file.parent.name == "pillow_heif.libs"]
    if not held:
        pytest.skip("only the Linux wheel keeps its libraries in one folder")
    notice = (ROOT / "NOTICE").read_text()
    libraries = {name.partition("-")[0].removeprefix("lib") for name in held}

    assert [library for library in libraries if library not in notice] == []
