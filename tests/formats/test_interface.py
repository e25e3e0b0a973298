from pathlib import Path

from tests.formats.interface import current


def test_every_route_field_command_and_option_of_the_first_release_is_still_there():
    now, gone = current(), []
    lines = Path(__file__).with_name("interface_1.txt").read_text().splitlines()
    for where, _, names in (line.partition(":") for line in lines):
        gone += [(where, name) for name in names.split() if name not in now.get(where, ())]
        gone += [] if where in now else [where]
    assert len(lines) > 100 and gone == []
