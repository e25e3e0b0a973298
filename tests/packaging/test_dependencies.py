"""pyproject.toml and constraints.txt keep step with the code."""

import ast
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]

DISTRIBUTIONS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "faiss": "faiss-cpu",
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


def test_every_dependency_has_a_tested_version_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    tested = {canonicalize_name(name): version for name, version in pins.items()}

    for group in [PROJECT["dependencies"], *EXTRAS.values()]:
        for requirement in map(Requirement, group):
            if requirement.name != PROJECT["name"]:
                assert tested[canonicalize_name(requirement.name)] in requirement.specifier
