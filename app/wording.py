"""Small pieces of sentences, and where they are said."""

import logging

# What a use case tells a person on its way. Commands print it all; Python, the warnings.
notes = logging.getLogger("morelike.notes")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
