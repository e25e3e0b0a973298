"""Rules about the source that import-linter cannot state."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import grimp

APP = Path(__file__).resolve().parents[2] / "app"
# Each is optional, or takes long enough to import that a command would feel it.
HEAVY = {
    *("distributed", "faiss", "fastapi", "huggingface_hub", "imagecodecs", "joblib", "matplotlib"),
    *("onnx", "onnxruntime", "pillow_heif", "rawpy", "scipy", "skimage", "sklearn"),
    *("threadpoolctl", "tifffile", "tokenizers", "torch", "tqdm", "transformers", "uvicorn"),
    *("bs4", "starlette"),
}


def imports_inside_functions(file):
    package = ".".join(["morelike", *file.relative_to(APP).parent.parts])
    for function in ast.walk(ast.parse(file.read_text())):
        for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
            if isinstance(node, ast.Import):
                yield from ([alias.name] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield [module, *(f"{module}.{alias.name}" for alias in node.names)]


def test_an_import_inside_a_function_defers_a_heavy_or_optional_library():
    graph = grimp.build_graph("morelike", include_external_packages=True, cache_dir=None)

    def is_heavy(name):
        brought = graph.find_upstream_modules(name) if name in graph.modules else ()
        return not HEAVY.isdisjoint({name.partition(".")[0], *brought})

    found = [(f.name, names) for f in APP.rglob("*.py") for names in imports_inside_functions(f)]
    assert found and [each for each in found if not any(map(is_heavy, each[1]))] == []


def test_only_the_catalog_has_sql_about_images_and_files():
    sql = re.compile(r"(FROM|JOIN|INTO|UPDATE) (images|files|contents|folders|verdicts)\b")
    layers = {f.relative_to(APP).parts[0] for f in APP.rglob("*.py") if sql.search(f.read_text())}
    assert layers == {"catalog"}
