"""The options that commands share. Their help comes from the settings."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..settings import Settings
from ..validation import parsed


def option(name: str, *flags: str, metavar: str | None = None) -> Any:
    field = Settings.model_fields[name]
    default = "" if field.default in (None, [], "", False) else f" Default: {field.default}."
    return typer.Option(
        *flags, help=f"{field.description}{default}", metavar=metavar, show_default=False
    )


Folder = Annotated[Path, typer.Argument(help="The folder of pictures.", show_default=False)]
DataDir = Annotated[Path | None, option("data_dir", metavar="FOLDER")]
ModelName = Annotated[str | None, option("model", metavar="NAME|none")]
Exclude = Annotated[list[str] | None, option("exclude", metavar="PATTERN")]
Unexclude = Annotated[list[str] | None, option("unexclude", metavar="PATTERN")]
WorkerCount = Annotated[int | None, option("workers", metavar="N")]
MaxMegapixels = Annotated[float | None, option("max_megapixels", metavar="N")]


def settings_from(options: dict[str, Any]) -> Settings:
    """Take a command's `locals()`. What it leaves out comes from the environment."""
    given = {name: options.get(name) for name in Settings.model_fields}
    return parsed(Settings, **{name: v for name, v in given.items() if v not in (None, [])})
