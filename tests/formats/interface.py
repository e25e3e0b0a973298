"""Every name that a program can use: routes with their fields, and commands with their options.

interface_1.txt is what this printed in the release of format 1:

    python -m tests.formats.interface > tests/formats/interface_1.txt
"""

import tempfile
from pathlib import Path

from typer.main import get_command

from morelike.cli import app
from tests.server import Server


def names(openapi):
    """Yield a line for each route or command, and kind of name."""
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            where = f"{method.upper()} {path.replace('{session_id}', '{search_id}')}"
            queries = [each for each in route.get("parameters", []) if each["in"] == "query"]
            yield f"{where} query", {each["name"] for each in queries}
            answers = {f"gives {code}": a for code, a in route["responses"].items() if code < "3"}
            for kind, body in {"takes": route.get("requestBody", {}), **answers}.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield f"{where} {kind}", set(_fields(schema, openapi["components"]["schemas"]))
    for name, command in get_command(app).commands.items():
        options = [each for each in command.params if each.param_type_name == "option"]
        yield f"morelike {name}", {flag for each in options for flag in each.opts}


def _fields(schema, known, prefix=""):
    schema = known[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    yield from (f"{prefix[:-1]}={value}" for value in schema.get("enum", ()))
    for inner in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]:
        yield from _fields(inner, known, prefix)
    for name, field in schema.get("properties", {}).items():
        yield prefix + name
        yield from _fields(field, known, f"{prefix}{name}.")


def current():
    with tempfile.TemporaryDirectory() as empty:  # noqa: SIM117
        with Server(empty, Path(empty, "data"), quiet=True) as server:
            return dict(names(server.get("/openapi.json")))


if __name__ == "__main__":
    for where, found in current().items():
        print(f"{where}:", *sorted(found))
