import re

import pytest
import typer
from typer.testing import CliRunner

from morelike.cli import app

GROUP = typer.main.get_command(app)


@pytest.mark.parametrize("name", ["", *GROUP.commands])
def test_only_options_that_take_a_value_show_one(name):
    shown = CliRunner().invoke(app, [*name.split(), "--help"], env={"COLUMNS": "400"}).output
    command = GROUP.commands.get(name, GROUP)
    options = [
        each for each in command.get_params(typer.Context(command)) if each.opts[0][0] == "-"
    ]
    assert options
    for option in options:
        start = re.escape(option.help[:12])
        between = re.search(rf"{option.opts[0]} +(?:-\w )?(.*?){start}", shown)[1]
        assert bool(between.strip()) != option.is_flag, option.opts
